#include "opencl/buffers.h"

#include <cstdint>
#include <string>

#include "core/check.h"

namespace nnpool::opencl {
namespace {

/// What differs between the checks of an input and of an output.
struct Role {
  const char* name;
  Cause null;
  Cause too_short;
  cl_mem_flags forbidden;
  const char* forbidden_name;
};

constexpr Role kInput = {"input", Cause::input_null, Cause::input_short, CL_MEM_WRITE_ONLY,
                         "is CL_MEM_WRITE_ONLY"};
constexpr Role kOutput = {"output", Cause::output_null, Cause::output_short, CL_MEM_READ_ONLY,
                          "is CL_MEM_READ_ONLY"};

/// Where a buffer's bytes are: at an offset into a parent, or at an address if they are the host's.
struct Place {
  cl_mem parent;
  std::uintptr_t start;
};

template <typename T>
T ask(cl_mem buffer, cl_mem_info name) {
  return query<T>("use a buffer", api().clGetMemObjectInfo, buffer, name);
}

Place check_buffer(cl_context context, cl_mem buffer, Demand demand, const Role& role) {
  const auto refuse = [&](const std::string& why) {
    throw std::invalid_argument(role.name + (" buffer " + why));
  };
  if (buffer == nullptr) throw Error(role.null);
  if (ask<cl_mem_object_type>(buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) refuse("is an image");
  if (ask<cl_context>(buffer, CL_MEM_CONTEXT) != context) refuse("belongs to another context");
  if (ask<std::size_t>(buffer, CL_MEM_SIZE) < demand.bytes) throw Error(role.too_short);
  const auto flags = ask<cl_mem_flags>(buffer, CL_MEM_FLAGS);
  if ((flags & role.forbidden) != 0) refuse(role.forbidden_name);

  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    const auto address = reinterpret_cast<std::uintptr_t>(ask<void*>(buffer, CL_MEM_HOST_PTR));
    if (address % demand.alignment != 0) {
      refuse("uses host memory that is not aligned to " + std::to_string(demand.alignment) +
             " bytes");
    }
    return {nullptr, address};
  }
  auto* parent = ask<cl_mem>(buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (parent == nullptr) return {buffer, 0};
  return {parent, ask<std::size_t>(buffer, CL_MEM_OFFSET)};
}

}  // namespace

void check_device_buffers(cl_context context, cl_mem input, Demand input_demand, cl_mem output,
                          Demand output_demand) {
  const Place from = check_buffer(context, input, input_demand, kInput);
  const Place to = check_buffer(context, output, output_demand, kOutput);
  if (from.parent == to.parent && overlap(reinterpret_cast<void*>(from.start), input_demand.bytes,
                                          reinterpret_cast<void*>(to.start), output_demand.bytes)) {
    throw Error(Cause::buffers_overlap);
  }
}

}  // namespace nnpool::opencl
