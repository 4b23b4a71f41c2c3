#include "opencl/driver.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <cstring>

namespace nnpool::testing {
namespace {

Disguise worn;

bool fails() { return driver().calls_until_failure >= 0 && driver().calls_until_failure-- == 0; }

template <typename Function, typename... Arguments>
cl_int call(Function* real, Arguments... arguments) {
  return fails() ? CL_OUT_OF_RESOURCES : real(arguments...);
}

template <typename Function, typename... Arguments>
auto count_created(cl_int* code, Function* real, Arguments... arguments) {
  decltype(real(arguments..., code)) object = nullptr;
  if (!fails()) {
    object = real(arguments..., code);
  } else if (code != nullptr) {
    *code = CL_OUT_OF_RESOURCES;
  }
  if (object != nullptr) ++driver().references;
  return object;
}

cl_int count(int change, cl_int code) {
  if (code == CL_SUCCESS) driver().references += change;
  return code;
}

template <typename T>
void answer(void* value, T disguised) {
  if (value != nullptr && disguised != 0) std::memcpy(value, &disguised, sizeof disguised);
}

}  // namespace

Driver& driver() {
  static Driver state;
  return state;
}

opencl::Owned<cl_command_queue> make_queue(cl_command_queue_properties properties) {
  const opencl::Context shared = opencl::Context::open();
  return opencl::create("create a queue", clCreateCommandQueue, shared.context(),
                        shared.device().id, properties);
}

opencl::Context make_context(const Disguise& disguise) {
  const auto queue = make_queue();
  struct Wearing {
    explicit Wearing(const Disguise& disguise) { worn = disguise; }
    ~Wearing() { worn = {}; }
  } const wearing(disguise);
  return opencl::Context(queue.get());
}

const opencl::Context& cpu() {
  static const auto* const context = new opencl::Context(make_context(kCpu));
  return *context;
}

const opencl::Context& gpu() {
  static const auto* const context = new opencl::Context(make_context(kGpu));
  return *context;
}

// The functions below have C linkage, so their namespace is not part of their names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
#define REAL(name) reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name))
#define COUNTS(name, Handle, change) \
  cl_int name(Handle handle) { return count(change, REAL(name)(handle)); }

#pragma GCC visibility push(default)
extern "C" {

COUNTS(clReleaseCommandQueue, cl_command_queue, -1)
COUNTS(clReleaseContext, cl_context, -1)
COUNTS(clReleaseEvent, cl_event, -1)
COUNTS(clReleaseKernel, cl_kernel, -1)
COUNTS(clReleaseMemObject, cl_mem, -1)
COUNTS(clReleaseProgram, cl_program, -1)
COUNTS(clRetainCommandQueue, cl_command_queue, 1)
COUNTS(clRetainEvent, cl_event, 1)

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* ids, cl_uint* found) {
  if (driver().hides_platforms) return CL_PLATFORM_NOT_FOUND_KHR;
  return call(REAL(clGetPlatformIDs), room, ids, found);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                       size_t* size) {
  const cl_int code = call(REAL(clGetDeviceInfo), device, name, room, value, size);
  if (name == CL_DEVICE_TYPE) answer(value, worn.type);
  if (name == CL_DEVICE_MAX_COMPUTE_UNITS) answer(value, worn.compute_units);
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) answer(value, worn.largest_group);
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE) answer(value, worn.largest_buffer);
  return code;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* ids,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* code) {
  return count_created(code, REAL(clCreateContext), properties, count, ids, notify, data);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* code) {
  return count_created(code, REAL(clCreateCommandQueue), context, device, properties);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* code) {
  ++driver().allocations;
  if (host != nullptr) ++driver().transfers;
  return count_created(code, REAL(clCreateBuffer), context, flags, size, host);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* region, cl_int* code) {
  return count_created(code, REAL(clCreateSubBuffer), parent, flags, type, region);
}

cl_event clCreateUserEvent(cl_context context, cl_int* code) {
  return count_created(code, REAL(clCreateUserEvent), context);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** sources,
                                     const size_t* lengths, cl_int* code) {
  return count_created(code, REAL(clCreateProgramWithSource), context, count, sources, lengths);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* ids,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  ++driver().builds;
  const std::string all = options + driver().extra_build_options;
  return call(REAL(clBuildProgram), program, count, ids, all.c_str(), notify, data);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* code) {
  return count_created(code, REAL(clCreateKernel), program, name);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return call(REAL(clSetKernelArg), kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t* offset, const size_t* items, const size_t* group,
                              cl_uint waits, const cl_event* wait_for, cl_event* done) {
  ++driver().launches;
  return count(done == nullptr ? 0 : 1, call(REAL(clEnqueueNDRangeKernel), queue, kernel, rank,
                                             offset, items, group, waits, wait_for, done));
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* host, cl_uint waits, const cl_event* wait_for,
                           cl_event* done) {
  ++driver().transfers;
  return call(REAL(clEnqueueReadBuffer), queue, buffer, blocking, offset, size, host, waits,
              wait_for, done);
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)

}  // namespace nnpool::testing
