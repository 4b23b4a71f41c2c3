// Counts CMSIS-NN's entry points: nnpool's drop-in, or the real library.
#include "cmsis_nn_abi.h"
#include "count.h"

typedef NNPOOL_CMSIS_POOL((*pool_function), void, void);

typedef struct {
  pool_function pool;
  cmsis_nn_context context;
  cmsis_nn_pool_params params;
  cmsis_nn_dims in, filter, out;
} arguments;

static void call(void* packed) {
  const arguments* a = packed;
  count_status = a->pool(&a->context, &a->params, &a->in, input, &a->filter, &a->out, output);
}

board_cost count_measure(const count_layer* l) {
  static int32_t scratch[4096];
  static const pool_function kFunctions[2][2] = {
      {(pool_function)arm_max_pool_s8, (pool_function)arm_max_pool_s16},
      {(pool_function)arm_avgpool_s8, (pool_function)arm_avgpool_s16}};
  arguments a = {kFunctions[l->average][l->element_bytes - 1],
                 {scratch, sizeof scratch},
                 {{l->stride_w, l->stride_h}, {l->pad_left, l->pad_top}, {l->low, l->high}},
                 {l->batch, l->height, l->width, l->channels},
                 {1, l->kernel_h, l->kernel_w, 1},
                 {l->batch, l->output_h, l->output_w, l->channels}};
  return board_measure(call, &a);
}
