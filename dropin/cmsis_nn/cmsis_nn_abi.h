// CMSIS-NN's pooling interface, restated so that the drop-in compiles without CMSIS-NN's headers.
// Do not include it beside them.
#ifndef NNPOOL_DROPIN_CMSIS_NN_ABI_H_
#define NNPOOL_DROPIN_CMSIS_NN_ABI_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { ARM_CMSIS_NN_SUCCESS = 0, ARM_CMSIS_NN_ARG_ERROR = -1 } arm_cmsis_nn_status;

typedef struct {
  void* buf;
  int32_t size;
} cmsis_nn_context;

typedef struct {
  int32_t n, h, w, c;
} cmsis_nn_dims;

typedef struct {
  int32_t w, h;
} cmsis_nn_tile;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NNPOOL_CMSIS_PARAMS(name, Bound) \
  typedef struct {                       \
    cmsis_nn_tile stride;                \
    cmsis_nn_tile padding;               \
    struct {                             \
      Bound min, max;                    \
    } activation;                        \
  } name

/// Every pooling function has this signature.
#define NNPOOL_CMSIS_POOL(name, Params, T)                                                     \
  arm_cmsis_nn_status name(const cmsis_nn_context* context, const Params* params,              \
                           const cmsis_nn_dims* input_dims, const T* input,                    \
                           const cmsis_nn_dims* filter_dims, const cmsis_nn_dims* output_dims, \
                           T* output)
// NOLINTEND(bugprone-macro-parentheses)

// `uint16_t` holds the bits of an f16.
NNPOOL_CMSIS_PARAMS(cmsis_nn_pool_params, int32_t);
NNPOOL_CMSIS_PARAMS(cmsis_nn_pool_params_f16, uint16_t);
NNPOOL_CMSIS_PARAMS(cmsis_nn_pool_params_f32, float);

NNPOOL_CMSIS_POOL(arm_max_pool_s8, cmsis_nn_pool_params, int8_t);
NNPOOL_CMSIS_POOL(arm_max_pool_s16, cmsis_nn_pool_params, int16_t);
NNPOOL_CMSIS_POOL(arm_max_pool_f16, cmsis_nn_pool_params_f16, uint16_t);
NNPOOL_CMSIS_POOL(arm_max_pool_f32, cmsis_nn_pool_params_f32, float);
NNPOOL_CMSIS_POOL(arm_avgpool_s8, cmsis_nn_pool_params, int8_t);
NNPOOL_CMSIS_POOL(arm_avgpool_s16, cmsis_nn_pool_params, int16_t);
NNPOOL_CMSIS_POOL(arm_avg_pool_f16, cmsis_nn_pool_params_f16, uint16_t);
NNPOOL_CMSIS_POOL(arm_avg_pool_f32, cmsis_nn_pool_params_f32, float);

// CMSIS-NN defines these without declaring them.
NNPOOL_CMSIS_POOL(arm_max_pool_nhwc_f16, cmsis_nn_pool_params_f16, uint16_t);
NNPOOL_CMSIS_POOL(arm_max_pool_nhwc_f32, cmsis_nn_pool_params_f32, float);
NNPOOL_CMSIS_POOL(arm_avg_pool_nhwc_f16, cmsis_nn_pool_params_f16, uint16_t);
NNPOOL_CMSIS_POOL(arm_avg_pool_nhwc_f32, cmsis_nn_pool_params_f32, float);

int32_t arm_avgpool_s8_get_buffer_size(int output_width, int channels);
int32_t arm_avgpool_s8_get_buffer_size_dsp(int output_width, int channels);
int32_t arm_avgpool_s8_get_buffer_size_mve(int output_width, int channels);
int32_t arm_avgpool_s16_get_buffer_size(int output_width, int channels);
int32_t arm_avgpool_s16_get_buffer_size_dsp(int output_width, int channels);
int32_t arm_avgpool_s16_get_buffer_size_mve(int output_width, int channels);

#ifdef __cplusplus
}
#endif

#endif  // NNPOOL_DROPIN_CMSIS_NN_ABI_H_
