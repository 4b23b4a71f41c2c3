// How a window's exact integer total becomes a stored value. These functions define the result;
// a back end's faster form must equal them.
//
// Totals are "centered": each cell has the input's zero point taken off, so counted padding adds
// nothing to them.
#ifndef NNPOOL_CORE_ARITHMETIC_H_
#define NNPOOL_CORE_ARITHMETIC_H_

#include "core/numbers.h"
#include "core/rounding.h"
#include "nnpool/pooling.h"

namespace nnpool {

inline int64_t divide(int64_t total, int64_t divisor, Rounding rounding) {
  switch (rounding) {
    case Rounding::half_away: return divide_half_away(total, divisor);
    case Rounding::truncate: return divide_truncate(total, divisor);
    default: return divide_half_even(total, divisor);
  }
}

/// The part of the output's zero point that is added before rounding. The rest is added after.
constexpr int32_t rounding_origin(const Pooling& pooling) {
  return pooling.rounding == Rounding::half_even_centered ? 0 : pooling.output.zero_point;
}

/// The output steps in one input step.
constexpr double scale_ratio(const Pooling& pooling) {
  return static_cast<double>(pooling.input.scale) / static_cast<double>(pooling.output.scale);
}

/// An average is `total * 2^shift / divisor`.
struct ShiftedDivisor {
  int64_t divisor;
  int shift;
};

constexpr ShiftedDivisor shifted_divisor(const Pooling& pooling, int64_t divisor) {
  const int64_t shifted = divisor >> pooling.output_shift;
  if (pooling.arithmetic == Arithmetic::shifted_divisor && shifted > 0) return {shifted, 0};
  return {divisor, pooling.output_shift};
}

inline int32_t clamp_output(const Pooling& pooling, int64_t value) {
  const Range<int32_t> range = output_range(pooling);
  return static_cast<int32_t>(clamped(value, Range<int64_t>{range.low, range.high}));
}

/// Stores the centered value `total / divisor`, exactly rounded.
inline int32_t store_fraction(const Pooling& pooling, int64_t total, int64_t divisor) {
  const int32_t origin = rounding_origin(pooling);
  const int64_t rounded = divide(total + divisor * origin, divisor, pooling.rounding);
  return clamp_output(pooling, rounded + pooling.output.zero_point - origin);
}

/// Stores the centered value `total / divisor` at another scale. Each step rounds to a double, in
/// this order and unfused.
inline int32_t store_rescaled(const Pooling& pooling, double total, double divisor) {
  const int32_t origin = rounding_origin(pooling);
  const double scaled = total * scale_ratio(pooling);
  const double value = clamped((scaled + divisor * origin) / divisor, Range<double>{-1e6, 1e6});
  const auto halves = static_cast<int64_t>(2 * value);
  const double rest = 2 * value - static_cast<double>(halves);
  const int64_t quarters = 2 * halves + (rest > 0 ? 1 : 0) - (rest < 0 ? 1 : 0);
  const int64_t rounded = divide(quarters, 4, pooling.rounding);
  return clamp_output(pooling, rounded + pooling.output.zero_point - origin);
}

constexpr bool rescales(const Pooling& pooling) {
  return pooling.input.scale != pooling.output.scale;
}

inline int32_t finish_extreme(const Pooling& pooling, int32_t stored) {
  const int32_t centered = stored - pooling.input.zero_point;
  return rescales(pooling) ? store_rescaled(pooling, centered, 1)
                           : clamp_output(pooling, centered + pooling.output.zero_point);
}

inline int32_t finish_average(const Pooling& pooling, int64_t total, int64_t divisor) {
  const ShiftedDivisor by = shifted_divisor(pooling, divisor);
  const int64_t gain = int64_t{1} << by.shift;
  if (rescales(pooling)) {
    return store_rescaled(pooling, static_cast<double>(total) * static_cast<double>(gain),
                          static_cast<double>(by.divisor));
  }
  // A total beyond this limit saturates the output whatever the divisor.
  const int64_t limit = int64_t{1} << (60 - by.shift);
  return store_fraction(pooling, clamped(total, Range<int64_t>{-limit, limit}) * gain, by.divisor);
}

/// A sum is of the stored values: each of the `counted` cells brings its zero point back.
inline int32_t finish_sum(const Pooling& pooling, int64_t total, int64_t counted) {
  return clamp_output(pooling,
                      (total + counted * pooling.input.zero_point) >> pooling.output_shift);
}

inline int32_t finish_l2(const Pooling& pooling, int64_t squares, int64_t divisor) {
  if (!rescales(pooling)) return store_fraction(pooling, root_in_quarters(squares, divisor), 4);
  const double mean = static_cast<double>(squares) / static_cast<double>(divisor);
  return store_rescaled(pooling, __builtin_sqrt(mean), 1);
}

}  // namespace nnpool

#endif  // NNPOOL_CORE_ARITHMETIC_H_
