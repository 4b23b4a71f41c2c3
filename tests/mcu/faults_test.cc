// Inputs on which the original runtimes go wrong, each through the drop-in that replaces them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "mcu/trial.h"

namespace nnpool::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsNan;
using Values = std::vector<double>;

constexpr Reduction kMax = Reduction::max;
constexpr Reduction kAverage = Reduction::average;

/// Axes are {size, output size, window, stride, pad}.
Call layer(Route route, Reduction reduction, Type type, CallAxis rows, CallAxis columns) {
  Call call;
  call.route = route;
  call.reduction = reduction;
  call.type = type;
  call.rows = rows;
  call.columns = columns;
  call.at_back = 1;
  return call;
}

CallAxis whole(int32_t size) { return {size, 1, size}; }

/// Repeats `input` to fill the tensor.
Trial tried(const Call& call, const Values& input) {
  std::vector<Trial> trials = {Trial(call)};
  Bytes& bytes = trials[0].input;
  for (size_t i = 0; i < bytes.size() / size_of(call.type); ++i) {
    set_element(call.type, bytes.data(), static_cast<Index>(i), input[i % input.size()]);
  }
  run(trials);
  EXPECT_EQ(trials[0].fault(), "");
  return trials[0];
}

Values pooled(const Call& call, const Values& input) {
  return decode(call.type, tried(call, input).output);
}

int status(const Call& call) { return tried(call, {1}).report.status; }

constexpr CallAxis kEmptyFirst = {1, 2, 1, 1, 1};

TEST(CmsisNn, FloatMaximumStopsAtTheEndOfARow) {
  for (const Type type : {Type::f32, Type::f16}) {
    EXPECT_THAT(pooled(layer(Route::cmsis_nn, kMax, type, {}, {3, 2, 2, 2}), {1, 2, 3}),
                ElementsAre(2, 3));
  }
}

TEST(CmsisNn, FloatAveragesAreRightInEveryLane) {
  Call call = layer(Route::cmsis_nn, kAverage, Type::f32, {}, whole(2));
  call.channels = 5;
  EXPECT_THAT(pooled(call, {NAN, 1}), ::testing::Each(IsNan()));
  call.columns = whole(3);
  EXPECT_THAT(pooled(call, {1, 2, 2}), ::testing::Each(5.0F / 3.0F));
  call = layer(Route::cmsis_nn, kAverage, Type::f16, whole(64), whole(64));
  call.channels = 9;
  EXPECT_THAT(pooled(call, {1}), ::testing::Each(1));
}

TEST(CmsisNn, FloatMaximumKeepsSubnormals) {
  Call call = layer(Route::cmsis_nn, kMax, Type::f32, {}, whole(2));
  call.channels = 5;
  EXPECT_THAT(pooled(call, {0x1p-140, 0x1p-145}), ::testing::Each(0x1p-140));
}

TEST(CmsisNn, RefusesAnEmptyIntegerWindowAndAnEmptyBatch) {
  for (const Reduction reduction : {kMax, kAverage}) {
    EXPECT_EQ(status(layer(Route::cmsis_nn, reduction, Type::s8, {}, kEmptyFirst)), -1);
    Call call = layer(Route::cmsis_nn, reduction, Type::s16, {}, {});
    call.batch = 0;
    EXPECT_EQ(status(call), -1);
  }
}

TEST(CmsisNn, NeedsNoContext) {
  EXPECT_THAT(pooled(layer(Route::cmsis_nn, kAverage, Type::s8, {}, whole(2)), {1, 2}),
              ElementsAre(2));
}

TEST(CmsisNnAndTflm, LargeAveragesDoNotOverflow) {
  for (const Route route : {Route::cmsis_nn, Route::tflm}) {
    for (const double value : {32767, -32768}) {
      EXPECT_THAT(pooled(layer(route, kAverage, Type::s16, whole(256), whole(257)), {value}),
                  ElementsAre(value));
    }
  }
}

TEST(Cmsis5, PadsAsWideAsTheStrideReadNoStaleInput) {
  const CallAxis axis = {3, 3, 3, 1, 1};
  for (const Route route : {Route::cmsis_q7, Route::cmsis_5_opt}) {
    EXPECT_EQ(pooled(layer(route, kAverage, Type::s8, axis, axis), {90, 0, 0}),
              (Values{45, 30, 0, 45, 30, 0, 45, 30, 0}));
    EXPECT_EQ(pooled(layer(route, kMax, Type::s8, axis, axis), {90, 0, 0}),
              (Values{90, 90, 0, 90, 90, 0, 90, 90, 0}));
  }
}

TEST(Cmsis5, AveragesRoundOnceAndDoNotWrap) {
  EXPECT_THAT(pooled(layer(Route::cmsis_q7, kAverage, Type::s8, whole(2), whole(2)), {1, 2, 2, 3}),
              ElementsAre(2));
  EXPECT_THAT(pooled(layer(Route::cmsis_5, kAverage, Type::s8, {}, whole(2)), {1, 2}),
              ElementsAre(2));
  for (const Route route : {Route::cmsis_q7, Route::cmsis_5}) {
    EXPECT_THAT(pooled(layer(route, kAverage, Type::s8, {}, whole(259)), {127}), ElementsAre(127));
  }
}

TEST(Cmsis5, ClampsAllOfALargeOutput) {
  Call call = layer(Route::cmsis_5_opt, kMax, Type::s8, {256, 256}, {256, 256});
  call.integer_clamp = {0, 127};
  EXPECT_EQ(pooled(call, {-5}), Values(65536, 0));
}

