// The s8 pooling functions of CMSIS 5 in 2019. Today's have the same names and other arguments.
#include "image.h"
#include "nnpool_cmsis_5.h"

#define NNPOOL_DEFINE(name, Size, Bound, reduction)                                        \
  NNPOOL_FLAT NNPOOL_CMSIS_5_POOL(name, Size, Bound) {                                     \
    static_cast<void>(scratch);                                                            \
    return nnpool::cmsis_5::pool<nnpool::Reduction::reduction>(                            \
        nnpool::mcu::given_axis(height, output_height, kernel_h, stride_h, pad_h),         \
        nnpool::mcu::given_axis(width, output_width, kernel_w, stride_w, pad_w), channels, \
        {low, high}, input, output);                                                       \
  }

NNPOOL_DEFINE(arm_max_pool_s8, uint16_t, int8_t, max)
NNPOOL_DEFINE(arm_avgpool_s8, int, int, average)

NNPOOL_CMSIS_5_POOL(arm_max_pool_s8_opt, uint16_t, int8_t) {
  return arm_max_pool_s8(height, width, output_height, output_width, stride_h, stride_w, kernel_h,
                         kernel_w, pad_h, pad_w, low, high, channels, input, scratch, output);
}

int32_t arm_avgpool_s8_get_buffer_size(int /*output_width*/, int /*channels*/) { return 0; }

const char* nnpool_cmsis_5_lanes() { return NNPOOL_LANES_NAME; }
