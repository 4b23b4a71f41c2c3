// libFuzzer on the NNAPI drop-in, on the CPU: any arguments are refused with a reason and nothing
// written, or give the reference's result. Each buffer is a heap block of its exact size, so the
// address sanitizer guards it.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <optional>

#include "opencl/nnapi_call.h"
#include "support/compare.h"
#include "support/fuzzing.h"
#include "support/random.h"

namespace nnpool::testing {
namespace {

/// From `least` to `most`, or rarely anything at all.
int32_t draw(FuzzedDataProvider& data, int32_t least, int32_t most) {
  const auto byte = data.ConsumeIntegral<uint8_t>();
  return byte >= 250 ? data.ConsumeIntegral<int32_t>() : least + byte % (most - least + 1);
}

/// NNAPI's own formula, apart from the library's.
uint32_t outputs(int64_t size, int64_t before, int64_t after, int64_t filter, int64_t stride) {
  return static_cast<uint32_t>((size + before + after - filter) / std::max<int64_t>(stride, 1) + 1);
}

/// Changes one field, at times.
void spoil(FuzzedDataProvider& data, nnapi::Shape& shape) {
  switch (data.ConsumeIntegral<uint8_t>()) {
    case 1: shape.type = static_cast<nnapi::OperandType>(draw(data, 0, 7)); break;
    case 2: shape.dimensions.resize(data.ConsumeIntegralInRange(0, 6), 1); break;
    case 3: shape.dimensions[data.ConsumeIntegralInRange(0, 3)] = draw(data, 0, 9); break;
    case 4: data.ConsumeData(&shape.scale, sizeof shape.scale); break;
    case 5: shape.offset = draw(data, -1, 1); break;
    default: break;
  }
}

NnapiCall draw_call(FuzzedDataProvider& data) {
  NnapiCall call;
  call.reduction = data.PickValueInArray({Reduction::average, Reduction::max, Reduction::l2});
  call.type = call.reduction != Reduction::l2 && data.ConsumeBool() ? Type::u8 : Type::f32;
  if (call.type == Type::u8) call.input.type = nnapi::OperandType::TENSOR_QUANT8_ASYMM;
  for (const int32_t most : {2, 24, 40, 70}) call.input.dimensions.push_back(draw(data, 1, most));
  for (int32_t* pad : {&call.left, &call.right, &call.top, &call.bottom}) *pad = draw(data, 0, 4);
  for (int32_t* stride : {&call.stride_width, &call.stride_height}) *stride = draw(data, 1, 4);
  for (int32_t* filter : {&call.filter_width, &call.filter_height}) *filter = draw(data, 1, 15);
  call.activation = draw(data, 0, 3);
  call.settings.count_padding = data.ConsumeBool();
  call.input.scale = 1 / static_cast<float>(draw(data, 1, 200));
  call.input.offset = draw(data, 0, 249);

  call.output = call.input;
  std::vector<uint32_t>& sizes = call.output.dimensions;
  sizes[1] = outputs(sizes[1], call.top, call.bottom, call.filter_height, call.stride_height);
  sizes[2] = outputs(sizes[2], call.left, call.right, call.filter_width, call.stride_width);
  spoil(data, call.input);
  spoil(data, call.output);
  return call;
}

/// The layer that the call asks for, if it is a valid one.
std::optional<Pooling> meaning_of(const NnapiCall& call) {
  const bool quantized = call.type == Type::u8;
  const std::vector<uint32_t>& sizes = call.input.dimensions;
  if (static_cast<int>(call.input.type) != (quantized ? 5 : 3) ||
      call.output.type != call.input.type || sizes.size() != 4 || call.activation < 0 ||
      call.activation > 3) {
    return {};
  }
  Options options;
  options.like = Runtime::nnapi;
  options.reduction = call.reduction;
  options.activation = static_cast<Activation>(call.activation);
  options.count_padding = call.settings.count_padding;
  options.padding = Padding::sides({call.top, call.left}, {call.bottom, call.right});
  options.stride = {call.stride_height, call.stride_width};
  options.kernel = {call.filter_height, call.filter_width};
  if (quantized) {
    if (call.output.scale != call.input.scale || call.output.offset != call.input.offset) return {};
    options.scale = call.input.scale;
    options.zero_point = call.input.offset;
  }
  const Tensor tensor = {call.type, "nhwc", {sizes[0], sizes[1], sizes[2], sizes[3]}};
  Pooling pooling;
  if (!resolve(tensor, options, pooling).ok()) return {};
  const Shape shape = output_shape(tensor, pooling);
  const std::vector<uint32_t>& given = call.output.dimensions;
  if (!std::equal(shape.begin(), shape.end(), given.begin(), given.end())) return {};
  return pooling;
}

void fuzz(FuzzedDataProvider data) {
  const NnapiCall call = draw_call(data);
  const std::optional<Pooling> pooling = meaning_of(call);
  if (!pooling) {
    // One byte each: a refused call may touch neither.
    const Bytes input(1);
    Bytes output(1, kUnwritten);
    require(!call(input.data(), output.data()), "a bad call was accepted");
    require(*nnapi::lastError() != '\0' && output[0] == kUnwritten, "a refusal was not clean");
    return;
  }
  if (!is_quick(*pooling)) return;
  Random random(data.ConsumeIntegral<uint16_t>());
  const Bytes input = random_input(random, *pooling);
  Bytes output(output_bytes(*pooling), kUnwritten);
  const bool done = call(input.data(), output.data());
  require(done, nnapi::lastError());
  const std::string difference = mismatch(*pooling, input.data(), output.data());
  require(difference.empty(), difference);
}

}  // namespace
}  // namespace nnpool::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  nnpool::testing::fuzz({data, size});
  return 0;
}
