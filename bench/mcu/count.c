// The benchmark's firmware: pools each layer of the file `calls` once, and reports what that cost.
// It is plain C, built once for each of these:
//
//   COUNT_CMSIS_NN      CMSIS-NN's entry points: nnpool's drop-in, or the real library
//   COUNT_NNOM_ADAPTER  a layer's `run`, after `nnpool_nnom_attach`
//   COUNT_NNOM_KERNELS  the real NNoM's kernels
#include "board.h"

/// As count.py packs it.
typedef struct {
  int32_t average, element_bytes, batch, height, width, channels, kernel_h, kernel_w, stride_h,
      stride_w, pad_top, pad_left, output_h, output_w, low, high;
} layer;

static uint8_t* const input = board_low_room;
static uint8_t* const output = board_high_room;

static int status;

#if defined(COUNT_CMSIS_NN)
#include "cmsis_nn_abi.h"

typedef NNPOOL_CMSIS_POOL((*pool_function), void, void);

typedef struct {
  pool_function pool;
  cmsis_nn_context context;
  cmsis_nn_pool_params params;
  cmsis_nn_dims in, filter, out;
} arguments;

static void call(void* packed) {
  const arguments* a = packed;
  status = a->pool(&a->context, &a->params, &a->in, input, &a->filter, &a->out, output);
}

static board_cost measure(const layer* l) {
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

#elif defined(COUNT_NNOM_ADAPTER)
#include "nnom.h"
#include "nnpool_nnom.h"

static void call(void* pool) { status = ((nnom_layer_t*)pool)->run(pool); }

/// NNoM has only VALID and its own SAME, so a layer that pads at all becomes SAME.
static board_cost measure(const layer* l) {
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

#elif defined(COUNT_NNOM_KERNELS)
#ifdef NNOM_USING_CHW
#define KERNEL(name) local_##name##_CHW
#else
#define KERNEL(name) local_##name##_HWC
#endif
// Called without prototypes: every argument is a pointer or fits a register.
void KERNEL(maxpool_q7)(), KERNEL(maxpool_q15)(), KERNEL(avepool_q7)(), KERNEL(avepool_q15)();

static void call(void* packed) {
  const layer* l = packed;
#define GEOMETRY                                                                              \
  input, l->width, l->height, l->channels, l->kernel_w, l->kernel_h, l->pad_left, l->pad_top, \
      l->stride_w, l->stride_h, l->output_w, l->output_h
  if (l->average) {
    (l->element_bytes == 1 ? KERNEL(avepool_q7) : KERNEL(avepool_q15))(GEOMETRY, 0, NULL, output);
  } else {
    (l->element_bytes == 1 ? KERNEL(maxpool_q7) : KERNEL(maxpool_q15))(GEOMETRY, NULL, output);
  }
}

static board_cost measure(const layer* l) { return board_measure(call, (void*)l); }
#endif

void board_main(void) {
  for (layer l; board_read(&l, sizeof l);) {
    const size_t pixel = l.batch * l.channels * l.element_bytes;
    uint32_t state = 1;
    for (size_t i = 0; i < pixel * l.height * l.width; ++i) {
      state = state * 1664525 + 1013904223;
      input[i] = state >> 24;
    }
    const board_cost cost = measure(&l);
    uint32_t hash = 0;
    for (size_t i = 0; i < pixel * l.output_h * l.output_w; ++i) hash = hash * 31 + output[i];
    const uint32_t result[] = {status, cost.instructions, cost.stack_bytes, hash};
    board_write(result, sizeof result);
  }
}
