// What nnpool is timed against: the usual first OpenCL pooling, with one work-item for each output
// and the activation in a second kernel.
#ifndef NNPOOL_BENCH_OPENCL_BASELINE_H_
#define NNPOOL_BENCH_OPENCL_BASELINE_H_

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <map>
#include <string>

#include "nnpool/pooling.h"

namespace nnpool::bench {

/// For max and average of f32, f16 and u8 over two axes, as the layer tables have them.
class Baseline {
 public:
  explicit Baseline(const cl::CommandQueue& queue) : queue_(queue) {}

  void prepare(const Pooling& pooling, const cl::Buffer& input, const cl::Buffer& output);
  void enqueue() const;

 private:
  cl::CommandQueue queue_;
  std::map<std::string, cl::Program> programs_;
  cl::Kernel pool_;
  cl::Kernel activate_;
  cl::NDRange items_;
  cl::NDRange group_;
};

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_OPENCL_BASELINE_H_
