// The NNAPI drop-in, on the CPU and on OpenCL.
#include <gmock/gmock.h>

#include <cmath>
#include <thread>

#include "opencl/driver.h"
#include "opencl/nnapi_call.h"
#include "support/vectors.h"

namespace nnpool::testing {
namespace {

using nnapi::OperandType;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Values = std::vector<double>;

class Nnapi : public ::testing::TestWithParam<nnapi::Backend> {
 protected:
  /// A call from one image of one channel to another. A stored u8 is 100 + 2 * its value.
  static NnapiCall call_for(Reduction reduction, Type type, uint32_t height, uint32_t width,
                            uint32_t output_height, uint32_t output_width) {
    const auto operand =
        type == Type::u8 ? OperandType::TENSOR_QUANT8_ASYMM : OperandType::TENSOR_FLOAT32;
    NnapiCall call;
    call.reduction = reduction;
    call.type = type;
    call.input = {operand, {1, height, width, 1}, 0.5F, 100};
    call.output = {operand, {1, output_height, output_width, 1}, 0.5F, 100};
    call.settings.backend = GetParam();
    return call;
  }

  static Values result(const NnapiCall& call, const Values& input) {
    Bytes output(call.output.dimensions[1] * call.output.dimensions[2] * size_of(call.type));
    const int launches = driver().launches;
    EXPECT_TRUE(call(encode(call.type, input).data(), output.data()));
    EXPECT_STREQ(nnapi::lastError(), "");
    EXPECT_EQ(driver().launches > launches, GetParam() == nnapi::Backend::opencl);
    return decode(call.type, output);
  }
};

INSTANTIATE_TEST_SUITE_P(Backends, Nnapi,
                         ::testing::Values(nnapi::Backend::cpu, nnapi::Backend::opencl),
                         [](const auto& test) { return test.index == 0 ? "cpu" : "opencl"; });

TEST_P(Nnapi, ThreeByThreeOfOneToNine) {
  const auto of = [](Reduction reduction, Type type) {
    NnapiCall call = call_for(reduction, type, 3, 3, 1, 1);
    call.filter_width = call.filter_height = 3;
    return result(call, {1, 2, 3, 4, 5, 6, 7, 8, 9})[0];
  };
  EXPECT_EQ(of(Reduction::average, Type::f32), 5);
  EXPECT_EQ(of(Reduction::average, Type::u8), 5);
  EXPECT_EQ(of(Reduction::max, Type::f32), 9);
  EXPECT_EQ(of(Reduction::max, Type::u8), 9);
  EXPECT_NEAR(of(Reduction::l2, Type::f32), std::sqrt(285.0 / 9), 1e-5);
}

TEST_P(Nnapi, EachArgumentHasItsPlace) {
  NnapiCall call = call_for(Reduction::max, Type::f32, 2, 4, 3, 2);
  call.left = 1;
  call.bottom = 1;
  call.stride_width = 2;
  call.filter_width = 3;
  call.filter_height = 1;
  call.activation = nnapi::FUSED_RELU;
  EXPECT_THAT(result(call, {1, 2, 3, 4, 5, 6, 7, 8}), ElementsAre(2, 4, 6, 8, 0, 0));
}

TEST_P(Nnapi, PaddingCountsOnlyOnRequest) {
  NnapiCall call = call_for(Reduction::average, Type::f32, 2, 2, 2, 2);
  call.left = call.right = call.top = call.bottom = 1;
  call.filter_width = call.filter_height = 3;
  EXPECT_EQ(result(call, Values(4, 9)), Values(4, 9));
  call.settings.count_padding = true;
  EXPECT_EQ(result(call, Values(4, 9)), Values(4, 4));
}

TEST_P(Nnapi, AllFourActivations) {
  const Values real[] = {{-8, -0.5, 2, 8}, {0, 0, 2, 8}, {-1, -0.5, 1, 1}, {0, 0, 2, 6}};
  const Values stored[] = {
      {84, 99, 104, 116}, {100, 100, 104, 116}, {98, 99, 102, 102}, {100, 100, 104, 112}};
  for (const Reduction reduction : {Reduction::average, Reduction::max}) {
    for (const Type type : {Type::f32, Type::u8}) {
      const Values* const expected = type == Type::u8 ? stored : real;
      NnapiCall call = call_for(reduction, type, 1, 4, 1, 4);
      for (call.activation = 0; call.activation < 4; ++call.activation) {
        EXPECT_EQ(result(call, expected[0]), expected[call.activation]);
      }
    }
  }
  NnapiCall call = call_for(Reduction::l2, Type::f32, 1, 4, 1, 4);
  call.activation = nnapi::FUSED_RELU6;
  EXPECT_THAT(result(call, real[0]), ElementsAre(6, 0.5, 2, 6));
}

TEST_P(Nnapi, GivesWhatTfliteRecorded) {
  int compared = 0;
  for (const RecordedVector& vector : recorded_vectors()) {
    const Pooling& layer = vector.pooling;
    if (vector.options.like != Runtime::tflite ||
        (layer.type != Type::f32 && layer.type != Type::u8))
      continue;
    const Axis& rows = layer.axes[0];
    const Axis& columns = layer.axes[1];
    NnapiCall call = call_for(layer.reduction, layer.type, rows.size, columns.size,
                              rows.output_size, columns.output_size);
    for (nnapi::Shape* shape : {&call.input, &call.output}) {
      shape->dimensions.front() = layer.batch;
      shape->dimensions.back() = layer.channels;
      shape->scale = layer.input.scale;
      shape->offset = layer.input.zero_point;
    }
    std::tie(call.top, call.bottom, call.stride_height, call.filter_height) =
        std::tie(rows.pad_before, rows.pad_after, rows.stride, rows.window);
    std::tie(call.left, call.right, call.stride_width, call.filter_width) =
        std::tie(columns.pad_before, columns.pad_after, columns.stride, columns.window);
    call.activation = static_cast<int32_t>(vector.options.activation);
    Bytes output(output_bytes(layer));
    ASSERT_TRUE(call(vector.input.data(), output.data())) << nnapi::lastError();
    EXPECT_EQ(vector.mismatch(output.data()), "") << vector.id;
    ++compared;
  }
  EXPECT_GT(compared, 50);
}

TEST_P(Nnapi, ABadArgumentIsNamedAndNothingIsWritten) {
  using Spoil = void (*)(NnapiCall&);
  const std::pair<Spoil, const char*> faults[] = {
      {[](NnapiCall& call) { call.activation = 4; }, "activation must be"},
      {[](NnapiCall& call) { call.activation = 256; }, "activation must be"},
      {[](NnapiCall& call) { call.stride_width = 0; }, "stride must be positive"},
      {[](NnapiCall& call) { call.filter_height = -1; }, "kernel must be positive"},
      {[](NnapiCall& call) { call.filter_width = 3; }, "kernel is larger"},
      {[](NnapiCall& call) { call.top = -1; }, "padding must not be negative"},
      {[](NnapiCall& call) { call.left = 1; }, "no input cell"},
      {[](NnapiCall& call) { call.input.dimensions.pop_back(); }, "inputShape must have four"},
      {[](NnapiCall& call) { call.input.dimensions[0] = 0; }, "batch size"},
      {[](NnapiCall& call) { call.input.scale = 0; }, "scale must be positive"},
      {[](NnapiCall& call) { call.input.offset = 256; }, "zero_point"},
      {[](NnapiCall& call) { call.output.type = {}; }, "outputShape must have type TENSOR_QUANT8"},
      {[](NnapiCall& call) { call.output.dimensions[2] = 1; }, "dimensions 1 x 2 x 2 x 1"},
      {[](NnapiCall& call) { call.output.offset = 0; }, "the scale and offset of inputShape"},
      {[](NnapiCall& call) { call.settings.backend = nnapi::Backend{2}; }, "backend must be"}};
  const NnapiCall good = call_for(Reduction::average, Type::u8, 2, 2, 2, 2);
  const Bytes input(4, std::byte{1});
  Bytes output(4);
  for (const auto& [spoil, cause] : faults) {
    NnapiCall call = good;
    spoil(call);
    EXPECT_FALSE(call(input.data(), output.data())) << cause;
    EXPECT_THAT(nnapi::lastError(), HasSubstr(cause));
  }
  EXPECT_FALSE(good(output.data(), output.data()));
  EXPECT_THAT(nnapi::lastError(), HasSubstr("overlaps"));
  EXPECT_FALSE(good(nullptr, output.data()));
  EXPECT_STREQ(nnapi::lastError(), "input is null");
  EXPECT_EQ(output, Bytes(4));
  std::thread([] { EXPECT_STREQ(nnapi::lastError(), ""); }).join();
}

TEST(NnapiSettings, TheDefaultsChooseTheDeviceAndItsFailureReturnsFalse) {
  const nnapi::Shape shape = {OperandType::TENSOR_FLOAT32, {1, 1, 1, 1}};
  const float input = 1;
  float output = 0;
  const auto pool = [&] {
    return nnapi::maxPoolFloat32(&input, shape, 0, 0, 0, 0, 1, 1, 1, 1, 0, &output, shape);
  };
  opencl::Context::open();
  driver().calls_until_failure = 0;
  EXPECT_TRUE(pool());
  nnapi::setDefaultSettings({nnapi::Backend::opencl});
  EXPECT_FALSE(pool());
  EXPECT_THAT(nnapi::lastError(), HasSubstr("CL_OUT_OF_RESOURCES"));
  nnapi::setDefaultSettings({});
}

}  // namespace
}  // namespace nnpool::testing
