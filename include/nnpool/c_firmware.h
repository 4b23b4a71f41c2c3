// The C99 API for firmware: one function for each reduction and type, each of which links only its
// own kernels. It takes its enumerations from c_api.h, whose functions are for hosts alone.
//
// A call checks the layer and the buffers, and writes nothing unless it returns `NNPOOL_OK`. It
// uses no heap, no scratch and no static state, and never writes to the input.
#ifndef NNPOOL_C_FIRMWARE_H_
#define NNPOOL_C_FIRMWARE_H_

#include "nnpool/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/// One spatial axis. Zero means "not given" in every field.
typedef struct nnpool_axis {
  int32_t size;
  int32_t kernel;  ///< Defaults to the size: global pooling.
  int32_t stride;  ///< Defaults to the kernel.
  int32_t pad_before;
  int32_t pad_after;
} nnpool_axis;

/// A layer. Zero means "not given" in every field, so a `static const` one can live in flash.
typedef struct nnpool_layer {
  int32_t batch;  ///< Defaults to 1.
  int32_t channels;
  nnpool_axis height;  ///< Leave it out for a 1-D layer.
  nnpool_axis width;
  bool channels_first;
  /// An `nnpool_padding`. Unless it is `NNPOOL_PADDING_GIVEN`, the axes' pads must be zero.
  int padding;
  bool ceil_mode;
  /// Whether padding counts in a divisor, as cells of `zero_point`.
  bool count_padding;
  int32_t zero_point;
  /// Bounds on the output, in stored values. The one that is not of the function's type must be
  /// null.
  const int32_t* integer_clamp;  ///< Null, or the low and the high bound.
  const float* float_clamp;      ///< Likewise.
} nnpool_layer;

/// Gives the height and width of a layer's output. The functions below check the rest of the layer.
nnpool_status nnpool_output_size(const nnpool_layer* layer, int32_t* height, int32_t* width);

// The two counts are the buffers' lengths, in elements. `uint16_t` holds the bits of an f16.
#define NNPOOL_DECLARE_(name, Input, Output)                                             \
  nnpool_status name(const nnpool_layer* layer, const Input input[], size_t input_count, \
                     Output output[], size_t output_count)

NNPOOL_DECLARE_(nnpool_max_s8, int8_t, int8_t);
NNPOOL_DECLARE_(nnpool_max_u8, uint8_t, uint8_t);
NNPOOL_DECLARE_(nnpool_max_s16, int16_t, int16_t);
NNPOOL_DECLARE_(nnpool_max_f16, uint16_t, uint16_t);
NNPOOL_DECLARE_(nnpool_max_f32, float, float);

NNPOOL_DECLARE_(nnpool_average_s8, int8_t, int8_t);
NNPOOL_DECLARE_(nnpool_average_u8, uint8_t, uint8_t);
NNPOOL_DECLARE_(nnpool_average_s16, int16_t, int16_t);
NNPOOL_DECLARE_(nnpool_average_f16, uint16_t, uint16_t);
NNPOOL_DECLARE_(nnpool_average_f32, float, float);

NNPOOL_DECLARE_(nnpool_sum_s8, int8_t, int32_t);
NNPOOL_DECLARE_(nnpool_sum_u8, uint8_t, int32_t);
NNPOOL_DECLARE_(nnpool_sum_s16, int16_t, int32_t);
NNPOOL_DECLARE_(nnpool_sum_f16, uint16_t, uint16_t);
NNPOOL_DECLARE_(nnpool_sum_f32, float, float);

NNPOOL_DECLARE_(nnpool_l2_f16, uint16_t, uint16_t);
NNPOOL_DECLARE_(nnpool_l2_f32, float, float);

#undef NNPOOL_DECLARE_

#ifdef __cplusplus
}
#endif

#endif  // NNPOOL_C_FIRMWARE_H_
