// Counts the `run` of an NNoM layer, after `nnpool_nnom_attach`.
#include "count.h"
#include "nnom.h"
#include "nnpool_nnom.h"

static void call(void* pool) { count_status = ((nnom_layer_t*)pool)->run(pool); }

/// NNoM has only VALID and its own SAME, so a layer that pads at all becomes SAME.
board_cost count_measure(const count_layer* l) {
  const bool same = (l->output_h - 1) * l->stride_h + l->kernel_h > l->height ||
                    (l->output_w - 1) * l->stride_w + l->kernel_w > l->width;
  uint16_t in_shape[] = {l->height, l->width, l->channels};
  uint16_t out_shape[] = {l->output_h, l->output_w, l->channels};
  nnom_tensor_t in = {input, in_shape, 3, 8 * l->element_bytes};
  nnom_tensor_t out = {output, out_shape, 3, 8 * l->element_bytes};
  nnom_layer_io_t ends[] = {{.tensor = &in}, {.tensor = &out}};
  nnom_maxpool_layer_t pool = {
      .super = {.type = l->average ? NNOM_AVGPOOL : NNOM_MAXPOOL, .in = ends, .out = ends + 1},
      .kernel = {l->kernel_h, l->kernel_w, 1},
      .stride = {l->stride_h, l->stride_w, 1},
      .padding_type = same ? PADDING_SAME : PADDING_VALID};
  nnom_model_t model = {.head = &pool.super};
  nnpool_nnom_attach(&model);
  return board_measure(call, &pool);
}
