// The rules that an unknown runtime might follow, given what its user knows of the layer.
#ifndef NNPOOL_PORTABILITY_HYPOTHESES_H_
#define NNPOOL_PORTABILITY_HYPOTHESES_H_

#include <vector>

#include "portability/rules.h"

namespace nnpool::portability {

/// Every checked variant of `known` with one of `reductions`, the more usual first. Its axes give
/// the sizes, window, stride and dilation; its pads, divisor and rounding are varied, but a
/// `global` layer has no pads. Throws `std::invalid_argument` if no padding gives the output's
/// size.
std::vector<Rules> hypotheses(const Pooling& known, const std::vector<Reduction>& reductions,
                              bool global, bool has_nan);

}  // namespace nnpool::portability

#endif  // NNPOOL_PORTABILITY_HYPOTHESES_H_
