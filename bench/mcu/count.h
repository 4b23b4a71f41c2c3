// Where the benchmark's firmware, count.c, meets the one `count_*.c` file that a program links.
#ifndef NNPOOL_BENCH_MCU_COUNT_H_
#define NNPOOL_BENCH_MCU_COUNT_H_

#include "board.h"

/// As count.py packs it.
typedef struct {
  int32_t average, element_bytes, batch, height, width, channels, kernel_h, kernel_w, stride_h,
      stride_w, pad_top, pad_left, output_h, output_w, low, high;
} count_layer;

static uint8_t* const input = board_low_room;
static uint8_t* const output = board_high_room;

/// What the last pooling function returned.
extern int count_status;

/// Pools `input` into `output`.
board_cost count_measure(const count_layer* l);

#endif  // NNPOOL_BENCH_MCU_COUNT_H_
