// The OpenCL functions, found at run time, and ownership of the objects that they create.
//
// The Khronos C++ bindings call these functions by symbol, which would make libOpenCL a condition
// for loading nnpool at all.
#ifndef NNPOOL_OPENCL_API_H_
#define NNPOOL_OPENCL_API_H_

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#define NNPOOL_OPENCL_FUNCTIONS(F) \
  F(clBuildProgram)                \
  F(clCreateBuffer)                \
  F(clCreateCommandQueue)          \
  F(clCreateContext)               \
  F(clCreateKernel)                \
  F(clCreateProgramWithSource)     \
  F(clEnqueueNDRangeKernel)        \
  F(clEnqueueReadBuffer)           \
  F(clGetCommandQueueInfo)         \
  F(clGetDeviceIDs)                \
  F(clGetDeviceInfo)               \
  F(clGetEventInfo)                \
  F(clGetKernelWorkGroupInfo)      \
  F(clGetMemObjectInfo)            \
  F(clGetPlatformIDs)              \
  F(clGetPlatformInfo)             \
  F(clGetProgramBuildInfo)         \
  F(clReleaseCommandQueue)         \
  F(clReleaseContext)              \
  F(clReleaseEvent)                \
  F(clReleaseKernel)               \
  F(clReleaseMemObject)            \
  F(clReleaseProgram)              \
  F(clRetainCommandQueue)          \
  F(clRetainEvent)                 \
  F(clSetKernelArg)

namespace nnpool::opencl {

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define NNPOOL_DECLARE(name) decltype(&::name) name = nullptr;
  NNPOOL_OPENCL_FUNCTIONS(NNPOOL_DECLARE)
#undef NNPOOL_DECLARE
};

/// The library that `NNPOOL_OPENCL_LIBRARY` names, else the one that the program already uses, else
/// the system's. Throws `DeviceError` if there is none, and in a process forked after its first
/// use.
const Api& api();

/// Throws a `DeviceError` that names `action` and the code, unless the code is `CL_SUCCESS`.
void require(cl_int code, const char* action, const std::string& detail = {});

struct Release {
  void operator()(cl_command_queue queue) const;
  void operator()(cl_context context) const;
  void operator()(cl_event event) const;
  void operator()(cl_kernel kernel) const;
  void operator()(cl_mem memory) const;
  void operator()(cl_program program) const;
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls a `clCreate...` function, whose last argument is its error code.
template <typename Function, typename... Arguments>
auto create(const char* action, Function function, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  Owned<decltype(function(arguments..., &code))> object(function(arguments..., &code));
  require(code, action);
  return object;
}

/// Calls a `clGet...Info` function for one value.
template <typename T, typename Function, typename... Arguments>
T query(const char* action, Function function, Arguments... arguments) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the value can be a handle.
  require(function(arguments..., sizeof value, &value, nullptr), action);
  return value;
}

/// Calls a `clGet...Info` function for an array.
template <typename T, typename Function, typename... Arguments>
std::vector<T> query_array(const char* action, Function function, Arguments... arguments) {
  std::size_t bytes = 0;
  require(function(arguments..., 0, nullptr, &bytes), action);
  std::vector<T> values(bytes / sizeof(T) + 1);  // Ends with a zero.
  require(function(arguments..., bytes, values.data(), nullptr), action);
  return values;
}

template <typename... Arguments>
std::string query_text(const char* action, Arguments... arguments) {
  return query_array<char>(action, arguments...).data();
}

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_API_H_
