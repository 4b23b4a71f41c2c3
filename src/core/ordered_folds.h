// The steps of `Arithmetic::fixed_fold` and `Arithmetic::float_fold`, whose results depend on the
// order of the cells: row by row, left to right. Like rounding.h, this is both C++ and OpenCL C.
//
// The float fold needs correctly rounded division and square root, and no fused multiply-add.
#ifndef NNPOOL_CORE_ORDERED_FOLDS_H_
#define NNPOOL_CORE_ORDERED_FOLDS_H_

#ifdef __cplusplus
#include <stdint.h>
namespace nnpool {
#endif
// NOLINTBEGIN(google-readability-casting,modernize-use-auto,modernize-use-using)

/// A signed fixed-point format: 8 or 16 `bits`, of which 1 to `bits - 2` are the `fraction`.
typedef struct {
  int bits;
  int fraction;
} FixedFormat;

static inline int fixed_saturate(FixedFormat format, int value) {
  const int high = (1 << (format.bits - 1)) - 1;
  if (value > high) return high;
  return value < -high - 1 ? -high - 1 : value;
}

static inline int fixed_add(FixedFormat format, int a, int b) {
  return fixed_saturate(format, a + b);
}

static inline int fixed_multiply(FixedFormat format, int a, int b) {
  return fixed_saturate(format, (a * b + (1 << (format.fraction - 1))) >> format.fraction);
}

/// `1 / divisor`, rounded half up. Rounding the quotient to f32 first, as ACL does, never moves it
/// across a half, because the divisors with a result above zero have at most 16 bits.
static inline int fixed_reciprocal(FixedFormat format, int64_t divisor) {
  return (int)((((int64_t)2 << format.fraction) + divisor) / (2 * divisor));
}

/// Newton's iteration for `1 / sqrt(x)`, for `x > 0`, on `x` normalised to [0.5, 1).
static inline int fixed_inverse_root(FixedFormat format, int x) {
  int shift = -format.fraction;
  for (int rest = x; rest != 0; rest >>= 1) ++shift;
  const int normal = shift < 0 ? fixed_saturate(format, x << -shift) : x >> shift;
  int y = normal;
  for (int step = format.bits == 8 ? 3 : 5; step > 0; --step) {
    const int product = fixed_multiply(format, normal, fixed_multiply(format, y, y));
    y = fixed_multiply(format, y, fixed_add(format, 3 << format.fraction, -product)) >> 1;
  }
  return shift < 0 ? fixed_saturate(format, y << (-shift >> 1)) : y >> (shift >> 1);
}

/// Whether the fold has a meaning. It has none where the divisor's reciprocal rounds to zero, or
/// where the 3 of Newton's iteration does not fit the format: the exact result stands in there.
static inline bool fixed_fold_is_defined(FixedFormat format, bool squares, int64_t divisor) {
  return fixed_reciprocal(format, divisor) != 0 && !(squares && format.fraction == format.bits - 2);
}

/// Adds one cell to a total that starts at zero. `squares` selects L2 over the average.
static inline int fixed_fold_step(FixedFormat format, bool squares, int total, int cell) {
  return fixed_add(format, total, squares ? fixed_multiply(format, cell, cell) : cell);
}

static inline int fixed_fold_finish(FixedFormat format, bool squares, int total, int64_t divisor) {
  const int mean = fixed_multiply(format, total, fixed_reciprocal(format, divisor));
  if (!squares || mean == 0) return mean;
  const int inverse = fixed_inverse_root(format, mean);
  return fixed_saturate(format, inverse == 0 ? 1 << 30 : (1 << (2 * format.fraction)) / inverse);
}

/// Adds one cell, less its zero point, to a total that starts at zero. The centered output is
/// `round_half_away(result / scale)`, where the result is `total / divisor` or its root.
static inline float float_fold_step(float scale, bool squares, float total, int centered) {
  const float value = (float)centered * scale;
  const float term = squares ? value * value : value;
  return total + term;
}

// NOLINTEND(google-readability-casting,modernize-use-auto,modernize-use-using)
#ifdef __cplusplus
}  // namespace nnpool
#endif

#endif  // NNPOOL_CORE_ORDERED_FOLDS_H_
