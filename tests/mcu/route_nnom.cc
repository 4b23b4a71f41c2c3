// The route through the NNoM adapter: a model of an input, the layer, and a sum to be left alone.
#include "mcu/call.h"

#include "nnom.h"
#include "nnpool_nnom.h"

// The adapter again, compiled with NNOM_USING_CHW.
extern "C" int nnpool_nnom_attach_chw(nnom_model_t* model);

namespace nnpool::testing {

/// Gives 1 if the wrong layers are taken over.
int perform_nnom(const Call& call, void* input, void* output) {
  const auto shape = [](int32_t h, int32_t w, int32_t c) {
    return nnom_3d_shape_t{static_cast<uint16_t>(h), static_cast<uint16_t>(w),
                           static_cast<uint16_t>(c)};
  };
  // A config holds its kernel and stride in `int8_t`.
  const auto given = [&](int32_t value) {
    return call.configured != 0 && call.global == 0 ? static_cast<int8_t>(value) : value;
  };
  const CallAxis& y = call.rows;
  const CallAxis& x = call.columns;
  const bool global = call.global != 0;
  nnom_3d_shape_t in_shape = shape(y.size, x.size, call.channels);
  nnom_3d_shape_t out_shape =
      shape(global ? call.channels : y.output_size, x.output_size, call.channels);
  const auto bits = static_cast<uint8_t>(8 * size_of(call.type));
  nnom_tensor_t in = {input, &in_shape.h, 3, bits};
  nnom_tensor_t out = {output, &out_shape.h, static_cast<uint8_t>(global ? 1 : 3), bits};
  nnom_mem_block_t room = {output,
                           call.output_bytes - (call.mishap == Mishap::short_output ? 1 : 0)};
  nnom_layer_io_t ends[] = {{&in, nullptr, nullptr}, {&out, &room, nullptr}};

  const nnom_layer_type_t max = global ? NNOM_GLOBAL_MAXPOOL : NNOM_MAXPOOL;
  const nnom_layer_type_t average = global ? NNOM_GLOBAL_AVGPOOL : NNOM_AVGPOOL;
  nnom_layer_t sum = {NNOM_SUMPOOL, ends + 1, ends + 1, nullptr, nullptr, nullptr};
  nnom_maxpool_layer_t pool = {{call.reduction == Reduction::max ? max : average, ends, ends + 1,
                                &sum, nullptr, call.configured != 0 ? &call : nullptr},
                               shape(given(y.window), given(x.window), 1),
                               shape(given(y.stride), given(x.stride), 1),
                               call.padding == Padding::same ? PADDING_SAME : PADDING_VALID,
                               static_cast<int16_t>(call.output_shift)};
  nnom_layer_t first = {NNOM_INPUT, ends, ends, &pool.super, nullptr, nullptr};
  nnom_model_t model = {&first, {}};

  const bool planar = call.layout == Layout::channels_first;
  if (!planar && nnpool_nnom_attach_q7(&model) != (bits == 8 ? 1 : 0)) return 1;
  if ((planar ? nnpool_nnom_attach_chw : nnpool_nnom_attach)(&model) != 1) return 1;
  return sum.run == nullptr && first.run == nullptr ? pool.super.run(&pool.super) : 1;
}

}  // namespace nnpool::testing
