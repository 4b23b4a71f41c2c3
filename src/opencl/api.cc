#include "opencl/api.h"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "nnpool/opencl.h"

namespace nnpool::opencl {
namespace {

/// A driver's threads do not survive `fork`, so a call in the child could wait for ever.
std::atomic<bool> forked{false};

void* open_library() {
  const char* named = std::getenv("NNPOOL_OPENCL_LIBRARY");
  const bool is_named = named != nullptr && *named != '\0';
  // The caller's handles mean nothing to any other library than the one that made them.
  if (!is_named && dlsym(RTLD_DEFAULT, "clGetPlatformIDs") != nullptr) return RTLD_DEFAULT;

  std::string reasons;
  for (const char* name :
       is_named ? std::vector{named} : std::vector{"libOpenCL.so.1", "libOpenCL.so"}) {
    if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL)) return library;
    reasons += (reasons.empty() ? "" : "; ") + std::string(dlerror());
  }
  throw DeviceError("no OpenCL library was found (" + reasons +
                        "): install your GPU's OpenCL driver, or set NNPOOL_OPENCL_LIBRARY to it",
                    CL_DEVICE_NOT_FOUND);
}

Api load() {
  void* const library = open_library();
  const auto find = [library](const char* name) {
    if (void* function = dlsym(library, name)) return function;
    throw DeviceError(std::string("the OpenCL library has no ") + name, CL_DEVICE_NOT_FOUND);
  };
  Api functions;
#define NNPOOL_FIND(name) functions.name = reinterpret_cast<decltype(&::name)>(find(#name));
  NNPOOL_OPENCL_FUNCTIONS(NNPOOL_FIND)
#undef NNPOOL_FIND
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
  return functions;
}

std::string name_of(cl_int code) {
  switch (code) {
#define NNPOOL_NAME(code) \
  case code: return #code
    NNPOOL_NAME(CL_DEVICE_NOT_FOUND);
    NNPOOL_NAME(CL_DEVICE_NOT_AVAILABLE);
    NNPOOL_NAME(CL_COMPILER_NOT_AVAILABLE);
    NNPOOL_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NNPOOL_NAME(CL_OUT_OF_RESOURCES);
    NNPOOL_NAME(CL_OUT_OF_HOST_MEMORY);
    NNPOOL_NAME(CL_BUILD_PROGRAM_FAILURE);
    NNPOOL_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    NNPOOL_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NNPOOL_NAME(CL_INVALID_VALUE);
    NNPOOL_NAME(CL_INVALID_DEVICE);
    NNPOOL_NAME(CL_INVALID_CONTEXT);
    NNPOOL_NAME(CL_INVALID_COMMAND_QUEUE);
    NNPOOL_NAME(CL_INVALID_MEM_OBJECT);
    NNPOOL_NAME(CL_INVALID_WORK_GROUP_SIZE);
    NNPOOL_NAME(CL_INVALID_EVENT_WAIT_LIST);
    NNPOOL_NAME(CL_INVALID_BUFFER_SIZE);
#undef NNPOOL_NAME
    default: return "error " + std::to_string(code);
  }
}

template <auto kFunction, typename Handle>
void release(Handle handle) {
  if (!forked) (api().*kFunction)(handle);
}

}  // namespace

const Api& api() {
  if (forked) {
    throw DeviceError(
        "OpenCL cannot be used in a process forked after its parent used it: spawn the process",
        CL_DEVICE_NOT_AVAILABLE);
  }
  static const Api functions = load();
  return functions;
}

void require(cl_int code, const char* action, const std::string& detail) {
  if (code == CL_SUCCESS) return;
  throw DeviceError("OpenCL could not " + (action + (": " + name_of(code))) + detail, code);
}

void Release::operator()(cl_command_queue queue) const {
  release<&Api::clReleaseCommandQueue>(queue);
}
void Release::operator()(cl_context context) const { release<&Api::clReleaseContext>(context); }
void Release::operator()(cl_event event) const { release<&Api::clReleaseEvent>(event); }
void Release::operator()(cl_kernel kernel) const { release<&Api::clReleaseKernel>(kernel); }
void Release::operator()(cl_mem memory) const { release<&Api::clReleaseMemObject>(memory); }
void Release::operator()(cl_program program) const { release<&Api::clReleaseProgram>(program); }

}  // namespace nnpool::opencl
