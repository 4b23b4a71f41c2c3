// The benchmark's firmware: pools each layer of the file `calls` once, and reports what that cost.
#include "count.h"

int count_status;

void board_main(void) {
  for (count_layer l; board_read(&l, sizeof l);) {
    const size_t pixel = l.batch * l.channels * l.element_bytes;
    uint32_t state = 1;
    for (size_t i = 0; i < pixel * l.height * l.width; ++i) {
      state = state * 1664525 + 1013904223;
      input[i] = state >> 24;
    }
    const board_cost cost = count_measure(&l);
    uint32_t hash = 0;
    for (size_t i = 0; i < pixel * l.output_h * l.output_w; ++i) hash = hash * 31 + output[i];
    const uint32_t result[] = {count_status, cost.instructions, cost.stack_bytes, hash};
    board_write(result, sizeof result);
  }
}
