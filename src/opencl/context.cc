#include "opencl/context.h"

#include <charconv>
#include <cstdlib>
#include <cstring>

#include "opencl/device.h"

namespace nnpool::opencl {
namespace {

cl_command_queue retained(cl_command_queue queue) {
  if (queue == nullptr) throw std::invalid_argument("queue is null");
  require(api().clRetainCommandQueue(queue), "use the queue");
  return queue;
}

Context create_context(int index) {
  const std::vector<Device> all = devices();
  if (index < 0 || index >= static_cast<int>(all.size())) {
    throw std::invalid_argument("there is no OpenCL device " + std::to_string(index) +
                                ": the devices are numbered 0 to " +
                                std::to_string(all.size() - 1));
  }
  cl_device_id device = all[index].id;
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_of(device)), 0};
  const auto context =
      create("create a context", api().clCreateContext, properties, 1, &device, nullptr, nullptr);
  return Context(
      create("create a queue", api().clCreateCommandQueue, context.get(), device, 0).get());
}

}  // namespace

Context::State::State(cl_command_queue queue)
    : queue_(retained(queue)),
      context_(ask_queue<cl_context>(queue, CL_QUEUE_CONTEXT)),
      device_(describe(ask_queue<cl_device_id>(queue, CL_QUEUE_DEVICE))),
      hardware_(hardware_of(device_)) {}

Owned<cl_program> Context::State::build(const Program& program) const {
  std::vector<const char*> sources = program.sources();
  auto built = create("create a program", api().clCreateProgramWithSource, context_,
                      static_cast<cl_uint>(sources.size()), sources.data(), nullptr);
  const std::string options = program.build_options();
  const cl_int code =
      api().clBuildProgram(built.get(), 1, &device_.id, options.c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS) {
    require(code, "build the kernels",
            " on " + device_.name + " with " + options + "\n" +
                query_text("read the log of a failed build", api().clGetProgramBuildInfo,
                           built.get(), device_.id, CL_PROGRAM_BUILD_LOG));
  }
  return built;
}

Owned<cl_kernel> Context::State::kernel(const Program& program, const char* name) {
  const Api& functions = api();
  const std::lock_guard lock(mutex_);
  Owned<cl_program>& cached = programs_[program.build_options()];
  if (!cached) cached = build(program);
  return create("create a kernel", functions.clCreateKernel, cached.get(), name);
}

Owned<cl_mem> Context::State::allocate(const char* purpose, std::size_t bytes,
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

Context::Context(cl_command_queue queue) : state_(std::make_shared<State>(queue)) {}

Context Context::open(int device) {
  api();  // A forked child is refused before it can wait for the mutex.
  static std::mutex mutex;
  // Never destroyed: a driver may have shut down by the time that static destructors run.
  static auto* const opened = new std::map<int, Context>;
  const std::lock_guard lock(mutex);
  auto found = opened->find(device);
  if (found == opened->end()) found = opened->emplace(device, create_context(device)).first;
  return found->second;
}

Context Context::open() {
  const char* text = std::getenv("NNPOOL_OPENCL_DEVICE");
  if (text == nullptr || *text == '\0') return open(0);
  int device = 0;
  const char* end = text + std::strlen(text);
  if (const auto read = std::from_chars(text, end, device);
      read.ec != std::errc() || read.ptr != end) {
    throw std::invalid_argument("NNPOOL_OPENCL_DEVICE must be the number of a device");
  }
  return open(device);
}

cl_context Context::context() const { return state_->context(); }

cl_command_queue Context::queue() const { return state_->queue(); }

const Device& Context::device() const { return state_->device(); }

}  // namespace nnpool::opencl
