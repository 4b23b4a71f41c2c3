// The route through the TFLite Micro registrations: Init, Prepare and Eval of one node.
#include "mcu/call.h"

#include "nnpool_tflm.h"

namespace nnpool::testing {
namespace {

/// Takes the registrations for one type, or for all, in turn.
TFLMRegistration registration_for(const Call& call) {
  const bool max = call.reduction == Reduction::max;
  if (call.reduction == Reduction::l2) return tflm::Register_L2_POOL_2D();
  if (call.at_back != 0 && call.type == Type::s8) {
    return max ? tflm::Register_MAX_POOL_2D_INT8() : tflm::Register_AVERAGE_POOL_2D_INT8();
  }
  if (call.at_back != 0 && call.type == Type::s16) {
    return max ? tflm::Register_MAX_POOL_2D_INT16() : tflm::Register_AVERAGE_POOL_2D_INT16();
  }
  return max ? tflm::Register_MAX_POOL_2D() : tflm::Register_AVERAGE_POOL_2D();
}

TfLiteType tflite_type(Type type) {
  switch (type) {
    case Type::f32: return kTfLiteFloat32;
    case Type::u8: return kTfLiteUInt8;
    case Type::s8: return kTfLiteInt8;
    case Type::s16: return kTfLiteInt16;
    default: return kTfLiteFloat16;
  }
}

}  // namespace

/// Gives 1 if Prepare refuses, 2 if Eval does, and 3 if a temporary tensor is never handed back.
int perform_tflm(const Call& call, void* input, void* output) {
  const CallAxis& y = call.rows;
  const CallAxis& x = call.columns;
  TfLiteIntArray in_shape = {4, {call.batch, y.size, x.size, call.channels}};
  TfLiteIntArray out_shape = {4, {call.batch, y.output_size, x.output_size, call.channels}};
  TfLiteTensor in = {tflite_type(call.type),
                     &in_shape,
                     {input},
                     {call.quantization.scale, call.quantization.zero_point}};
  TfLiteTensor out = {in.type, &out_shape, {output}, in.params};
  TfLitePoolParams params = {
      call.padding == Padding::same ? kTfLitePaddingSame : kTfLitePaddingValid,
      x.stride,
      y.stride,
      x.window,
      y.window,
      static_cast<TfLiteFusedActivation>(call.activation)};
  const TFLMRegistration registration = registration_for(call);
  TfLiteContext context;
  TfLiteNode node = {&in, &out, call.mishap == Mishap::null_arguments ? nullptr : &params,
                     registration.init(&context, nullptr, 0)};
  const TfLiteStatus prepared = registration.prepare(&context, &node);
  if (context.micro.tensors_held != 0) return 3;
  if (prepared != kTfLiteOk) return 1;
  return registration.invoke(&context, &node) == kTfLiteOk ? 0 : 2;
}

}  // namespace nnpool::testing
