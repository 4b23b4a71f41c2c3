// Counts the real NNoM's kernels.
#include "count.h"

#ifdef NNOM_USING_CHW
#define KERNEL(name) local_##name##_CHW
#else
#define KERNEL(name) local_##name##_HWC
#endif
// Called without prototypes: every argument is a pointer or fits a register.
void KERNEL(maxpool_q7)(), KERNEL(maxpool_q15)(), KERNEL(avepool_q7)(), KERNEL(avepool_q15)();

static void call(void* packed) {
  const count_layer* l = packed;
#define GEOMETRY                                                                              \
  input, l->width, l->height, l->channels, l->kernel_w, l->kernel_h, l->pad_left, l->pad_top, \
      l->stride_w, l->stride_h, l->output_w, l->output_h
  if (l->average) {
    (l->element_bytes == 1 ? KERNEL(avepool_q7) : KERNEL(avepool_q15))(GEOMETRY, 0, NULL, output);
  } else {
    (l->element_bytes == 1 ? KERNEL(maxpool_q7) : KERNEL(maxpool_q15))(GEOMETRY, NULL, output);
  }
}

board_cost count_measure(const count_layer* l) { return board_measure(call, (void*)l); }
