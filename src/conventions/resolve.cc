// From a user's `Options` to a checked `Pooling`: the layout, then the windows, then the
// convention's rules, then the arguments that override them.
#include "conventions/activation.h"
#include "conventions/convention.h"
#include "conventions/sizes.h"
#include "core/check.h"
#include "nnpool/options.h"

namespace nnpool {
namespace {

/// Where each kind of dimension stands in a shape; -1 for one that is absent.
struct Dimensions {
  int batch = -1;
  int channels = -1;
  int first_spatial = 0;
  int rank = 0;
  int count = 0;
};

/// Reads `n? c? (w | hw | dhw) c?`, in either case. `l` may stand for a lone `w`.
Cause parse_layout(const char* letters, Dimensions& found) {
  if (letters == nullptr) return Cause::unknown_layout;
  int at = 0;
  const auto take = [&](char letter) {
    const bool matches = letters[at] == letter || letters[at] == letter - 'a' + 'A';
    return matches ? at++ : -1;
  };
  found.batch = take('n');
  found.channels = take('c');
  found.first_spatial = at;
  if (take('l') < 0) {
    const bool deep = take('d') >= 0;
    const bool tall = take('h') >= 0;
    if ((deep && !tall) || take('w') < 0) return Cause::unknown_layout;
  }
  found.rank = at - found.first_spatial;
  if (found.channels < 0) found.channels = take('c');
  found.count = at;
  return letters[at] == '\0' ? Cause::ok : Cause::unknown_layout;
}

Status resolve_tensor(const Tensor& input, Pooling& pooling) {
  if (input.type > Type::s16) return Cause::unknown_type;
  Dimensions at;
  NNPOOL_TRY(parse_layout(input.layout, at));
  if (at.count != input.shape.count) return Cause::layout_rank;
  pooling.type = input.type;
  pooling.layout = at.channels > at.first_spatial ? Layout::channels_last : Layout::channels_first;
  pooling.batch = at.batch < 0 ? 1 : input.shape[at.batch];
  pooling.channels = at.channels < 0 ? 1 : input.shape[at.channels];
  pooling.rank = at.rank;
  for (int a = 0; a < at.rank; ++a) pooling.axes[a].size = input.shape[at.first_spatial + a];
  return {};
}

constexpr Index on_axis(const PerAxis& values, int axis, Index fallback) {
  return values.count == 0 ? fallback : values[values.count == 1 ? 0 : axis];
}

Cause check_counts(const Options& options, int rank) {
  const auto fits = [rank](const PerAxis& values) {
    return values.count == 0 || values.count == 1 || values.count == rank;
  };
  if (!fits(options.kernel)) return Cause::kernel_rank;
  if (!fits(options.stride)) return Cause::stride_rank;
  if (!fits(options.dilation)) return Cause::dilation_rank;
  if (!fits(options.padding.before) || !fits(options.padding.after)) return Cause::padding_rank;
  if (!fits(options.output_size)) return Cause::output_size_rank;
  if (options.padding.rule > Padding::same_lower) return Cause::unknown_rule;
  if (options.padding.rule != Padding::given &&
      (options.padding.before.count != 0 || options.padding.after.count != 0)) {
    return Cause::padding_given_twice;
  }
  if (options.output_size.count != 0) {
    const bool windowed = options.global || options.kernel.count != 0 || options.ceil_mode ||
                          options.stride.count != 0 || options.padding.rule >= Padding::same;
    return windowed ? Cause::adaptive_with_window : Cause::ok;
  }
  if (options.global) return options.kernel.count == 0 ? Cause::ok : Cause::global_with_window;
  return options.kernel.count == 0 ? Cause::kernel_missing : Cause::ok;
}

Status resolve_axis(const Convention& convention, const Options& options, int a, Axis& axis) {
  const Padding& padding = options.padding;
  axis.dilation = on_axis(options.dilation, a, 1);
  if (padding.rule == Padding::given) {
    axis.pad_before = on_axis(padding.before, a, 0);
    axis.pad_after = on_axis(padding.after, a, 0);
  }
  if (options.output_size.count != 0) {
    axis.adaptive = true;
    axis.output_size = on_axis(options.output_size, a, 1);
    return {};
  }
  axis.window = on_axis(options.kernel, a, axis.size);
  axis.stride = on_axis(options.stride, a, convention.unit_stride ? 1 : axis.window);
  NNPOOL_TRY(Status(check_window(axis, false), a));

  if (options.global) {
    const bool plain = axis.dilation == 1 && axis.pad_before == 0 && axis.pad_after == 0 &&
                       padding.rule < Padding::same;
    return plain ? Cause::ok : Cause::global_with_window;
  }
  if (padding.rule < Padding::same) {
    const bool floors = padding.rule == Padding::valid && convention.valid_ignores_ceil;
    return {count_outputs(convention, options.ceil_mode && !floors, axis), a};
  }
  if (padding.rule == Padding::same && convention.same == SameRule::undefined) {
    return Cause::same_undefined;
  }
  const bool own_rule = padding.rule == Padding::same || convention.same == SameRule::cropping;
  place_same(own_rule ? convention.same : SameRule::needed, padding.rule == Padding::same_lower,
             axis);
  return {};
}

Status resolve_quantization(const Options& options, Pooling& pooling) {
  pooling.input = {options.scale.value_or(1), options.zero_point};
  pooling.output_shift = options.output_shift;
  if (options.fraction_bits.has_value()) {
    if (is_float(pooling.type)) return Cause::quantization_needs_integer;
    if (options.scale.has_value() || options.zero_point != 0) {
      return Cause::scale_with_fraction_bits;
    }
    pooling.fraction_bits = *options.fraction_bits;
    if (pooling.fraction_bits < 0 || pooling.fraction_bits > 8 * size_of(pooling.type)) {
      return Cause::fraction_bits_out_of_range;
    }
    pooling.input.scale = 1 / static_cast<float>(1 << pooling.fraction_bits);
  }
  pooling.output = {options.output_scale.value_or(pooling.input.scale),
                    options.output_zero_point.value_or(pooling.input.zero_point)};
  return is_float(pooling.type) ? Cause::ok : check_quantization(pooling.type, pooling.output);
}

Cause resolve_clamp(Range<double> clamp, Pooling& pooling) {
  if (!(clamp.low <= clamp.high)) return Cause::clamp_empty;
  if (is_float(pooling.type)) {
    pooling.float_clamp = clamp;
    return Cause::ok;
  }
  const Range<double> wide = intersect(clamp, {INT32_MIN, INT32_MAX});
  if (wide.low > wide.high) return Cause::clamp_empty;
  pooling.integer_clamp = {static_cast<int32_t>(wide.low), static_cast<int32_t>(wide.high)};
  const bool whole =
      pooling.integer_clamp.low == wide.low && pooling.integer_clamp.high == wide.high;
  return whole ? Cause::ok : Cause::clamp_not_integer;
}

Cause resolve_rules(const Convention& convention, const Options& options, Pooling& pooling) {
  adopt(convention, pooling);
  if (options.global) pooling.rounding = convention.global_rounding.value_or(pooling.rounding);

  if (options.count_padding.has_value()) {
    pooling.divisor = *options.count_padding ? Divisor::padded_cells : Divisor::input_cells;
  }
  if (options.divisor.has_value()) {
    pooling.divisor = Divisor::fixed;
    pooling.fixed_divisor = *options.divisor;
  }
  if (options.rounding.has_value()) {
    pooling.rounding = *options.rounding;
    // An ordered fold has its rounding built in, so another rule means exact arithmetic.
    if (is_ordered_fold(pooling.arithmetic) && pooling.rounding != convention.rounding) {
      pooling.arithmetic = Arithmetic::exact;
    }
  }
  if (options.nan.has_value()) {
    pooling.nan = *options.nan;
    if (pooling.nan == NanRule::ignore && !is_extreme(pooling.reduction)) {
      return Cause::nan_needs_extreme;
    }
  }
  if (options.p.has_value()) {
    pooling.p = *options.p;
    if (pooling.reduction != Reduction::lp) return Cause::p_needs_lp;
  }
  if (options.return_indices) {
    pooling.indices = options.index_order.value_or(convention.indices);
    if (pooling.indices == IndexOrder::none) return Cause::unknown_rule;
  }
  return Cause::ok;
}

}  // namespace

Status resolve(const Tensor& input, const Options& options, Pooling& pooling) {
  const Convention* convention = convention_of(options.like);
  if (convention == nullptr) return Cause::unknown_rule;

  Pooling layer;
  layer.reduction = options.reduction;
  NNPOOL_TRY(resolve_tensor(input, layer));
  NNPOOL_TRY(check_counts(options, layer.rank));
  for (int a = 0; a < layer.rank; ++a) {
    NNPOOL_TRY(resolve_axis(*convention, options, a, layer.axes[a]));
  }
  NNPOOL_TRY(resolve_quantization(options, layer));
  NNPOOL_TRY(resolve_clamp(options.clamp, layer));
  NNPOOL_TRY(fuse_activation(options.activation, layer));
  NNPOOL_TRY(resolve_rules(*convention, options, layer));
  if (is_float(layer.type)) limit_to_finite(*convention, layer);
  NNPOOL_TRY(check(layer));
  pooling = layer;
  return {};
}

Shape output_shape(const Tensor& input, const Pooling& pooling) {
  Dimensions at;
  parse_layout(input.layout, at);
  Shape shape = input.shape;
  for (int a = 0; a < at.rank; ++a) {
    shape.values[at.first_spatial + a] = pooling.axes[a].output_size;
  }
  return shape;
}

Shape output_shape(const Pooling& pooling) {
  Shape shape = pooling.batch;
  if (pooling.layout == Layout::channels_first) shape.values[shape.count++] = pooling.channels;
  for (int a = 0; a < pooling.rank; ++a) shape.values[shape.count++] = pooling.axes[a].output_size;
  if (pooling.layout == Layout::channels_last) shape.values[shape.count++] = pooling.channels;
  return shape;
}

}  // namespace nnpool
