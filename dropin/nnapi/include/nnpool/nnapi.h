// The five pooling kernels of Android's Neural Networks API, with its names and argument order, on
// the CPU or on OpenCL. Tensors are NHWC in host memory.
#ifndef NNPOOL_NNAPI_H_
#define NNPOOL_NNAPI_H_

#include <cstdint>
#include <vector>

#include "nnpool/export.h"

namespace nnpool::nnapi {

/// With NNAPI's codes.
enum class OperandType : int32_t { TENSOR_FLOAT32 = 3, TENSOR_QUANT8_ASYMM = 5 };

/// The values of `activation`.
enum FuseCode : int32_t { FUSED_NONE, FUSED_RELU, FUSED_RELU1, FUSED_RELU6 };

struct Shape {
  OperandType type = OperandType::TENSOR_FLOAT32;
  /// Batch, height, width and channels.
  std::vector<uint32_t> dimensions;
  /// A stored `q` stands for `(q - offset) * scale`. Float tensors ignore both.
  float scale = 0;
  int32_t offset = 0;
};

enum class Backend : uint8_t {
  cpu,
  opencl,  ///< The device that `NNPOOL_OPENCL_DEVICE` names, else the first GPU, else any.
};

/// Aligned so that one instruction loads or stores it.
struct alignas(2) Settings {
  Backend backend = Backend::cpu;
  /// Whether padding counts in an average's or an L2's divisor. On Android it does not; in
  /// Samsung's nnfw it did.
  bool count_padding = false;
};

/// The settings of calls that give none, in every thread.
NNPOOL_API void setDefaultSettings(Settings settings);
NNPOOL_API Settings defaultSettings();

/// Why this thread's last call returned false, or "" if it returned true. The text lasts until the
/// thread's next call.
NNPOOL_API const char* lastError();

// NOLINTBEGIN(bugprone-macro-parentheses): `Element` is a type.
#define NNPOOL_NNAPI_PARAMETERS(Element)                                                          \
  const Element *inputData, const Shape &inputShape, int32_t padding_left, int32_t padding_right, \
      int32_t padding_top, int32_t padding_bottom, int32_t stride_width, int32_t stride_height,   \
      int32_t filter_width, int32_t filter_height, int32_t activation, Element *outputData,       \
      const Shape &outputShape
// NOLINTEND(bugprone-macro-parentheses)

// Each returns false if an argument is bad or the device fails, and throws nothing. A bad argument
// leaves the output untouched. `outputShape` must be the layer's, with the input's scale and
// offset.
NNPOOL_API bool averagePoolFloat32(NNPOOL_NNAPI_PARAMETERS(float),
                                   Settings settings = defaultSettings());
NNPOOL_API bool maxPoolFloat32(NNPOOL_NNAPI_PARAMETERS(float),
                               Settings settings = defaultSettings());
NNPOOL_API bool l2PoolFloat32(NNPOOL_NNAPI_PARAMETERS(float),
                              Settings settings = defaultSettings());
NNPOOL_API bool averagePoolQuant8(NNPOOL_NNAPI_PARAMETERS(uint8_t),
                                  Settings settings = defaultSettings());
NNPOOL_API bool maxPoolQuant8(NNPOOL_NNAPI_PARAMETERS(uint8_t),
                              Settings settings = defaultSettings());

}  // namespace nnpool::nnapi

#endif  // NNPOOL_NNAPI_H_
