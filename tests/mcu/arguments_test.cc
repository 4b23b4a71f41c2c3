// The arguments that a `Call` cannot spell. No lane has a part in them, so these run on the host.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cmsis_nn_abi.h"
#include "core/float16.h"
#include "nnpool/c_firmware.h"
#include "nnpool/firmware.h"
#include "nnpool_tflm.h"

namespace nnpool::testing {
namespace {

using ::testing::ElementsAre;

TEST(FirmwareC, RefusesTheClampOfTheOtherKindOfType) {
  const int32_t integers[] = {0, 1};
  const float floats[] = {0, 1};
  nnpool_layer layer = {};
  layer.channels = 1;
  layer.width.size = 2;
  layer.integer_clamp = integers;
  layer.float_clamp = floats;
  const int8_t bytes[] = {1, 2};
  int8_t byte = 0;
  float real = 0;
  EXPECT_EQ(nnpool_max_s8(&layer, bytes, 2, &byte, 1), static_cast<int>(Cause::clamp_not_integer));
  EXPECT_EQ(nnpool_max_f32(&layer, floats, 2, &real, 1),
            static_cast<int>(Cause::quantization_needs_integer));
}

TEST(FirmwareC, GivesTheOutputSizeOrWhyThereIsNone) {
  nnpool_layer layer = {};
  layer.width.size = 7;
  layer.width.kernel = 2;
  layer.ceil_mode = true;
  int32_t size[2] = {};
  EXPECT_EQ(nnpool_output_size(&layer, &size[0], &size[1]), NNPOOL_OK);
  EXPECT_THAT(size, ElementsAre(1, 4));
  EXPECT_EQ(nnpool_output_size(&layer, &size[0], nullptr), NNPOOL_NULL_ARGUMENT);
  layer.width.stride = -1;
  EXPECT_EQ(nnpool_output_size(&layer, &size[0], &size[1]),
            static_cast<int>(Cause::stride_not_positive));
}

TEST(FirmwareCpp, RefusesALayerThatIsNotTheFunctions) {
  const int8_t input[] = {5};
  int8_t output[] = {0};
  const auto cause_with = [&](auto change) {
    Pooling pooling;
    pooling.type = Type::s8;
    change(pooling);
    return max_pool(pooling, input, output).cause;
  };
  EXPECT_EQ(cause_with([](Pooling& p) { p.type = Type::u8; }), Cause::input_type);
  EXPECT_EQ(cause_with([](Pooling& p) { p.reduction = Reduction::min; }), Cause::unsupported);
  EXPECT_EQ(cause_with([](Pooling& p) { p.rank = 3; }), Cause::unsupported);
  EXPECT_EQ(cause_with([](Pooling& p) { p.axes[1].adaptive = true; }), Cause::unsupported);
  EXPECT_EQ(cause_with([](Pooling& p) { p.indices = IndexOrder::plane; }), Cause::unsupported);
  EXPECT_EQ(cause_with([](Pooling& p) { p.output.scale = 2; }), Cause::unsupported);
  EXPECT_THAT(output, ElementsAre(0));
  EXPECT_EQ(cause_with([](Pooling& /*p*/) {}), Cause::ok);
}

template <typename Params, typename T>
float pool_one_and_three(NNPOOL_CMSIS_POOL((*pool), Params, T)) {
  using Real = std::conditional_t<sizeof(T) == 2, Float16, float>;
  const auto stored = [](float value) { return bit_cast<T>(Real(value)); };
  const Params params = {{1, 1}, {0, 0}, {stored(0), stored(9)}};
  const cmsis_nn_dims two = {1, 1, 2, 1};
  const cmsis_nn_dims one = {1, 1, 1, 1};
  const T input[] = {stored(1), stored(3)};
  T output = {};
  EXPECT_EQ(pool(nullptr, &params, &two, input, &two, &one, &output), ARM_CMSIS_NN_SUCCESS);
  return static_cast<float>(bit_cast<Real>(output));
}

TEST(CmsisNn, HasTheNhwcAliases) {
  EXPECT_EQ(pool_one_and_three(arm_max_pool_nhwc_f16), 3);
  EXPECT_EQ(pool_one_and_three(arm_max_pool_nhwc_f32), 3);
  EXPECT_EQ(pool_one_and_three(arm_avg_pool_nhwc_f16), 2);
  EXPECT_EQ(pool_one_and_three(arm_avg_pool_nhwc_f32), 2);
}

TEST(Tflm, RefusesAnOutputThatDoesNotSuitItsInput) {
  const auto prepares_with = [](auto change) {
    TfLiteIntArray input_shape = {4, {1, 2, 2, 3}};
    TfLiteIntArray output_shape = {4, {1, 1, 1, 3}};
    TfLiteTensor input = {kTfLiteInt8, &input_shape, {}, {0.5F, 1}};
    TfLiteTensor output = {kTfLiteInt8, &output_shape, {}, input.params};
    change(output);
    TfLitePoolParams params = {kTfLitePaddingValid, 2, 2, 2, 2, kTfLiteActNone};
    const TFLMRegistration registration = tflm::Register_MAX_POOL_2D();
    TfLiteContext context;
    TfLiteNode node = {&input, &output, &params, registration.init(&context, nullptr, 0)};
    return registration.prepare(&context, &node) == kTfLiteOk;
  };
  EXPECT_TRUE(prepares_with([](TfLiteTensor& output) { output.params.scale += 1e-7F; }));
  EXPECT_FALSE(prepares_with([](TfLiteTensor& output) { output.params.scale += 1e-5F; }));
  EXPECT_FALSE(prepares_with([](TfLiteTensor& output) { output.params.zero_point = 0; }));
  EXPECT_FALSE(prepares_with([](TfLiteTensor& output) { output.type = kTfLiteUInt8; }));
  EXPECT_FALSE(prepares_with([](TfLiteTensor& output) { output.dims->size = 3; }));
  EXPECT_FALSE(prepares_with([](TfLiteTensor& output) { output.dims->data[0] = 2; }));
  EXPECT_FALSE(prepares_with([](TfLiteTensor& output) { output.dims->data[3] = 2; }));
}

}  // namespace
}  // namespace nnpool::testing
