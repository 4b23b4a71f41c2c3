// A convention's rules as a constant, for the firmware drop-ins.
#ifndef NNPOOL_CONVENTIONS_FIRMWARE_H_
#define NNPOOL_CONVENTIONS_FIRMWARE_H_

#include "conventions/convention.h"

namespace nnpool {

/// A layer with a convention's rules and as yet no sizes. A copy of it folds into its checks, which
/// `adopt` on a variable, with its call through a pointer, would not.
template <const Convention& kConvention, Type kType, Reduction kReduction>
inline constexpr Pooling kLayerLike = [] {
  Pooling pooling;
  pooling.type = kType;
  pooling.reduction = kReduction;
  adopt(kConvention, pooling);
  return pooling;
}();

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_FIRMWARE_H_
