// One stage made ready for a device: its kernel, its arguments and its work-group size.
#ifndef NNPOOL_OPENCL_LAUNCH_H_
#define NNPOOL_OPENCL_LAUNCH_H_

#include <vector>

#include "opencl/context.h"
#include "opencl/kernels/pass.h"
#include "opencl/stage.h"

namespace nnpool::opencl {

class Launch {
 public:
  /// `tables` must outlive the launch.
  Launch(ContextState& context, const Program& program, const Stage& stage, Pass pass,
         cl_mem tables);

  /// It sets the kernel's arguments, so only one thread may call it at a time.
  Owned<cl_event> enqueue(cl_command_queue queue, cl_mem input, cl_mem output,
                          const std::vector<cl_event>& wait_for);

 private:
  void set_argument(cl_uint index, std::size_t bytes, const void* value);

  Owned<cl_kernel> kernel_;
  std::size_t group_size_;
  std::size_t global_size_;
};

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_LAUNCH_H_
