// What stands behind a `Context`: a queue, its device, and the cache of programs.
#ifndef NNPOOL_OPENCL_CONTEXT_H_
#define NNPOOL_OPENCL_CONTEXT_H_

#include <map>
#include <mutex>
#include <string>

#include "nnpool/opencl.h"
#include "opencl/api.h"
#include "opencl/hardware.h"
#include "opencl/program.h"

namespace nnpool::opencl {

class ContextState {
 public:
  explicit ContextState(cl_command_queue queue);

  [[nodiscard]] cl_context context() const { return context_; }
  [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const Hardware& hardware() const { return hardware_; }

  /// Builds the program on its first use.
  Owned<cl_kernel> kernel(const Program& program, const char* name);

  /// A buffer for `purpose`, filled from `contents` if there are any.
  Owned<cl_mem> allocate(const char* purpose, std::size_t bytes,
                         const void* contents = nullptr) const;

 private:
  [[nodiscard]] Owned<cl_program> build(const Program& program) const;

  /// The queue keeps the context alive.
  Owned<cl_command_queue> queue_;
  cl_context context_;
  Device device_;
  Hardware hardware_;
  std::mutex mutex_;
  std::map<std::string, Owned<cl_program>> programs_;
};

template <typename T>
T ask_queue(cl_command_queue queue, cl_command_queue_info name) {
  return query<T>("use the queue", api().clGetCommandQueueInfo, queue, name);
}

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_CONTEXT_H_
