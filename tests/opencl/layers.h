// Runs layers on a device and compares them with the reference.
#ifndef NNPOOL_TESTS_OPENCL_LAYERS_H_
#define NNPOOL_TESTS_OPENCL_LAYERS_H_

#include <string>
#include <vector>

#include "nnpool/opencl.h"
#include "opencl/driver.h"
#include "support/compare.h"
#include "support/random.h"

namespace nnpool::testing {

inline constexpr Reduction kReductions[] = {Reduction::max, Reduction::min, Reduction::average,
                                            Reduction::sum, Reduction::l2};

inline Options window(Reduction reduction, PerAxis kernel, PerAxis stride = 1,
                      Padding padding = 0) {
  Options options;
  options.reduction = reduction;
  options.kernel = kernel;
  options.stride = stride;
  options.padding = padding;
  return options;
}

inline Options global(Reduction reduction) {
  Options options;
  options.reduction = reduction;
  options.global = true;
  return options;
}

struct Case {
  Tensor tensor;
  Options options;
};

/// Layers that random ones seldom are: for teams and split windows, and with aligned rows.
inline std::vector<Case> long_windows(Type type, Reduction reduction) {
  Options dilated = window(reduction, 60, 7, 9);
  dilated.dilation = 3;
  Options bins;
  bins.reduction = reduction;
  bins.output_size = {3, 2};
  return {{{type, "nhwc", {2, 7, 7, 32}}, global(reduction)},
          {{type, "nhwc", {1, 9, 11, 19}}, global(reduction)},
          {{type, "nhwc", {1, 130, 131, 17}}, global(reduction)},
          {{type, "nhwc", {1, 80, 64, 32}}, global(reduction)},
          {{type, "nhwc", {2, 30, 31, 3}}, global(reduction)},
          {{type, "nchw", {2, 5, 7, 7}}, global(reduction)},
          {{type, "nchw", {1, 3, 16, 32}}, global(reduction)},
          {{type, "hw", {251, 259}}, global(reduction)},
          {{type, "hw", {1024, 1024}},
           global(reduction == Reduction::sum ? Reduction::average : reduction)},
          {{type, "hw", {250, 130}}, window(reduction, {250, 129})},
          {{type, "hw", {4, 64}}, window(reduction, 2, 2)},
          {{type, "hw", {70, 80}}, window(reduction, 61, {3, 1}, 30)},
          {{type, "cw", {2, 300}}, dilated},
          {{type, "wc", {300, 18}}, dilated},
          {{type, "cw", {1, 250001}}, window(reduction, 60000, 47000, 5000)},
          {{type, "chw", {2, 200, 301}}, bins}};
}

/// A buffer in the shared context, filled from `contents`.
inline opencl::Owned<cl_mem> upload(Bytes contents, cl_mem_flags flags = CL_MEM_READ_WRITE) {
  return opencl::create("create a buffer", clCreateBuffer, gpu().context(),
                        flags | CL_MEM_COPY_HOST_PTR, contents.size(), contents.data());
}

inline opencl::Owned<cl_mem> sub_buffer(cl_mem parent, std::size_t offset, std::size_t bytes) {
  const cl_buffer_region region = {offset, bytes};
  return opencl::create("create a sub-buffer", clCreateSubBuffer, parent, 0,
                        CL_BUFFER_CREATE_TYPE_REGION, &region);
}

inline Bytes download(cl_mem buffer) {
  Bytes contents(opencl::query<std::size_t>("measure", clGetMemObjectInfo, buffer, CL_MEM_SIZE));
  opencl::require(clEnqueueReadBuffer(gpu().queue(), buffer, CL_TRUE, 0, contents.size(),
                                      contents.data(), 0, nullptr, nullptr),
                  "read a buffer");
  return contents;
}

inline Bytes run(const opencl::Plan& plan, const Bytes& input) {
  Bytes output(output_bytes(plan.pooling()), kUnwritten);
  plan.run(input, output);
  return output;
}

/// Empty if the plan keeps the library's promise on this input.
inline std::string mismatch(const opencl::Plan& plan, const Bytes& input) {
  const std::string difference = mismatch(plan.pooling(), input.data(), run(plan, input).data());
  return difference.empty() ? "" : difference + " by " + plan.kernel();
}

/// A random layer without the parts that the back end refuses.
inline Pooling random_device_layer(Random& random, Type type, Reduction reduction, Index elements) {
  Pooling pooling = random_layer(random, type, reduction, elements);
  pooling.indices = IndexOrder::none;
  pooling.output.scale = pooling.input.scale;
  return pooling;
}

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_OPENCL_LAYERS_H_
