// The q7 pooling functions of CMSIS 5. They have no status, so a bad layer just writes nothing.
#include "image.h"
#include "nnpool_cmsis_5.h"

#define NNPOOL_DEFINE(name, reduction)                                                         \
  NNPOOL_FLAT NNPOOL_CMSIS_Q7_POOL(name) {                                                     \
    static_cast<void>(scratch);                                                                \
    const nnpool::Axis axis = nnpool::mcu::given_axis(size, output_size, kernel, stride, pad); \
    nnpool::cmsis_5::pool<nnpool::Reduction::reduction, nnpool::Rounding::truncate>(           \
        axis, axis, channels, {INT8_MIN, INT8_MAX}, input, output);                            \
  }

NNPOOL_DEFINE(arm_maxpool_q7_HWC, max)
NNPOOL_DEFINE(arm_avepool_q7_HWC, average)

const char* nnpool_cmsis_q7_lanes() { return NNPOOL_LANES_NAME; }
