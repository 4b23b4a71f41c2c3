// Today's CMSIS-NN pooling functions. They are all in one object file, so that a link takes either
// all of them or none.
#include "mcu/lanes/target.h"

#include "cmsis_nn_abi.h"
#include "conventions/cmsis.h"
#include "conventions/firmware.h"
#include "mcu/mcu.h"
#include "nnpool_cmsis_nn.h"

namespace nnpool {
namespace {

NNPOOL_INLINE float real(float bound) { return bound; }
NNPOOL_INLINE float real(uint16_t bits) { return static_cast<float>(bit_cast<Float16>(bits)); }

/// Callers leave the context and the output's batch size uninitialised, so neither is read.
template <typename T, Reduction kReduction, typename Params>
NNPOOL_INLINE arm_cmsis_nn_status pool(const Params* params, const cmsis_nn_dims* in,
                                       const void* input, const cmsis_nn_dims* filter,
                                       const cmsis_nn_dims* out, void* output) {
  if (params == nullptr || in == nullptr || filter == nullptr || out == nullptr) {
    return ARM_CMSIS_NN_ARG_ERROR;
  }
  Pooling pooling = kLayerLike<kCmsis, mcu::kTypeOf<T>, kReduction>;
  pooling.batch = in->n;
  pooling.channels = in->c;
  pooling.axes[0] = mcu::given_axis(in->h, out->h, filter->h, params->stride.h, params->padding.h);
  pooling.axes[1] = mcu::given_axis(in->w, out->w, filter->w, params->stride.w, params->padding.w);
  if constexpr (is_float(mcu::kTypeOf<T>)) {
    pooling.float_clamp = {real(params->activation.min), real(params->activation.max)};
    limit_to_finite(kCmsis, pooling);
  } else {
    pooling.integer_clamp = {params->activation.min, params->activation.max};
  }
  const bool ok = mcu::pool<T, kReduction>(pooling, input, output);
  return ok ? ARM_CMSIS_NN_SUCCESS : ARM_CMSIS_NN_ARG_ERROR;
}

}  // namespace

#define NNPOOL_DEFINE(name, Params, Element, T, reduction)                                    \
  NNPOOL_FLAT NNPOOL_CMSIS_POOL(name, Params, Element) {                                      \
    static_cast<void>(context);                                                               \
    return pool<T, Reduction::reduction>(params, input_dims, input, filter_dims, output_dims, \
                                         output);                                             \
  }

#define NNPOOL_ALIAS(alias, name, Params, Element)                                     \
  NNPOOL_CMSIS_POOL(alias, Params, Element) {                                          \
    return name(context, params, input_dims, input, filter_dims, output_dims, output); \
  }

extern "C" {

NNPOOL_DEFINE(arm_max_pool_s8, cmsis_nn_pool_params, int8_t, int8_t, max)
NNPOOL_DEFINE(arm_max_pool_s16, cmsis_nn_pool_params, int16_t, int16_t, max)
NNPOOL_DEFINE(arm_max_pool_f16, cmsis_nn_pool_params_f16, uint16_t, Float16, max)
NNPOOL_DEFINE(arm_max_pool_f32, cmsis_nn_pool_params_f32, float, float, max)
NNPOOL_DEFINE(arm_avgpool_s8, cmsis_nn_pool_params, int8_t, int8_t, average)
NNPOOL_DEFINE(arm_avgpool_s16, cmsis_nn_pool_params, int16_t, int16_t, average)
NNPOOL_DEFINE(arm_avg_pool_f16, cmsis_nn_pool_params_f16, uint16_t, Float16, average)
NNPOOL_DEFINE(arm_avg_pool_f32, cmsis_nn_pool_params_f32, float, float, average)

NNPOOL_ALIAS(arm_max_pool_nhwc_f16, arm_max_pool_f16, cmsis_nn_pool_params_f16, uint16_t)
NNPOOL_ALIAS(arm_max_pool_nhwc_f32, arm_max_pool_f32, cmsis_nn_pool_params_f32, float)
NNPOOL_ALIAS(arm_avg_pool_nhwc_f16, arm_avg_pool_f16, cmsis_nn_pool_params_f16, uint16_t)
NNPOOL_ALIAS(arm_avg_pool_nhwc_f32, arm_avg_pool_f32, cmsis_nn_pool_params_f32, float)

int32_t arm_avgpool_s8_get_buffer_size(int /*output_width*/, int /*channels*/) { return 0; }
int32_t arm_avgpool_s8_get_buffer_size_dsp(int /*output_width*/, int /*channels*/) { return 0; }
int32_t arm_avgpool_s8_get_buffer_size_mve(int /*output_width*/, int /*channels*/) { return 0; }
int32_t arm_avgpool_s16_get_buffer_size(int /*output_width*/, int /*channels*/) { return 0; }
int32_t arm_avgpool_s16_get_buffer_size_dsp(int /*output_width*/, int /*channels*/) { return 0; }
int32_t arm_avgpool_s16_get_buffer_size_mve(int /*output_width*/, int /*channels*/) { return 0; }

const char* nnpool_cmsis_nn_lanes() { return NNPOOL_LANES_NAME; }

}  // extern "C"
}  // namespace nnpool
