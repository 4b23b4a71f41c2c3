// What nnom_adapter.c, which is C because nnom.h is, hands to nnom_layer.cc.
#ifndef NNPOOL_DROPIN_NNOM_LAYER_H_
#define NNPOOL_DROPIN_NNOM_LAYER_H_

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  uint16_t size;
  uint16_t output_size;
  uint16_t kernel;
  uint16_t stride;
} nnpool_nnom_axis;

typedef struct {
  nnpool_nnom_axis height;
  nnpool_nnom_axis width;
  uint16_t channels;
  int16_t output_shift;
  bool same;
  bool channels_first;
  const void* input;
  void* output;
} nnpool_nnom_layer;

/// Each tells whether it ran the layer. If not, it wrote nothing.
bool nnpool_nnom_max_q7(const nnpool_nnom_layer* layer);
bool nnpool_nnom_max_q15(const nnpool_nnom_layer* layer);
bool nnpool_nnom_average_q7(const nnpool_nnom_layer* layer);
bool nnpool_nnom_average_q15(const nnpool_nnom_layer* layer);

#ifdef __cplusplus
}
#endif

#endif  // NNPOOL_DROPIN_NNOM_LAYER_H_
