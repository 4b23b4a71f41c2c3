#include "opencl/context.h"

#include <cstdlib>

#include "opencl/device.h"

namespace nnpool::opencl {
namespace {

cl_command_queue retained(cl_command_queue queue) {
  if (queue == nullptr) throw std::invalid_argument("queue is null");
  require(api().clRetainCommandQueue(queue), "use the queue");
  return queue;
}

/// A build that failed early has no log, and that must not hide why it failed.
std::string build_log(cl_program program, cl_device_id device) {
  try {
    return query_text("read the build log", api().clGetProgramBuildInfo, program, device,
                      CL_PROGRAM_BUILD_LOG);
  } catch (const DeviceError& error) {
    return error.what();
  }
}

Context create_context(cl_device_id device) {
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_of(device)), 0};
  const auto context =
      create("create a context", api().clCreateContext, properties, 1, &device, nullptr, nullptr);
  return Context(
      create("create a queue", api().clCreateCommandQueue, context.get(), device, 0).get());
}

}  // namespace

ContextState::ContextState(cl_command_queue queue)
    : queue_(retained(queue)),
      context_(ask_queue<cl_context>(queue, CL_QUEUE_CONTEXT)),
      device_(describe(ask_queue<cl_device_id>(queue, CL_QUEUE_DEVICE))),
      hardware_(hardware_of(device_)) {}

Owned<cl_program> ContextState::build(const Program& program) const {
  std::vector<const char*> sources = program.sources();
  auto built = create("create a program", api().clCreateProgramWithSource, context_,
                      static_cast<cl_uint>(sources.size()), sources.data(), nullptr);
  const std::string options = program.build_options();
  const cl_int code =
      api().clBuildProgram(built.get(), 1, &device_.id, options.c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS) {
    require(code, "build the kernels",
            " on " + device_.name + " with " + options + "\n" + build_log(built.get(), device_.id));
  }
  return built;
}

Owned<cl_kernel> ContextState::kernel(const Program& program, const char* name) {
  const Api& functions = api();
  const std::lock_guard lock(mutex_);
  Owned<cl_program>& cached = programs_[program.build_options()];
  if (!cached) cached = build(program);
  return create("create a kernel", functions.clCreateKernel, cached.get(), name);
}

Owned<cl_mem> ContextState::allocate(const char* purpose, std::size_t bytes,
                                     const void* contents) const {
  const cl_mem_flags flags =
      contents == nullptr ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
  // Some drivers accept a size above their limit, and fail only when the buffer is used.
  cl_int code = CL_INVALID_BUFFER_SIZE;
  Owned<cl_mem> buffer;
  if (bytes <= hardware_.largest_buffer) {
    buffer.reset(api().clCreateBuffer(context_, flags, bytes, const_cast<void*>(contents), &code));
  }
  if (code != CL_SUCCESS) {
    require(code, "allocate a buffer",
            " (" + std::to_string(bytes) + " bytes for " + purpose + "; the device's limit is " +
                std::to_string(hardware_.largest_buffer) + ")");
  }
  return buffer;
}

Context::Context(cl_command_queue queue) : state_(std::make_shared<ContextState>(queue)) {}

Context Context::open(std::string device) {
  api();  // A forked child is refused before it can wait for the mutex.
  if (const char* named = std::getenv("NNPOOL_OPENCL_DEVICE"); device.empty() && named != nullptr) {
    device = named;
  }
  struct Opened {
    std::mutex mutex;
    std::map<std::string, cl_device_id> ids;
    std::map<cl_device_id, Context> contexts;
  };
  // Never destroyed: a driver may have shut down by the time that static destructors run.
  static auto* const opened = new Opened;
  const std::lock_guard lock(opened->mutex);
  if (opened->ids.count(device) == 0) opened->ids.emplace(device, find_device(device));
  cl_device_id id = opened->ids.at(device);
  if (opened->contexts.count(id) == 0) opened->contexts.emplace(id, create_context(id));
  return opened->contexts.at(id);
}

cl_context Context::context() const { return state_->context(); }

cl_command_queue Context::queue() const { return state_->queue(); }

const Device& Context::device() const { return state_->device(); }

}  // namespace nnpool::opencl
