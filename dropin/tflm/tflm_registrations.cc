// TFLite Micro's side of the drop-in. Compile it with TFLite Micro's include paths and defines.
// A bad node is refused in Prepare, so `AllocateTensors` fails and no inference starts.
#include "nnpool_tflm.h"
#include "tflm_layer.h"

namespace nnpool::tflm {
namespace {

// clang-format off
template <typename T> constexpr TfLiteType kTfLiteTypeOf = kTfLiteFloat32;
template <> constexpr TfLiteType kTfLiteTypeOf<uint8_t> = kTfLiteUInt8;
template <> constexpr TfLiteType kTfLiteTypeOf<int8_t> = kTfLiteInt8;
template <> constexpr TfLiteType kTfLiteTypeOf<int16_t> = kTfLiteInt16;
// clang-format on

Type type_of(TfLiteType type) {
  switch (type) {
    case kTfLiteUInt8: return Type::u8;
    case kTfLiteInt8: return Type::s8;
    case kTfLiteInt16: return Type::s16;
    default: return Type::f32;
  }
}

/// Pooling in TFLite applies only the activations that are a clamp. Their codes are nnpool's.
Activation activation_of(TfLiteFusedActivation code) {
  static_assert(static_cast<int>(Activation::relu6) == kTfLiteActRelu6);
  return code <= kTfLiteActRelu6 ? static_cast<Activation>(code) : Activation::none;
}

/// The texts of `Status` would cost 4 KiB of flash, so the log gives a number to look up.
TfLiteStatus report(Status status) {
  if (status.ok()) return kTfLiteOk;
  MicroPrintf("nnpool refuses a pooling node: see nnpool_status_message(%d)",
              static_cast<int>(status.cause));
  return kTfLiteError;
}

Node node_of(const TfLiteNode& node, const TfLiteIntArray& input_shape) {
  const auto& params = *static_cast<const TfLitePoolParams*>(node.builtin_data);
  return {input_shape.data,
          {params.filter_height, params.filter_width},
          {params.stride_height, params.stride_width}};
}

void* init(TfLiteContext* context, const char* /*buffer*/, size_t /*length*/) {
  return context->AllocatePersistentBuffer(context, sizeof(Prepared));
}

TfLiteStatus prepare_tensors(TfLiteContext* context, TfLiteNode* node, Reduction reduction,
                             const TfLiteTensor& input, TfLiteTensor& output) {
  const auto& params = *static_cast<const TfLitePoolParams*>(node->builtin_data);
  auto& prepared = *static_cast<Prepared*>(node->user_data);
  TF_LITE_ENSURE(context, input.type == output.type);
  TF_LITE_ENSURE(context, input.dims->size == 4 && output.dims->size == 4);
  TF_LITE_ENSURE(context,
                 params.padding == kTfLitePaddingSame || params.padding == kTfLitePaddingValid);
  if (input.type != kTfLiteFloat32) {
    const float scale_difference = input.params.scale - output.params.scale;
    TF_LITE_ENSURE(context, scale_difference <= 1e-6F && scale_difference >= -1e-6F);
    TF_LITE_ENSURE(context, input.params.zero_point == output.params.zero_point);
  }
  Attributes attributes;
  attributes.reduction = reduction;
  attributes.type = type_of(input.type);
  attributes.same = params.padding == kTfLitePaddingSame;
  attributes.activation = activation_of(params.activation);
  attributes.quantization = {output.params.scale, output.params.zero_point};
  attributes.output_shape = output.dims->data;
  TF_LITE_ENSURE_STATUS(report(prepare(node_of(*node, *input.dims), attributes, prepared)));

  const int shape[4] = {input.dims->data[0], static_cast<int>(prepared.output_size[0]),
                        static_cast<int>(prepared.output_size[1]), input.dims->data[3]};
  if (reduction == Reduction::l2) {
    TF_LITE_ENSURE_STATUS(tflite::micro::CreateWritableTensorDimsWithCopy(
        context, &output, tflite::micro::GetEvalOutput(context, node, 0)));
    for (int i = 0; i < 4; ++i) output.dims->data[i] = shape[i];
  }
  for (int i = 0; i < 4; ++i) TF_LITE_ENSURE(context, output.dims->data[i] == shape[i]);
  return kTfLiteOk;
}

/// `types` has a bit for each `TfLiteType` that the registration takes.
TfLiteStatus prepare_node(TfLiteContext* context, TfLiteNode* node, Reduction reduction,
                          uint32_t types) {
  TF_LITE_ENSURE(context, node->builtin_data != nullptr && node->user_data != nullptr);
  tflite::MicroContext* micro = tflite::GetMicroContext(context);
  TfLiteTensor* input = micro->AllocateTempInputTensor(node, 0);
  TfLiteTensor* output = micro->AllocateTempOutputTensor(node, 0);
  TF_LITE_ENSURE(context, input != nullptr && output != nullptr);
  const auto type = static_cast<uint32_t>(input->type);
  const bool known = type < 32 && (types >> type & 1) != 0;
  const TfLiteStatus status = known ? prepare_tensors(context, node, reduction, *input, *output)
                                    : report(Cause::unsupported);
  micro->DeallocateTempTfLiteTensor(input);
  micro->DeallocateTempTfLiteTensor(output);
  return status;
}

template <Reduction kReduction, typename... Types>
TFLMRegistration registration() {
  const auto prepare_any = [](TfLiteContext* context, TfLiteNode* node) {
    return prepare_node(context, node, kReduction, ((1U << kTfLiteTypeOf<Types>) | ...));
  };
  const auto eval_any = [](TfLiteContext* context, TfLiteNode* node) {
    const TfLiteEvalTensor* input = tflite::micro::GetEvalInput(context, node, 0);
    TfLiteEvalTensor* output = tflite::micro::GetEvalOutput(context, node, 0);
    bool ran = false;
    const auto eval_as = [&](auto* to) {
      ran = eval<kReduction>(node_of(*node, *input->dims),
                             *static_cast<const Prepared*>(node->user_data),
                             static_cast<decltype(to)>(input->data.data), to);
    };
    ((input->type == kTfLiteTypeOf<Types> ? eval_as(static_cast<Types*>(output->data.data))
                                          : void()),
     ...);
    TF_LITE_ENSURE(context, ran);
    return kTfLiteOk;
  };
  return tflite::micro::RegisterOp(init, prepare_any, eval_any);
}

}  // namespace

TFLMRegistration Register_MAX_POOL_2D() {
  return registration<Reduction::max, float, uint8_t, int8_t, int16_t>();
}
TFLMRegistration Register_AVERAGE_POOL_2D() {
  return registration<Reduction::average, float, uint8_t, int8_t, int16_t>();
}
TFLMRegistration Register_L2_POOL_2D() { return registration<Reduction::l2, float>(); }

TFLMRegistration Register_MAX_POOL_2D_INT8() { return registration<Reduction::max, int8_t>(); }
TFLMRegistration Register_AVERAGE_POOL_2D_INT8() {
  return registration<Reduction::average, int8_t>();
}
TFLMRegistration Register_MAX_POOL_2D_INT16() { return registration<Reduction::max, int16_t>(); }
TFLMRegistration Register_AVERAGE_POOL_2D_INT16() {
  return registration<Reduction::average, int16_t>();
}

}  // namespace nnpool::tflm
