// The part of TFLite Micro's interface that the registrations use, so that they can be tested
// without TFLite Micro. A node here holds its own two tensors.
#ifndef NNPOOL_TESTS_MCU_STANDINS_TFLM_H_
#define NNPOOL_TESTS_MCU_STANDINS_TFLM_H_

#include <stddef.h>
#include <stdint.h>

enum TfLiteStatus { kTfLiteOk, kTfLiteError };
enum TfLiteType {
  kTfLiteFloat32 = 1,
  kTfLiteUInt8 = 3,
  kTfLiteInt16 = 7,
  kTfLiteInt8 = 9,
  kTfLiteFloat16 = 10
};
enum TfLitePadding { kTfLitePaddingUnknown, kTfLitePaddingSame, kTfLitePaddingValid };
enum TfLiteFusedActivation { kTfLiteActNone, kTfLiteActRelu6 = 3, kTfLiteActSigmoid = 6 };

struct TfLitePoolParams {
  TfLitePadding padding;
  int stride_width, stride_height, filter_width, filter_height;
  TfLiteFusedActivation activation;
};

struct TfLiteIntArray {
  int size;
  int data[4];
};

struct TfLiteTensor {
  TfLiteType type;
  TfLiteIntArray* dims;
  struct {
    void* data;
  } data;
  struct {
    float scale;
    int32_t zero_point;
  } params;
};
using TfLiteEvalTensor = TfLiteTensor;

struct TfLiteNode {
  TfLiteTensor* input;
  TfLiteTensor* output;
  void* builtin_data;
  void* user_data;
};

namespace tflite {
struct MicroContext {
  int tensors_held = 0;
  TfLiteTensor* AllocateTempInputTensor(TfLiteNode* node, int /*index*/) {
    return ++tensors_held, node->input;
  }
  TfLiteTensor* AllocateTempOutputTensor(TfLiteNode* node, int /*index*/) {
    return ++tensors_held, node->output;
  }
  void DeallocateTempTfLiteTensor(TfLiteTensor* /*tensor*/) { --tensors_held; }
};
}  // namespace tflite

struct TfLiteContext {
  tflite::MicroContext micro;
  /// As much as the stock kernels take.
  uint32_t arena[8];
  static void* AllocatePersistentBuffer(TfLiteContext* context, size_t bytes) {
    return bytes <= sizeof context->arena ? context->arena : nullptr;
  }
};

struct TFLMRegistration {
  void* (*init)(TfLiteContext*, const char*, size_t);
  TfLiteStatus (*prepare)(TfLiteContext*, TfLiteNode*);
  TfLiteStatus (*invoke)(TfLiteContext*, TfLiteNode*);
};

inline void MicroPrintf(const char* /*format*/, ...) {}

#define TF_LITE_ENSURE(context, condition) \
  do {                                     \
    static_cast<void>(context);            \
    if (!(condition)) return kTfLiteError; \
  } while (false)
#define TF_LITE_ENSURE_STATUS(call) TF_LITE_ENSURE(0, (call) == kTfLiteOk)

namespace tflite {
inline MicroContext* GetMicroContext(TfLiteContext* context) { return &context->micro; }

namespace micro {
inline TfLiteTensor* GetEvalInput(TfLiteContext*, TfLiteNode* node, int) { return node->input; }
inline TfLiteTensor* GetEvalOutput(TfLiteContext*, TfLiteNode* node, int) { return node->output; }
inline TfLiteStatus CreateWritableTensorDimsWithCopy(TfLiteContext*, TfLiteTensor*, TfLiteTensor*) {
  return kTfLiteOk;
}
inline TFLMRegistration RegisterOp(decltype(TFLMRegistration::init) init,
                                   decltype(TFLMRegistration::prepare) prepare,
                                   decltype(TFLMRegistration::invoke) invoke) {
  return {init, prepare, invoke};
}
}  // namespace micro
}  // namespace tflite

#endif  // NNPOOL_TESTS_MCU_STANDINS_TFLM_H_
