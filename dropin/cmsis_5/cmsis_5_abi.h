// The pooling interface of CMSIS 5 in 2019, restated so that the drop-in compiles without CMSIS's
// headers. Do not include it beside them.
#ifndef NNPOOL_DROPIN_CMSIS_5_ABI_H_
#define NNPOOL_DROPIN_CMSIS_5_ABI_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { ARM_MATH_SUCCESS = 0, ARM_MATH_ARGUMENT_ERROR = -1 } arm_status;

#define NNPOOL_CMSIS_5_POOL(name, Size, Bound)                                                    \
  arm_status name(Size height, Size width, Size output_height, Size output_width, Size stride_h,  \
                  Size stride_w, Size kernel_h, Size kernel_w, Size pad_h, Size pad_w, Bound low, \
                  Bound high, Size channels, int8_t* input, int16_t* scratch, int8_t* output)

NNPOOL_CMSIS_5_POOL(arm_max_pool_s8, uint16_t, int8_t);
NNPOOL_CMSIS_5_POOL(arm_max_pool_s8_opt, uint16_t, int8_t);
NNPOOL_CMSIS_5_POOL(arm_avgpool_s8, int, int);
int32_t arm_avgpool_s8_get_buffer_size(int output_width, int channels);

#define NNPOOL_CMSIS_Q7_POOL(name)                                                          \
  void name(int8_t* input, uint16_t size, uint16_t channels, uint16_t kernel, uint16_t pad, \
            uint16_t stride, uint16_t output_size, int8_t* scratch, int8_t* output)

NNPOOL_CMSIS_Q7_POOL(arm_maxpool_q7_HWC);
NNPOOL_CMSIS_Q7_POOL(arm_avepool_q7_HWC);

#ifdef __cplusplus
}
#endif

#endif  // NNPOOL_DROPIN_CMSIS_5_ABI_H_
