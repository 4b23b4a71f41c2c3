// TFLite Micro registrations that pool with nnpool. Pass them to the resolver's `AddMaxPool2D`,
// `AddAveragePool2D` and `AddL2Pool2D`. They keep TFLite Micro's names.
#ifndef NNPOOL_DROPIN_TFLM_H_
#define NNPOOL_DROPIN_TFLM_H_

#include "tensorflow/lite/micro/kernels/pooling.h"

namespace nnpool::tflm {

/// float32, uint8, int8 and int16.
TFLMRegistration Register_MAX_POOL_2D();
TFLMRegistration Register_AVERAGE_POOL_2D();
/// float32.
TFLMRegistration Register_L2_POOL_2D();

/// One type, so that only its kernels are linked.
TFLMRegistration Register_MAX_POOL_2D_INT8();
TFLMRegistration Register_AVERAGE_POOL_2D_INT8();
TFLMRegistration Register_MAX_POOL_2D_INT16();
TFLMRegistration Register_AVERAGE_POOL_2D_INT16();

}  // namespace nnpool::tflm

#endif  // NNPOOL_DROPIN_TFLM_H_
