// Small numeric helpers and the ranges of the element types, with no standard library.
#ifndef NNPOOL_CORE_NUMBERS_H_
#define NNPOOL_CORE_NUMBERS_H_

#include <float.h>

#include "nnpool/pooling.h"

namespace nnpool {

template <typename T>
constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
constexpr T larger(T a, T b) {
  return b > a ? b : a;
}

/// Replaces only a value that is beyond a bound, so NaN and -0 pass through.
template <typename T>
constexpr T clamped(T value, Range<T> range) {
  return smaller(larger(value, range.low), range.high);
}

template <typename T>
constexpr Range<T> intersect(Range<T> a, Range<T> b) {
  return {larger(a.low, b.low), smaller(a.high, b.high)};
}

/// For `a >= 0` and `b > 0`. It cannot overflow.
constexpr Index ceil_div(Index a, Index b) { return a == 0 ? 0 : (a - 1) / b + 1; }

constexpr Index round_up(Index a, Index multiple) { return ceil_div(a, multiple) * multiple; }

/// The values of an integer type.
constexpr Range<int32_t> integer_range(Type type) {
  switch (type) {
    case Type::u8: return {0, UINT8_MAX};
    case Type::s8: return {INT8_MIN, INT8_MAX};
    case Type::s16: return {INT16_MIN, INT16_MAX};
    default: return {INT32_MIN, INT32_MAX};
  }
}

/// The largest finite value of a floating-point type.
constexpr double largest_finite(Type type) {
  switch (type) {
    case Type::f16: return 0x1.ffcp15;
    case Type::bf16: return 0x1.fep127;
    case Type::f32: return FLT_MAX;
    default: return DBL_MAX;
  }
}

/// The values that an integer output can take: its clamp, within its type.
constexpr Range<int32_t> output_range(const Pooling& pooling) {
  return intersect(pooling.integer_clamp, integer_range(output_type(pooling)));
}

/// Whether an integer output has another scale or zero point than the input.
constexpr bool requantizes(const Pooling& pooling) {
  return pooling.input.scale != pooling.output.scale ||
         pooling.input.zero_point != pooling.output.zero_point;
}

constexpr bool is_ordered_fold(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::float_fold || arithmetic == Arithmetic::fixed_fold;
}

}  // namespace nnpool

#endif  // NNPOOL_CORE_NUMBERS_H_
