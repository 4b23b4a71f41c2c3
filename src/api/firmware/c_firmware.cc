// The C API of nnpool/c_firmware.h. It does not go through `resolve`, whose generality would cost a
// microcontroller more flash than the kernels do.
#include "nnpool/c_firmware.h"

#include "conventions/sizes.h"
#include "mcu/mcu.h"

namespace nnpool {
namespace {

__attribute__((noinline)) Cause resolve_side(const nnpool_layer& layer, const nnpool_axis& given,
                                             mcu::Side& side) noexcept {
  const auto rule = static_cast<unsigned>(layer.padding);
  if (rule > Padding::same_lower) return Cause::unknown_rule;
  const bool has_pads = (given.pad_before | given.pad_after) != 0;
  if (has_pads && rule != Padding::given) return Cause::padding_given_twice;
  const bool left_out = &given == &layer.height && (given.size | given.kernel) == 0 && !has_pads;
  if (left_out) {
    side = mcu::side_of(Axis{});
    return Cause::ok;
  }
  Axis axis;
  axis.size = given.size;
  axis.window = given.kernel != 0 ? given.kernel : given.size;
  axis.stride = given.stride != 0 ? given.stride : axis.window;
  axis.pad_before = given.pad_before;
  axis.pad_after = given.pad_after;
  Cause cause = check_window(axis, false);
  if (cause != Cause::ok) return cause;
  if (rule >= Padding::same) {
    place_same(SameRule::needed, rule == Padding::same_lower, axis);
  } else {
    cause = count_outputs(Convention{}, layer.ceil_mode, axis);
  }
  side = mcu::side_of(axis);
  return cause;
}

NNPOOL_INLINE Status describe(const nnpool_layer& layer, Pooling& pooling) {
  mcu::Side height;
  mcu::Side width;
  NNPOOL_TRY(resolve_side(layer, layer.height, height));
  NNPOOL_TRY(resolve_side(layer, layer.width, width));
  pooling.axes[0] = mcu::axis_of(height);
  pooling.axes[1] = mcu::axis_of(width);
  pooling.layout = layer.channels_first ? Layout::channels_first : Layout::channels_last;
  pooling.batch = layer.batch != 0 ? layer.batch : 1;
  pooling.channels = layer.channels;
  if (layer.count_padding) pooling.divisor = Divisor::padded_cells;
  pooling.input.zero_point = pooling.output.zero_point = layer.zero_point;
  if (is_float(pooling.type)) {
    if (layer.integer_clamp != nullptr) return Cause::quantization_needs_integer;
    const float* clamp = layer.float_clamp;
    if (clamp != nullptr) pooling.float_clamp = {clamp[0], clamp[1]};
  } else {
    if (layer.float_clamp != nullptr) return Cause::clamp_not_integer;
    const int32_t* clamp = layer.integer_clamp;
    if (clamp != nullptr) pooling.integer_clamp = {clamp[0], clamp[1]};
  }
  return {};
}

template <typename T, Reduction kReduction>
NNPOOL_INLINE Status pool(const nnpool_layer& layer, const void* input, size_t input_count,
                          void* output, size_t output_count) {
  Pooling pooling;
  pooling.type = mcu::kTypeOf<T>;
  pooling.reduction = kReduction;
  NNPOOL_TRY(describe(layer, pooling));
  NNPOOL_TRY(mcu::check_layer(pooling));
  NNPOOL_TRY(mcu::check_lengths(pooling, input_count, output_count));
  NNPOOL_TRY(mcu::check_buffers(pooling, input, output));
  mcu::run<T, kReduction>(pooling, input, output);
  return {};
}

}  // namespace

extern "C" nnpool_status nnpool_output_size(const nnpool_layer* layer, int32_t* height,
                                            int32_t* width) {
  if (layer == nullptr || height == nullptr || width == nullptr) return NNPOOL_NULL_ARGUMENT;
  mcu::Side rows;
  mcu::Side columns;
  Cause cause = resolve_side(*layer, layer->height, rows);
  if (cause == Cause::ok) cause = resolve_side(*layer, layer->width, columns);
  if (cause != Cause::ok) return static_cast<nnpool_status>(cause);
  *height = static_cast<int32_t>(rows.output_size);
  *width = static_cast<int32_t>(columns.output_size);
  return NNPOOL_OK;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NNPOOL_DEFINE(reduction, suffix, T, In, Out)                                            \
  extern "C" NNPOOL_FLAT nnpool_status nnpool_##reduction##_##suffix(                           \
      const nnpool_layer* layer, const In* input, size_t input_count, Out* output,              \
      size_t output_count) {                                                                    \
    if (layer == nullptr) return NNPOOL_NULL_ARGUMENT;                                          \
    return static_cast<nnpool_status>(                                                          \
        pool<T, Reduction::reduction>(*layer, input, input_count, output, output_count).cause); \
  }
// NOLINTEND(bugprone-macro-parentheses)
NNPOOL_FOR_EACH_KERNEL(NNPOOL_DEFINE)

}  // namespace nnpool
