#include "opencl/device.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <cctype>

namespace nnpool::opencl {
namespace {

constexpr const char* kDescribing = "describe a device";

template <typename T>
T ask(cl_device_id device, cl_device_info name) {
  return query<T>(kDescribing, api().clGetDeviceInfo, device, name);
}

/// Calls `clGetPlatformIDs` or `clGetDeviceIDs`, which report an empty list as the error `none`.
template <typename Id, typename Function, typename... Arguments>
std::vector<Id> list(cl_int none, Function function, Arguments... arguments) {
  cl_uint count = 0;
  const cl_int code = function(arguments..., 0, nullptr, &count);
  if (code != none) require(code, "list its devices");
  std::vector<Id> ids(code == none ? 0 : count);
  if (!ids.empty()) require(function(arguments..., count, ids.data(), nullptr), "list its devices");
  return ids;
}

std::string lowercase(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

}  // namespace

cl_device_id find_device(const std::string& wanted) {
  const std::vector<Device> all = devices();
  // Names have digits too, so a short number is only ever a position.
  const bool numbered = !wanted.empty() && wanted.size() <= 2 &&
                        wanted.find_first_not_of("-0123456789") == std::string::npos;
  std::string choices;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool named = lowercase(all[i].name).find(lowercase(wanted)) != std::string::npos;
    if (numbered ? wanted == std::to_string(i) : named) return all[i].id;
    choices += (i == 0 ? "" : ", ") + std::to_string(i) + " (" + all[i].name + ")";
  }
  throw std::invalid_argument("device \"" + wanted +
                              "\" is none of the OpenCL devices: " + choices);
}

cl_platform_id platform_of(cl_device_id device) {
  return ask<cl_platform_id>(device, CL_DEVICE_PLATFORM);
}

Device describe(cl_device_id device) {
  const auto type = ask<cl_device_type>(device, CL_DEVICE_TYPE);
  const char* other_kind = (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu" : "accelerator";
  Device described;
  described.id = device;
  described.name = query_text(kDescribing, api().clGetDeviceInfo, device, CL_DEVICE_NAME);
  described.platform =
      query_text(kDescribing, api().clGetPlatformInfo, platform_of(device), CL_PLATFORM_NAME);
  described.kind = (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu" : other_kind;
  described.version = query_text(kDescribing, api().clGetDeviceInfo, device, CL_DEVICE_VERSION);
  described.compute_units = static_cast<int>(ask<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  described.memory_bytes = ask<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  return described;
}

Hardware hardware_of(const Device& device) {
  const auto item_limits = query_array<std::size_t>(kDescribing, api().clGetDeviceInfo, device.id,
                                                    CL_DEVICE_MAX_WORK_ITEM_SIZES);
  const auto group_limit = ask<std::size_t>(device.id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  Hardware hardware;
  hardware.is_cpu = device.kind == "cpu";
  hardware.compute_units = device.compute_units;
  hardware.largest_group = static_cast<Index>(std::min(item_limits[0], group_limit));
  hardware.local_bytes = ask<cl_ulong>(device.id, CL_DEVICE_LOCAL_MEM_SIZE);
  hardware.largest_buffer = ask<cl_ulong>(device.id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  return hardware;
}

std::vector<Device> devices() {
  std::vector<Device> found;
  // One platform's broken driver does not hide the others' devices.
  std::string failures;
  for (cl_platform_id platform :
       list<cl_platform_id>(CL_PLATFORM_NOT_FOUND_KHR, api().clGetPlatformIDs)) {
    try {
      for (cl_device_id id : list<cl_device_id>(CL_DEVICE_NOT_FOUND, api().clGetDeviceIDs, platform,
                                                CL_DEVICE_TYPE_ALL)) {
        found.push_back(describe(id));
      }
    } catch (const DeviceError& error) {
      failures += std::string(" (") + error.what() + ")";
    }
  }
  if (found.empty()) {
    throw DeviceError("no OpenCL device was found" + failures +
                          ": install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU",
                      CL_DEVICE_NOT_FOUND);
  }
  std::stable_partition(found.begin(), found.end(),
                        [](const Device& device) { return device.kind == "gpu"; });
  return found;
}

}  // namespace nnpool::opencl
