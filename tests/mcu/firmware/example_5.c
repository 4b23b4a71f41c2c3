// The example of the CMSIS 5 drop-in, under its real symbols.
#include "board.h"
#include "cmsis_5_abi.h"
#include "nnpool_cmsis_5.h"

void board_main(void) {
  const char* s8_lanes = nnpool_cmsis_5_lanes();
  const char* q7_lanes = nnpool_cmsis_q7_lanes();
  board_expect(s8_lanes[0] == BOARD_LANES[0] && q7_lanes[0] == BOARD_LANES[0]);

  int8_t input[] = {1, 2, 2, 2};
  int8_t means[2];
  arm_avgpool_s8(2, 2, 1, 1, 2, 2, 2, 2, 0, 0, -128, 127, 1, input, NULL, means);
  arm_avepool_q7_HWC(input, 2, 1, 2, 0, 2, 1, NULL, means + 1);
  board_expect(means[0] == 2 && means[1] == 1 && arm_avgpool_s8_get_buffer_size(4, 64) == 0);
}
