// Turns a fused activation into a clamp, by TFLite's rule, which NNAPI shares.
#ifndef NNPOOL_CONVENTIONS_ACTIVATION_H_
#define NNPOOL_CONVENTIONS_ACTIVATION_H_

#include "core/numbers.h"
#include "core/rounding.h"
#include "nnpool/options.h"
#include "nnpool/status.h"

namespace nnpool {

/// Narrows the layer's clamp to the activation's bounds. The output's quantisation must be valid.
inline Cause fuse_activation(Activation activation, Pooling& pooling) {
  if (activation == Activation::none) return Cause::ok;
  if (activation > Activation::relu6) return Cause::unknown_rule;
  const bool open = activation == Activation::relu;
  const float low = activation == Activation::relu_n1_to_1 ? -1.0F : 0.0F;
  const float high = activation == Activation::relu6 ? 6.0F : 1.0F;

  if (is_float(pooling.type)) {
    pooling.float_clamp = intersect(pooling.float_clamp, {low, open ? kInfinity : high});
    return Cause::ok;
  }
  const Quantization output = pooling.output;
  if (!open && high / output.scale >= 0x1p31F) return Cause::activation_overflows;
  const Range<int32_t> bounds = {
      output.zero_point + round_half_away(low / output.scale),
      open ? INT32_MAX : output.zero_point + round_half_away(high / output.scale)};
  pooling.integer_clamp = intersect(pooling.integer_clamp, bounds);
  return Cause::ok;
}

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_ACTIVATION_H_
