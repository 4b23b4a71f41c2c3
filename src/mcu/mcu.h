// The way into the firmware back end: checks a `Pooling` and runs it with the kernels of a type and
// a reduction that are known when compiling. It is inline so that a caller's constants fold, and
// only the kernels that can be reached are linked.
#ifndef NNPOOL_MCU_MCU_H_
#define NNPOOL_MCU_MCU_H_

#include "core/check.h"
#include "core/float16.h"
#include "mcu/kernels.h"

/// Every kernel: its reduction, its type's name, that type, and the elements of its two buffers.
#define NNPOOL_FOR_EACH_KERNEL(X)              \
  X(max, s8, int8_t, int8_t, int8_t)           \
  X(max, u8, uint8_t, uint8_t, uint8_t)        \
  X(max, s16, int16_t, int16_t, int16_t)       \
  X(max, f16, Float16, uint16_t, uint16_t)     \
  X(max, f32, float, float, float)             \
  X(average, s8, int8_t, int8_t, int8_t)       \
  X(average, u8, uint8_t, uint8_t, uint8_t)    \
  X(average, s16, int16_t, int16_t, int16_t)   \
  X(average, f16, Float16, uint16_t, uint16_t) \
  X(average, f32, float, float, float)         \
  X(sum, s8, int8_t, int8_t, int32_t)          \
  X(sum, u8, uint8_t, uint8_t, int32_t)        \
  X(sum, s16, int16_t, int16_t, int32_t)       \
  X(sum, f16, Float16, uint16_t, uint16_t)     \
  X(sum, f32, float, float, float)             \
  X(l2, f16, Float16, uint16_t, uint16_t)      \
  X(l2, f32, float, float, float)

