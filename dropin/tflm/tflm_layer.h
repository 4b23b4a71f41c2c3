// A TFLite pooling node in plain numbers: what tflm_registrations.cc, which needs TFLite Micro's
// headers, hands to tflm_layer.cc, which needs nnpool's internal ones.
#ifndef NNPOOL_DROPIN_TFLM_LAYER_H_
#define NNPOOL_DROPIN_TFLM_LAYER_H_

#include "nnpool/options.h"

namespace nnpool::tflm {

/// Heights come first.
struct Node {
  /// Batch, height, width and channels.
  const int* input_shape;
  int kernel[2];
  int stride[2];
};

/// The rest of a node, which only Prepare reads.
struct Attributes {
  Reduction reduction;
  Type type;
  bool same;
  Activation activation;
  Quantization quantization;
  const int* output_shape;
};

/// What Prepare keeps in the arena for Eval. It is smaller than what the stock kernels keep.
struct Prepared {
  int32_t pad[2];
  int32_t output_size[2];
  union {
    Range<int32_t> integer_clamp;
    Range<float> float_clamp;
  };
};

/// Resolves and checks a node. The padding rule gives the pads and, for L2 alone, the output's
/// size: as in the stock kernels, the others take that from `output_shape`.
Status prepare(const Node& node, const Attributes& attributes, Prepared& prepared) noexcept;

/// Runs a prepared node, unless its buffers are null, misaligned or overlap. It is defined for
/// max and average of f32, u8, s8 and s16, and L2 of f32.
template <Reduction kReduction, typename T>
bool eval(const Node& node, const Prepared& prepared, const T* input, T* output) noexcept;

}  // namespace nnpool::tflm

#endif  // NNPOOL_DROPIN_TFLM_LAYER_H_
