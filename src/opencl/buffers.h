// The checks of a run's device buffers. They come before anything is enqueued.
#ifndef NNPOOL_OPENCL_BUFFERS_H_
#define NNPOOL_OPENCL_BUFFERS_H_

#include <cstddef>

#include "nnpool/plan.h"
#include "opencl/api.h"

namespace nnpool::opencl {

/// What a launch needs of the caller's buffer.
struct Demand {
  std::size_t bytes = 0;
  std::size_t alignment = 1;
};

/// Throws `Error` or another `std::invalid_argument`.
void check_device_buffers(cl_context context, cl_mem input, Demand input_demand, cl_mem output,
                          Demand output_demand);

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_BUFFERS_H_
