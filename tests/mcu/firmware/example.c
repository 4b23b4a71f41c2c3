// The examples of the native C API and of the CMSIS-NN drop-in, as the docs show them.
#include "board.h"
#include "cmsis_nn_abi.h"
#include "nnpool/c_firmware.h"
#include "nnpool_cmsis_nn.h"

static const int8_t input[2 * 4] = {1, 2, 3, 4, 5, 6, 7, -8};

static void native(void) {
  static const nnpool_layer layer = {
      .channels = 1,
      .height = {.size = 2, .kernel = 2},
      .width = {.size = 4, .kernel = 2},
  };
  int8_t output[2];
  const nnpool_status status = nnpool_max_s8(&layer, input, 8, output, 2);

  board_expect(status == NNPOOL_OK && output[0] == 6 && output[1] == 7);
  int32_t height;
  int32_t width;
  board_expect(nnpool_output_size(&layer, &height, &width) == NNPOOL_OK && height == 1 &&
               width == 2);
  board_expect(nnpool_status_message(nnpool_max_s8(&layer, input, 7, output, 2))[0] == 'i');
}

void board_main(void) {
  native();
  const char* lanes = nnpool_cmsis_nn_lanes();
  board_expect(lanes[0] == BOARD_LANES[0]);
  board_expect((arm_avgpool_s8_get_buffer_size(4, 64) | arm_avgpool_s8_get_buffer_size_dsp(4, 64) |
                arm_avgpool_s8_get_buffer_size_mve(4, 64) | arm_avgpool_s16_get_buffer_size(4, 64) |
                arm_avgpool_s16_get_buffer_size_dsp(4, 64) |
                arm_avgpool_s16_get_buffer_size_mve(4, 64)) == 0);
}
