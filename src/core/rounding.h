// Exact rounding to integers. This file is both C++ and OpenCL C, so that devices compile the same
// source: it uses no templates, references, enum classes or C++ casts.
#ifndef NNPOOL_CORE_ROUNDING_H_
#define NNPOOL_CORE_ROUNDING_H_

#ifdef __cplusplus
#include <stdint.h>
namespace nnpool {
#endif
// NOLINTBEGIN(google-readability-casting,modernize-use-auto)

/// `total / divisor`, with halves rounded away from zero. The divisor is positive, here and below.
static inline int64_t divide_half_away(int64_t total, int64_t divisor) {
  return (total < 0 ? total - divisor / 2 : total + divisor / 2) / divisor;
}

/// `total / divisor`, with halves rounded to the even neighbour.
static inline int64_t divide_half_even(int64_t total, int64_t divisor) {
  const int64_t away = divide_half_away(total, divisor);
  const int64_t excess = 2 * (away * divisor - total);
  if ((away & 1) == 0 || (excess != divisor && excess != -divisor)) return away;
  return total < 0 ? away + 1 : away - 1;
}

/// `total / divisor`, rounded toward zero.
static inline int64_t divide_truncate(int64_t total, int64_t divisor) { return total / divisor; }

/// `sqrt(squares / divisor)` in quarters: twice the whole halves, plus one if anything is left.
/// Dividing that by 4 under any rule rounds as the true root does. Roots saturate at 2^18, which
/// no stored value reaches.
static inline int64_t root_in_quarters(int64_t squares, int64_t divisor) {
  const int64_t whole = squares / divisor;
  if (whole >= (int64_t)1 << 36) return (int64_t)1 << 20;
  const int64_t rest = 4 * (squares % divisor);
  const int64_t scaled = 4 * whole + rest / divisor;
  int64_t halves = 0;
  for (int64_t bit = (int64_t)1 << 18; bit != 0; bit >>= 1) {
    if ((halves + bit) * (halves + bit) <= scaled) halves += bit;
  }
  return 2 * halves + (halves * halves != scaled || rest % divisor != 0 ? 1 : 0);
}

/// The nearest integer, with halves away from zero. It saturates at 2^30, far from any zero point.
static inline int round_half_away(float value) {
  if (!(value > -0x1p30F && value < 0x1p30F)) return value < 0 ? -(1 << 30) : 1 << 30;
  const int whole = (int)value;
  const float rest = value - (float)whole;
  return whole + (rest >= 0.5F ? 1 : 0) - (rest <= -0.5F ? 1 : 0);
}

// NOLINTEND(google-readability-casting,modernize-use-auto)
#ifdef __cplusplus
}  // namespace nnpool
#endif

#endif  // NNPOOL_CORE_ROUNDING_H_