namespace nnpool::mcu {

// clang-format off
template <typename T> inline constexpr Type kTypeOf = Type::f32;
template <> inline constexpr Type kTypeOf<Float16> = Type::f16;
template <> inline constexpr Type kTypeOf<uint8_t> = Type::u8;
template <> inline constexpr Type kTypeOf<int8_t> = Type::s8;
template <> inline constexpr Type kTypeOf<int16_t> = Type::s16;
// clang-format on

/// An axis as the embedded runtimes give it. None of them counts padding, so the pad after the
/// input does not matter.
NNPOOL_INLINE Axis given_axis(Index size, Index output_size, Index window, Index stride,
                              Index pad) {
  return {size, output_size, window, stride, 1, pad};
}

/// Checks a layer of two axes, and that this back end has its rules.
NNPOOL_INLINE Status check_layer(const Pooling& pooling) {
  NNPOOL_TRY(check<2>(pooling));
  if (pooling.axes[0].dilation != 1 || pooling.axes[0].adaptive) return {Cause::unsupported, 0};
  if (pooling.axes[1].dilation != 1 || pooling.axes[1].adaptive) return {Cause::unsupported, 1};
  if (pooling.indices != IndexOrder::none || pooling.arithmetic > Arithmetic::shifted_divisor ||
      requantizes(pooling)) {
    return Cause::unsupported;
  }
  // This holds only where a host with a 64-bit `Index` compiles these kernels.
  const bool huge =
      sizeof(Index) > 4 && !is_extreme(pooling.reduction) && largest_divisor(pooling) > INT32_MAX;
  return huge ? Cause::too_many_cells : Cause::ok;
}

/// A checked layer's elements, as `input_count` and `output_count` give them, with no loop.
NNPOOL_INLINE Index elements(const Pooling& pooling, Index Axis::*size) {
  return pooling.batch * pooling.channels * (pooling.axes[0].*size) * (pooling.axes[1].*size);
}

NNPOOL_INLINE Cause check_lengths(const Pooling& pooling, size_t input, size_t output) {
  if (input < static_cast<size_t>(elements(pooling, &Axis::size))) return Cause::input_short;
  return output < static_cast<size_t>(elements(pooling, &Axis::output_size)) ? Cause::output_short
                                                                             : Cause::ok;
}

NNPOOL_INLINE Cause check_buffers(const Pooling& pooling, const void* input, const void* output) {
  if (input == nullptr) return Cause::input_null;
  if (output == nullptr) return Cause::output_null;
  const Index input_size = size_of(pooling.type);
  const Index output_size = size_of(output_type(pooling));
  if ((reinterpret_cast<uintptr_t>(input) & (input_size - 1)) != 0) return Cause::input_type;
  if ((reinterpret_cast<uintptr_t>(output) & (output_size - 1)) != 0) return Cause::output_type;
  return overlap(input, elements(pooling, &Axis::size) * input_size, output,
                 elements(pooling, &Axis::output_size) * output_size)
             ? Cause::buffers_overlap
             : Cause::ok;
}

/// The integer kernels for a layer. An average is tuned for the one rounding `kTuned`.
template <typename Kernels, Reduction kReduction, Rounding kTuned>
NNPOOL_INLINE const Family& integer_family(const Pooling& pooling) {
  if constexpr (kReduction == Reduction::max) return Kernels::maximum;
  if constexpr (kReduction == Reduction::sum) return Kernels::sum;
  if (pooling.rounding != kTuned || pooling.output_shift != 0) return Kernels::any_average;
  return kTuned == Rounding::truncate ? Kernels::truncated_average : Kernels::rounded_average;
}

template <typename T, Reduction kReduction, Rounding kTuned>
NNPOOL_INLINE const Family& family_for(const Pooling& pooling) {
  if constexpr (is_float(kTypeOf<T>)) {
    return FloatKernels<T, kReduction>::family;
  } else if (pooling.layout == Layout::channels_first) {
    return integer_family<IntegerKernels<T, Layout::channels_first>, kReduction, kTuned>(pooling);
  } else {
    return integer_family<IntegerKernels<T, Layout::channels_last>, kReduction, kTuned>(pooling);
  }
}

/// Runs a layer of type `T` and reduction `kReduction` through `pool_layer(layer, family)`.
template <typename T, Reduction kReduction, Rounding kTuned, typename PoolLayer>
NNPOOL_INLINE bool run_with(const Pooling& pooling, const void* input, void* output,
                            PoolLayer pool_layer) {
  constexpr bool kFloat = is_float(kTypeOf<T>);
  Rules rules;
  if constexpr (kReduction != Reduction::max) {
    rules.divisor = pooling.divisor;
    rules.empty_is_zero = pooling.empty_window == EmptyWindow::zero;
    if (pooling.divisor == Divisor::fixed) rules.fixed_divisor = pooling.fixed_divisor;
  }
  if constexpr (kFloat) {
    rules.nan = pooling.nan;
    rules.float_clamp = {static_cast<float>(pooling.float_clamp.low),
                         static_cast<float>(pooling.float_clamp.high)};
  } else if constexpr (kReduction != Reduction::max) {
    rules.rounding = pooling.rounding;
    rules.shifts_divisor = pooling.arithmetic == Arithmetic::shifted_divisor;
    rules.output_shift = static_cast<uint8_t>(pooling.output_shift);
    rules.zero_point = pooling.input.zero_point;
  }
  const bool planar = pooling.layout == Layout::channels_first;
  const bool counts_cells = kReduction == Reduction::max || pooling.divisor == Divisor::input_cells;
  Layer layer;
  layer.input = static_cast<const uint8_t*>(input);
  layer.output = static_cast<uint8_t*>(output);
  layer.images = planar ? pooling.batch * pooling.channels : pooling.batch;
  layer.channels = planar ? 1 : pooling.channels;
  layer.rows = side_of(pooling.axes[0]);
  layer.columns = side_of(pooling.axes[1]);
  layer.integer_clamp = output_range(pooling);
  layer.needs_cells = needs_cells(pooling);
  layer.rules = &rules;
  layer.counted = counts_cells ? nullptr : counted_at;
  if (!pool_layer(layer, family_for<T, kReduction, kTuned>(pooling))) return false;
  if constexpr (!kFloat && kReduction != Reduction::sum) {
    constexpr Range<int32_t> kAll = integer_range(kTypeOf<T>);
    if (layer.integer_clamp.high - layer.integer_clamp.low != kAll.high - kAll.low) {
      clamp_output<T>(layer);
    }
  }
  return true;
}

/// Runs a layer that passed `check_layer` and `check_buffers`.
template <typename T, Reduction kReduction>
NNPOOL_INLINE void run(const Pooling& pooling, const void* input, void* output) {
  run_with<T, kReduction, Rounding::half_away>(pooling, input, output,
                                               [](const Layer& layer, const Family& family) {
                                                 pool_blocks(layer, family);
                                                 return true;
                                               });
}

/// Checks and runs a drop-in's layer, and tells whether it did. Its axes are `given_axis`, its
/// windows count just their cells, its output has the input's type, and with channels first its
/// batch is 1. The rules are checked here, where they fold, and the sizes in one shared function.
template <typename T, Reduction kReduction, Rounding kTuned = Rounding::half_away>
NNPOOL_INLINE bool pool(const Pooling& pooling, const void* input, void* output) {
  static_assert(kReduction != Reduction::sum);
  // The shared check knows no reduction, and only a 64-bit host has room for too many cells.
  if (sizeof(Index) > 4 && !is_extreme(kReduction) && !check_layer(pooling).ok()) return false;
  const Status rules =
      is_float(kTypeOf<T>) ? check_float_arithmetic(pooling) : check_integer_arithmetic(pooling);
  return rules.ok() && run_with<T, kReduction, kTuned>(pooling, input, output, check_and_pool);
}

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_MCU_H_
