// Turns a `Call` into a call of the native APIs or of the CMSIS-NN drop-in, on a host or a board.
#include "mcu/call.h"

#include "cmsis_nn_abi.h"
#include "mcu/mcu.h"
#include "nnpool/c_firmware.h"
#include "nnpool/firmware.h"

namespace nnpool::testing {
namespace {

Axis axis_of(const CallAxis& a) {
  return {a.size, a.output_size, a.window, a.stride, a.dilation, a.pad_before, a.pad_after};
}

nnpool_axis c_axis_of(const CallAxis& a) {
  return {a.size, a.window, a.stride, a.pad_before, a.pad_after};
}

int perform_native(const Call& call, const void* input, void* output) {
  const int32_t integer_clamp[] = {call.integer_clamp.low, call.integer_clamp.high};
  const float float_clamp[] = {call.float_clamp.low, call.float_clamp.high};
  const nnpool_layer layer = {call.batch,
                              call.channels,
                              call.flat != 0 ? nnpool_axis{} : c_axis_of(call.rows),
                              c_axis_of(call.columns),
                              call.layout == Layout::channels_first,
                              call.padding,
                              call.ceil_mode != 0,
                              call.divisor == Divisor::padded_cells,
                              call.quantization.zero_point,
                              is_float(call.type) ? nullptr : integer_clamp,
                              is_float(call.type) ? float_clamp : nullptr};
  const size_t missing = call.mishap == Mishap::short_output && call.output_bytes != 0 ? 1 : 0;
// NOLINTBEGIN(bugprone-macro-parentheses)
#define NNPOOL_PERFORM(kind, suffix, T, In, Out)                                                  \
  if (call.reduction == Reduction::kind && call.type == mcu::kTypeOf<T>) {                        \
    const Span<const In> in = {static_cast<const In*>(input), call.input_bytes / sizeof(In)};     \
    const Span<Out> out = {static_cast<Out*>(output), call.output_bytes / sizeof(Out) - missing}; \
    if (call.route == Route::cpp)                                                                 \
      return static_cast<int>(kind##_pool(spelled_layer(call), in, out).cause);                   \
    return nnpool_##kind##_##suffix(call.mishap == Mishap::null_arguments ? nullptr : &layer,     \
                                    in.data, in.count, out.data, out.count);                      \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  NNPOOL_FOR_EACH_KERNEL(NNPOOL_PERFORM)
  return static_cast<int>(Cause::unsupported);
}

/// The context is null and the output's batch size is nonsense: neither may be read.
template <typename Params, typename T, typename Bound>
int perform_cmsis(NNPOOL_CMSIS_POOL((*pool), Params, T), const Call& call, Range<Bound> clamp,
                  const void* from, void* to) {
  const CallAxis& y = call.rows;
  const CallAxis& x = call.columns;
  const Params params = {
      {x.stride, y.stride}, {x.pad_before, y.pad_before}, {clamp.low, clamp.high}};
  const cmsis_nn_dims in = {call.batch, y.size, x.size, call.channels};
  const cmsis_nn_dims filter = {-1, y.window, x.window, -1};
  const cmsis_nn_dims out = {-1, y.output_size, x.output_size, -1};
  return pool(nullptr, call.mishap == Mishap::null_arguments ? nullptr : &params, &in,
              static_cast<const T*>(from), &filter, &out, static_cast<T*>(to));
}

int perform_cmsis_nn(const Call& call, const void* input, void* output) {
  const bool max = call.reduction == Reduction::max;
  const Range<uint16_t> halves = {Float16(call.float_clamp.low).bits,
                                  Float16(call.float_clamp.high).bits};
  switch (call.type) {
    case Type::s8:
      return perform_cmsis(max ? arm_max_pool_s8 : arm_avgpool_s8, call, call.integer_clamp, input,
                           output);
    case Type::s16:
      return perform_cmsis(max ? arm_max_pool_s16 : arm_avgpool_s16, call, call.integer_clamp,
                           input, output);
    case Type::f16:
      return perform_cmsis(max ? arm_max_pool_f16 : arm_avg_pool_f16, call, halves, input, output);
    default:
      return perform_cmsis(max ? arm_max_pool_f32 : arm_avg_pool_f32, call, call.float_clamp, input,
                           output);
  }
}

}  // namespace

Pooling spelled_layer(const Call& call) {
  Pooling pooling;
  pooling.reduction = call.reduction;
  pooling.type = call.type;
  pooling.layout = call.layout;
  pooling.divisor = call.divisor;
  pooling.rounding = call.rounding;
  pooling.nan = call.nan;
  pooling.empty_window = call.empty_window;
  pooling.arithmetic = call.arithmetic;
  pooling.negative_pads = call.route == Route::cpp;
  pooling.batch = call.batch;
  pooling.channels = call.channels;
  pooling.rank = call.flat != 0 ? 1 : 2;
  pooling.axes[0] = axis_of(call.rows);
  pooling.axes[pooling.rank - 1] = axis_of(call.columns);
  pooling.fixed_divisor = call.fixed_divisor;
  pooling.input = pooling.output = call.quantization;
  pooling.output_shift = call.output_shift;
  pooling.integer_clamp = call.integer_clamp;
  pooling.float_clamp = {call.float_clamp.low, call.float_clamp.high};
  return pooling;
}

int perform(const Call& call, const void* input, void* output) {
  void* from = call.mishap == Mishap::null_input ? nullptr : const_cast<void*>(input);
  void* to = call.mishap == Mishap::null_output ? nullptr : output;
  if (call.mishap == Mishap::in_place) to = from;
  switch (call.route) {
    case Route::cpp:
    case Route::c: return perform_native(call, from, to);
    case Route::cmsis_nn: return perform_cmsis_nn(call, from, to);
    case Route::tflm: return perform_tflm(call, from, to);
    case Route::nnom: return perform_nnom(call, from, to);
    default: return perform_cmsis_5(call, static_cast<int8_t*>(from), static_cast<int8_t*>(to));
  }
}

}  // namespace nnpool::testing
