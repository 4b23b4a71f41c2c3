// The one place where a `Pooling` is checked. Past it, no size, position or sum overflows.
//
// It is inline and a template on the rank so that the tests of a drop-in's constant fields fold
// away: on a microcontroller, the general check would cost as much as a small layer.
#ifndef NNPOOL_CORE_CHECK_H_
#define NNPOOL_CORE_CHECK_H_

#include "core/geometry.h"
#include "core/numbers.h"
#include "nnpool/pooling.h"
#include "nnpool/status.h"

/// Inlined even at -Os, so that the tests of constant fields fold away.
#define NNPOOL_FOLDED inline __attribute__((always_inline))

/// Returns from the enclosing function unless `expression` gives an ok `Status`.
#define NNPOOL_TRY(expression)                                      \
  do {                                                              \
    if (const ::nnpool::Status tried = (expression); !tried.ok()) { \
      return tried;                                                 \
    }                                                               \
  } while (false)

namespace nnpool {

/// The limit on a size, a pad, a stride, a window's extent and its start: sums of four fit `Index`.
inline constexpr Index kMaxPosition = PTRDIFF_MAX / 4;
/// The limit on an integer window's cells and divisor, which keeps its sum exact in a double.
inline constexpr int64_t kMaxIntegerCells = int64_t{1} << 36;
/// The limit on a 16-bit L2 window's cells, which keeps its sum of squares within 63 bits.
inline constexpr int64_t kMaxSquaredCells = int64_t{1} << 31;
/// The limit on the windows that `has_empty_window` tries one by one.
inline constexpr Index kMaxStraddlingWindows = Index{1} << 20;

/// Out of line, so that ARMv6-M has one copy of the general test.
__attribute__((noinline, cold)) inline bool product_fits(Index a, Index b) {
  return !__builtin_mul_overflow(a, b, &a);
}

/// Multiplies `product` by `factor`, and tells whether the result fits.
NNPOOL_FOLDED bool multiply(Index& product, Index factor) {
#if defined(__thumb__) && !defined(__thumb2__)
  // ARMv6-M has no long multiply, so the general test is a call of some fifty instructions.
  if (static_cast<size_t>(product | factor) >> 15 != 0) {
    if (!product_fits(product, factor)) return false;
  }
  product *= factor;
  return true;
#else
  return !__builtin_mul_overflow(product, factor, &product);
#endif
}

/// Whether `a * b` is at most `kMaxPosition`.
NNPOOL_FOLDED bool fits_position(Index a, Index b) { return multiply(a, b) && a <= kMaxPosition; }

/// Checks what a convention needs before it can work out the output size.
NNPOOL_FOLDED Cause check_window(const Axis& axis, bool negative_pads) {
  if (axis.size < 1) return Cause::size_not_positive;
  if (axis.window < 1) return Cause::kernel_not_positive;
  if (axis.stride < 1) return Cause::stride_not_positive;
  if (axis.dilation < 1) return Cause::dilation_not_positive;
  const Index least_pad = negative_pads ? 1 - axis.size : 0;
  if (axis.pad_before < least_pad || axis.pad_after < least_pad) return Cause::padding_negative;
  if (axis.size > kMaxPosition) return Cause::input_overflows;
  if (axis.pad_before > kMaxPosition || axis.pad_after > kMaxPosition ||
      axis.stride > kMaxPosition || !fits_position(axis.window, axis.dilation)) {
    return Cause::window_overflows;
  }
  return Cause::ok;
}

NNPOOL_FOLDED bool has_empty_window(const Axis& axis) {
  if (axis.adaptive) return false;
  const Index last_start = (axis.output_size - 1) * axis.stride - axis.pad_before;
  if (axis.pad_before >= extent(axis) || last_start >= axis.size) return true;
  if (axis.dilation <= axis.size) return false;
  // Cells this far apart can straddle the input. That depends on the start modulo the dilation,
  // and only `size` remainders hit the input, so `size + 1` windows that hit have gone full circle.
  for (Index j = 0; j < smaller(axis.output_size, axis.size + 1); ++j) {
    if (window_at(axis, j).count == 0) return true;
  }
  return false;
}

/// Whether the layer cannot give a value for a window with no cell.
NNPOOL_FOLDED bool needs_cells(const Pooling& pooling) {
  const bool divides_by_zero = !is_float(pooling.type) && is_mean(pooling.reduction) &&
                               pooling.divisor == Divisor::input_cells;
  return pooling.empty_window == EmptyWindow::refuse ||
         (pooling.empty_window == EmptyWindow::identity && divides_by_zero);
}

NNPOOL_FOLDED Cause check_axis(const Pooling& pooling, const Axis& axis) {
  if (const Cause cause = check_window(axis, pooling.negative_pads); cause != Cause::ok) {
    return cause;
  }
  if (axis.output_size < 1) return Cause::output_size_not_positive;
  if (axis.adaptive) {
    if (axis.window != 1 || axis.stride != 1 || axis.dilation != 1 || axis.pad_before != 0 ||
        axis.pad_after != 0) {
      return Cause::adaptive_with_window;
    }
    if (pooling.arithmetic == Arithmetic::signed_powers) return Cause::unknown_rule;
    return fits_position(axis.output_size, axis.size) ? Cause::ok : Cause::output_overflows;
  }
  if (!fits_position(axis.output_size - 1, axis.stride)) return Cause::window_overflows;
  if (needs_cells(pooling)) {
    if (axis.dilation > axis.size && smaller(axis.output_size, axis.size) > kMaxStraddlingWindows) {
      return Cause::window_overflows;
    }
    if (has_empty_window(axis)) return Cause::window_without_cells;
  }
  if (!is_float(pooling.type) && counts_padding(pooling) &&
      window_at(axis, axis.output_size - 1).padded_count == 0) {
    return Cause::window_without_cells;
  }
  return Cause::ok;
}

NNPOOL_FOLDED Cause check_rules(const Pooling& pooling) {
  if (pooling.type > Type::s16) return Cause::unknown_type;
  if (pooling.layout > Layout::channels_first) return Cause::unknown_layout;
  if (pooling.reduction > Reduction::lp) return Cause::unknown_reduction;
  if (pooling.divisor > Divisor::fixed || pooling.rounding > Rounding::half_even_centered ||
      pooling.nan > NanRule::ignore || pooling.empty_window > EmptyWindow::zero ||
      pooling.arithmetic > Arithmetic::signed_powers || pooling.indices > IndexOrder::image) {
    return Cause::unknown_rule;
  }
  if (pooling.divisor == Divisor::fixed) {
    if (!is_mean(pooling.reduction)) return Cause::divisor_needs_mean;
    if (pooling.fixed_divisor < 1) return Cause::divisor_not_positive;
  }
  if (pooling.indices != IndexOrder::none && !is_extreme(pooling.reduction)) {
    return Cause::indices_need_extreme;
  }
  if (is_ordered_fold(pooling.arithmetic) && !is_mean(pooling.reduction)) {
    return Cause::unknown_rule;
  }
  return Cause::ok;
}

NNPOOL_FOLDED Cause check_float_arithmetic(const Pooling& pooling) {
  if (pooling.reduction == Reduction::lp && !(pooling.p > 0 && pooling.p < kInfinity)) {
    return Cause::p_not_positive;
  }
  if (pooling.input.scale != 1 || pooling.input.zero_point != 0 || requantizes(pooling) ||
      pooling.output_shift != 0 || is_ordered_fold(pooling.arithmetic)) {
    return Cause::quantization_needs_integer;
  }
  return pooling.float_clamp.low <= pooling.float_clamp.high ? Cause::ok : Cause::clamp_empty;
}

NNPOOL_FOLDED Cause check_quantization(Type type, Quantization quantization) {
  if (!(quantization.scale > 0 && quantization.scale <= FLT_MAX)) return Cause::scale_not_positive;
  const Range<int32_t> range = integer_range(type);
  return quantization.zero_point >= range.low && quantization.zero_point <= range.high
             ? Cause::ok
             : Cause::zero_point_out_of_range;
}

NNPOOL_FOLDED Status check_integer_arithmetic(const Pooling& pooling) {
  if (pooling.reduction == Reduction::lp) return Cause::lp_needs_float;
  NNPOOL_TRY(check_quantization(pooling.type, pooling.input));
  NNPOOL_TRY(check_quantization(pooling.type, pooling.output));
  if (pooling.output_shift < 0 || pooling.output_shift > 31) {
    return Cause::output_shift_out_of_range;
  }
  if (pooling.output_shift != 0 && pooling.reduction == Reduction::l2) {
    return Cause::output_shift_needs_total;
  }
  if (requantizes(pooling)) {
    if (pooling.reduction == Reduction::sum) return Cause::requantized_sum;
    if (pooling.indices != IndexOrder::none) return Cause::requantized_indices;
  }
  if (is_ordered_fold(pooling.arithmetic) && (requantizes(pooling) || pooling.output_shift != 0)) {
    return Cause::requantized_fold;
  }
  if (pooling.arithmetic == Arithmetic::fixed_fold &&
      (pooling.type == Type::u8 || pooling.input.zero_point != 0 || pooling.fraction_bits < 1 ||
       pooling.fraction_bits > 8 * size_of(pooling.type) - 2)) {
    return Cause::fixed_point_fold;
  }
  const Range<int32_t> range = output_range(pooling);
  return range.low <= range.high ? Cause::ok : Cause::clamp_empty;
}

/// Checks that a window's count of cells, and an integer window's total, fit.
template <int kRank>
NNPOOL_FOLDED Cause check_cells(const Pooling& pooling) {
  if (is_extreme(pooling.reduction)) return Cause::ok;
  Index counted = 1;
  for (int a = 0; a < kRank; ++a) {
    if (!multiply(counted, most_counted_cells(pooling, pooling.axes[a])))
      return Cause::too_many_cells;
  }
  if (is_float(pooling.type)) return Cause::ok;
  const int64_t cells = larger(counted, divisor_for(pooling, counted));
  const bool wide_squares = pooling.reduction == Reduction::l2 && pooling.type == Type::s16;
  if (cells > (wide_squares ? kMaxSquaredCells : kMaxIntegerCells)) return Cause::too_many_cells;
  if (pooling.reduction == Reduction::sum) {
    const Range<int32_t> range = integer_range(pooling.type);
    if ((cells * range.high >> pooling.output_shift) > INT32_MAX ||
        (cells * range.low >> pooling.output_shift) < INT32_MIN) {
      return Cause::sum_overflows;
    }
  }
  return Cause::ok;
}

/// Checks a layer whose rank is known to be `kRank`.
template <int kRank>
NNPOOL_FOLDED Status check(const Pooling& pooling) {
  if (pooling.rank != kRank) return Cause::spatial_rank;
  NNPOOL_TRY(check_rules(pooling));
  if (pooling.batch < 1) return Cause::batch_not_positive;
  if (pooling.channels < 1) return Cause::channels_not_positive;

  Index planes = pooling.batch;
  if (!multiply(planes, pooling.channels)) return Cause::input_overflows;
  Index input_bytes = size_of(pooling.type);
  Index output_bytes =
      size_of(pooling.indices == IndexOrder::none ? output_type(pooling) : Type::s64);
  if (!multiply(input_bytes, planes)) return Cause::input_overflows;
  if (!multiply(output_bytes, planes)) return Cause::output_overflows;
#pragma GCC unroll 3
  for (int a = 0; a < kRank; ++a) {
    NNPOOL_TRY(Status(check_axis(pooling, pooling.axes[a]), a));
    if (!multiply(input_bytes, pooling.axes[a].size)) return Cause::input_overflows;
    if (!multiply(output_bytes, pooling.axes[a].output_size)) return Cause::output_overflows;
  }

  NNPOOL_TRY(is_float(pooling.type) ? check_float_arithmetic(pooling)
                                    : check_integer_arithmetic(pooling));
  return check_cells<kRank>(pooling);
}

/// Checks a layer of any rank.
Status check(const Pooling& pooling);

/// Whether two ranges of bytes share one.
NNPOOL_FOLDED bool overlap(const void* a, size_t a_bytes, const void* b, size_t b_bytes) {
  const auto a_begin = reinterpret_cast<uintptr_t>(a);
  const auto b_begin = reinterpret_cast<uintptr_t>(b);
  return a_bytes != 0 && b_bytes != 0 &&
         (a_begin - b_begin < b_bytes || b_begin - a_begin < a_bytes);
}

}  // namespace nnpool

#endif  // NNPOOL_CORE_CHECK_H_
