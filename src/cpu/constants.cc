#include "cpu/constants.h"

#include "core/arithmetic.h"
#include "core/float16.h"
#include "core/geometry.h"

namespace nnpool::cpu {
namespace {

/// The unbiased key of `value` rounded to `type`.
int64_t signed_magnitude(Type type, double value) {
  const double magnitude = __builtin_fabs(value);
  const auto narrow = static_cast<float>(magnitude);
  auto bits = bit_cast<int64_t>(magnitude);
  if (type == Type::f32) bits = bit_cast<int32_t>(narrow);
  if (type == Type::f16) bits = Float16(narrow).bits;
  if (type == Type::bf16) bits = BFloat16(narrow).bits;
  return value < 0 ? -bits : bits;
}

Keys keys_of(const Pooling& pooling) {
  const int64_t top = INT64_MAX >> (64 - 8 * size_of(pooling.type));
  const int64_t infinity = signed_magnitude(pooling.type, kInfinity);
  const bool propagates = pooling.nan == NanRule::propagate;
  const bool nan_on_top = propagates == (pooling.reduction == Reduction::max);
  const int64_t bias = nan_on_top ? infinity - top - 1 : top - infinity;
  return {bias,
          {signed_magnitude(pooling.type, pooling.float_clamp.low) + bias,
           signed_magnitude(pooling.type, pooling.float_clamp.high) + bias},
          propagates ? Range<int64_t>{bias - infinity, bias + infinity}
                     : Range<int64_t>{-top - 1, top}};
}

Numbering numbering_of(const Pooling& pooling) {
  struct Dimension {
    Index size;
    Index step;
  };
  const Steps steps = index_steps(pooling);
  // The input's dimensions in memory order, innermost first.
  Dimension dimensions[kMaxRank + 2];
  int count = 0;
  const bool interleaved = pooling.layout == Layout::channels_last;
  if (interleaved) dimensions[count++] = {pooling.channels, steps.channel};
  for (int slot = kMaxRank - 1; slot >= 0; --slot) {
    dimensions[count++] = {axis_of_three(pooling, slot).size, steps.axes[slot]};
  }
  if (!interleaved) dimensions[count++] = {pooling.channels, steps.channel};
  dimensions[count++] = {pooling.batch, steps.batch};

  Numbering numbering = {};
  double elements = 1;
  double carried = 0;
  for (const Dimension& dimension : dimensions) {
    if (dimension.size == 1) continue;
    const double weight = static_cast<double>(dimension.step) - carried;
    if (elements == 1) {
      numbering.weight = weight;
    } else if (weight != 0) {
      numbering.terms[numbering.count++] = {1 / elements, weight};
    }
    carried = static_cast<double>(dimension.size) * static_cast<double>(dimension.step);
    elements *= static_cast<double>(dimension.size);
  }
  return numbering;
}

bool counts_cells(const Pooling& pooling) {
  if (pooling.reduction == Reduction::lp) return pooling.arithmetic == Arithmetic::signed_powers;
  return is_mean(pooling.reduction) ||
         (pooling.reduction == Reduction::sum && !is_float(pooling.type));
}

Range<double> divisors_of(const Pooling& pooling) {
  if (!counts_cells(pooling)) return {1, 1};
  if (pooling.divisor != Divisor::fixed) {
    return {static_cast<double>(divisor_for(pooling, 0)), kInfinity};
  }
  const auto fixed = static_cast<double>(pooling.fixed_divisor);
  return {fixed, fixed};
}

}  // namespace

Constants::Constants(const Pooling& layer)
    : pooling(layer),
      clamp(layer.float_clamp),
      clamps(clamp.low > -kInfinity || clamp.high < kInfinity),
      counts(counts_cells(layer)),
      divisors(divisors_of(layer)),
      gain(1),
      shift_down(1 / static_cast<double>(int64_t{1} << layer.output_shift)),
      keys(),
      numbering() {
  if (!is_float(layer.type)) {
    const Range<int32_t> range = output_range(layer);
    const Range<int32_t> whole = integer_range(output_type(layer));
    clamp = {static_cast<double>(range.low), static_cast<double>(range.high)};
    clamps = range.low != whole.low || range.high != whole.high;
    gain = scale_ratio(layer);
  } else if (is_extreme(layer.reduction)) {
    // The clamp is also what turns a window of ignored NaNs into a number.
    clamps = clamps || layer.nan == NanRule::ignore;
    keys = keys_of(layer);
  } else if (layer.reduction == Reduction::lp && counts) {
    gain = whole_window(layer);
  }
  if (layer.indices != IndexOrder::none) numbering = numbering_of(layer);
}

}  // namespace nnpool::cpu
