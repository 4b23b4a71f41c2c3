// From a TFLite pooling node's numbers to a `Pooling`.
#include "tflm_layer.h"

#include "conventions/activation.h"
#include "conventions/firmware.h"
#include "conventions/sizes.h"
#include "conventions/tflite.h"
#include "mcu/mcu.h"

namespace nnpool::tflm {
namespace {

template <Type kType, Reduction kReduction>
NNPOOL_INLINE Pooling describe(const Node& node, const Prepared& prepared) {
  Pooling pooling = kLayerLike<kTflite, kType, kReduction>;
  pooling.batch = node.input_shape[0];
  pooling.channels = node.input_shape[3];
#pragma GCC unroll 2
  for (int a = 0; a < 2; ++a) {
    pooling.axes[a] = mcu::given_axis(node.input_shape[1 + a], prepared.output_size[a],
                                      node.kernel[a], node.stride[a], prepared.pad[a]);
  }
  return pooling;
}

/// An activation's bound, which is a small number or an infinity, as a finite float. Choosing among
/// constants spares an integer firmware the library for doubles.
NNPOOL_INLINE Range<float> float_bounds(Activation activation) {
  const auto bounds = [](Activation known) __attribute__((always_inline)) {
    Pooling pooling;
    static_cast<void>(fuse_activation(known, pooling));
    limit_to_finite(kTflite, pooling);
    return Range<float>{static_cast<float>(pooling.float_clamp.low),
                        static_cast<float>(pooling.float_clamp.high)};
  };
  switch (activation) {
    case Activation::relu: return bounds(Activation::relu);
    case Activation::relu_n1_to_1: return bounds(Activation::relu_n1_to_1);
    case Activation::relu6: return bounds(Activation::relu6);
    default: return bounds(Activation::none);
  }
}

}  // namespace

NNPOOL_FLAT Status prepare(const Node& node, const Attributes& attributes,
                           Prepared& prepared) noexcept {
  const auto [reduction, type, same, activation, quantization, output_shape] = attributes;
  for (int a = 0; a < 2; ++a) {
    Axis axis = mcu::given_axis(node.input_shape[1 + a], 0, node.kernel[a], node.stride[a], 0);
    NNPOOL_TRY(Status(check_window(axis, false), a));
    if (same) {
      place_same(kTflite.same, false, axis);
    } else {
      NNPOOL_TRY(Status(count_outputs(kTflite, false, axis), a));
    }
    prepared.pad[a] = static_cast<int32_t>(axis.pad_before);
    prepared.output_size[a] =
        reduction == Reduction::l2 ? static_cast<int32_t>(axis.output_size) : output_shape[1 + a];
  }
  // Of the type, the geometry's check needs only the size, which the channels can carry.
  Pooling geometry = describe<Type::s8, Reduction::max>(node, prepared);
  if (reduction == Reduction::average) geometry.empty_window = EmptyWindow::refuse;
  // Only a 64-bit host has room for too many cells.
  if (sizeof(Index) > 4 && reduction != Reduction::max) geometry.reduction = Reduction::average;
  if (!multiply(geometry.channels, size_of(type))) return Cause::input_overflows;
  NNPOOL_TRY(mcu::check_layer(geometry));

  if (activation > Activation::relu6) return Cause::unknown_rule;
  if (is_float(type)) {
    prepared.float_clamp = float_bounds(activation);
    return {};
  }
  if (reduction == Reduction::l2) return Cause::unsupported;
  Pooling values;
  values.type = Type::s8;  // Any integer type: `eval` narrows the bounds to its own.
  values.output = quantization;
  // The quantisation matters to an activation alone, and some models leave it out.
  if (activation != Activation::none) NNPOOL_TRY(check_quantization(type, quantization));
  NNPOOL_TRY(fuse_activation(activation, values));
  prepared.integer_clamp = values.integer_clamp;
  return {};
}

template <Reduction kReduction, typename T>
NNPOOL_FLAT bool eval(const Node& node, const Prepared& prepared, const T* input,
                      T* output) noexcept {
  Pooling pooling = describe<mcu::kTypeOf<T>, kReduction>(node, prepared);
  if constexpr (is_float(mcu::kTypeOf<T>)) {
    pooling.float_clamp = {prepared.float_clamp.low, prepared.float_clamp.high};
  } else {
    pooling.integer_clamp = prepared.integer_clamp;
  }
  return mcu::pool<T, kReduction>(pooling, input, output);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NNPOOL_EVAL(reduction, T) \
  template bool eval<Reduction::reduction>(const Node&, const Prepared&, const T*, T*) noexcept
// NOLINTEND(bugprone-macro-parentheses)
NNPOOL_EVAL(max, float);
NNPOOL_EVAL(max, uint8_t);
NNPOOL_EVAL(max, int8_t);
NNPOOL_EVAL(max, int16_t);
NNPOOL_EVAL(average, float);
NNPOOL_EVAL(average, uint8_t);
NNPOOL_EVAL(average, int8_t);
NNPOOL_EVAL(average, int16_t);
NNPOOL_EVAL(l2, float);

}  // namespace nnpool::tflm