TEST(Cmsis5, AnEmptyWindowIsTheLowestValueOrAnError) {
  EXPECT_THAT(pooled(layer(Route::cmsis_q7, kMax, Type::s8, {}, kEmptyFirst), {7}),
              ElementsAre(-128, -128, -128, 7));
  EXPECT_EQ(status(layer(Route::cmsis_5, kAverage, Type::s8, {}, kEmptyFirst)), -1);
  EXPECT_FALSE(tried(layer(Route::cmsis_q7, kAverage, Type::s8, {}, kEmptyFirst), {7}).layer);
}

TEST(Tflm, PoolsEveryImageOfABatch) {
  Call call = layer(Route::tflm, kAverage, Type::s8, {}, whole(2));
  call.batch = 2;
  EXPECT_THAT(pooled(call, {1, 3, 5, 7}), ElementsAre(2, 6));
}

TEST(Tflm, TakesTheOutputSizeFromTheTensor) {
  EXPECT_THAT(pooled(layer(Route::tflm, kAverage, Type::s8, {}, {2, 2, 2}), {2, 4}),
              ElementsAre(3, 4));
}

TEST(Tflm, RefusesBadNodesInPrepare) {
  Call call = layer(Route::tflm, kMax, Type::u8, {}, whole(2));
  call.activation = Activation::relu6;
  call.quantization.scale = 1e-9F;
  EXPECT_EQ(status(call), 1);
  EXPECT_EQ(status(layer(Route::tflm, kMax, Type::s8, {}, {4, 2, 2, 0})), 1);
  EXPECT_EQ(status(layer(Route::tflm, kAverage, Type::s8, {}, {4, 3, 2, 2})), 1);
  EXPECT_EQ(status(layer(Route::tflm, Reduction::l2, Type::s8, {}, whole(2))), 1);
}

/// Only a 64-bit host can address such a tensor.
TEST(DropIns, RefuseAnAverageOfTooManyCells) {
  EXPECT_EQ(status(layer(Route::tflm, kAverage, Type::s16, whole(64), whole(2000000000))), 1);
  EXPECT_EQ(status(layer(Route::cmsis_nn, kAverage, Type::s8, whole(64), whole(2000000000))), -1);
}

TEST(Nnom, AShiftedAverageNeitherDividesByZeroNorWraps) {
  Call call = layer(Route::nnom, kAverage, Type::s8, {}, {});
  call.output_shift = 1;
  EXPECT_THAT(pooled(call, {5}), ElementsAre(10));
  call.rows = call.columns = whole(2);
  EXPECT_THAT(pooled(call, {100}), ElementsAre(127));
}

TEST(Nnom, MaximaFollowTheWidthAndTheKernelOfTheLayer) {
  EXPECT_THAT(pooled(layer(Route::nnom, kMax, Type::s16, {}, whole(2)), {256, 512}),
              ElementsAre(512));
  Call call = layer(Route::nnom, kMax, Type::s8, {2, 2, 2}, {2, 2, 1});
  call.padding = Padding::same;
  EXPECT_THAT(pooled(call, {1, 2, 3, 4}), ElementsAre(3, 4, 3, 4));
}

TEST(Nnom, RefusesAWrappedOutputSize) {
  EXPECT_EQ(status(layer(Route::nnom, kMax, Type::s8, {}, {1, 65535, 3})), -1);
}

TEST(Nnom, WideMaximaEnd) {
  Call call = layer(Route::nnom, kMax, Type::s8, {}, whole(32768));
  call.global = 1;
  EXPECT_THAT(pooled(call, {1, 9, 3}), ElementsAre(9));
  call = layer(Route::nnom, kMax, Type::s8, {}, {64, 1, 128, 64});
  call.padding = Padding::same;
  call.configured = 1;
  EXPECT_THAT(pooled(call, {1, 9, 3}), ElementsAre(9));
}

TEST(Native, SumsAreWritten) {
  const Trial trial =
      tried(layer(Route::c, Reduction::sum, Type::s8, whole(2), whole(2)), {1, 2, 3, 4});
  EXPECT_THAT(decode(Type::s32, trial.output), ElementsAre(10));
}

TEST(Native, RefusesByName) {
  Call call = layer(Route::cpp, kMax, Type::s8, {}, {5, 1, 2, 1, 0, 0, 2});
  EXPECT_EQ(status(call), static_cast<int>(Cause::unsupported));
  call = layer(Route::c, kMax, Type::s8, {}, {2, 1, 3});
  EXPECT_EQ(status(call), static_cast<int>(Cause::window_too_large));
  call.columns = {2, 2, 2, 1, 1};
  call.padding = Padding::same;
  EXPECT_EQ(status(call), static_cast<int>(Cause::padding_given_twice));
  call.columns = whole(2);
  call.mishap = Mishap::short_output;
  EXPECT_EQ(status(call), static_cast<int>(Cause::output_short));
  call.mishap = Mishap::in_place;
  EXPECT_EQ(status(call), static_cast<int>(Cause::buffers_overlap));
}

TEST(Native, AHugeWindowOrStrideCostsNoMoreThanItsInput) {
  constexpr int32_t kHuge = 1 << 28;
  const CallAxis axis = {9, 1, kHuge, kHuge, kHuge / 2};
  Call call = layer(Route::cmsis_nn, kAverage, Type::s16, axis, axis);
  call.channels = 17;
  EXPECT_THAT(pooled(call, {-3}), ::testing::Each(-3));
}

}  // namespace
}  // namespace nnpool::testing
