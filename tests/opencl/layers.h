// Runs layers on a device and compares them with the reference.
#ifndef NNPOOL_TESTS_OPENCL_LAYERS_H_
#define NNPOOL_TESTS_OPENCL_LAYERS_H_

#include <string>

#include "nnpool/opencl.h"
#include "support/compare.h"
#include "support/random.h"

namespace nnpool::testing {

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

inline Bytes run(const opencl::Plan& plan, const Bytes& input) {
  Bytes output(output_bytes(plan.pooling()));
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
