// `Plan` as its users see it: layouts, defaults, what each option changes, buffers and slices.
#include <gmock/gmock.h>

#include <array>
#include <optional>

#include "api/layer.h"
#include "support/compare.h"
#include "support/random.h"

namespace nnpool::testing {
namespace {

using ::testing::ElementsAre;

std::vector<Index> shape_of(const Plan& plan) {
  return {plan.output_shape().begin(), plan.output_shape().end()};
}

Layer row(Type type, Index size, Reduction reduction, Index kernel, Runtime like = Runtime::none) {
  return {{type, "w", size}, reduction, kernel, like};
}

TEST(Plan, ShapesFollowTheLayout) {
  const auto pooled = [](const char* layout, Shape shape) {
    return shape_of(Layer({Type::f32, layout, shape}, Reduction::max, 2).plan());
  };
  EXPECT_THAT(pooled("nhwc", {2, 4, 6, 8}), ElementsAre(2, 2, 3, 8));
  EXPECT_THAT(pooled("NCHW", {2, 4, 6, 8}), ElementsAre(2, 4, 3, 4));
  EXPECT_THAT(pooled("hwc", {4, 6, 8}), ElementsAre(2, 3, 8));
  EXPECT_THAT(pooled("chw", {4, 6, 8}), ElementsAre(4, 3, 4));
  EXPECT_THAT(pooled("nhw", {4, 6, 8}), ElementsAre(4, 3, 4));
  EXPECT_THAT(pooled("ncl", {4, 6, 8}), ElementsAre(4, 6, 4));
  EXPECT_THAT(pooled("w", 9), ElementsAre(4));
  EXPECT_THAT(pooled("ndhwc", {2, 4, 6, 8, 10}), ElementsAre(2, 2, 3, 4, 10));

  const Plan plan = Layer({Type::f32, "hwc", {4, 6, 8}}, Reduction::max, 2).plan();
  EXPECT_THAT(shape_of(Plan(plan.pooling())), ElementsAre(1, 2, 3, 8));
}

TEST(Plan, TheDefaultsGiveTheRightResult) {
  const Layer padded = row(Type::f32, 2, Reduction::average, 2).with(&Options::padding, 1);
  EXPECT_TRUE(gives(padded, {4, 8}, {4, 8}));
  EXPECT_TRUE(gives(row(Type::f32, 4, Reduction::max, 2), {NAN, 1, 2, 3}, {NAN, 3}));
  EXPECT_TRUE(gives(row(Type::f32, 2, Reduction::max, 2), {-kInfinity}, {-kInfinity}));
  EXPECT_TRUE(gives(row(Type::s8, 4, Reduction::average, 2), {2, 3, -2, -3}, {3, -3}));
  EXPECT_TRUE(gives(row(Type::u8, 2, Reduction::sum, 2), {255}, {510}));
  EXPECT_TRUE(gives(row(Type::f32, 2, Reduction::l2, 2), {1, -7}, {5}, 1e-6));
  EXPECT_TRUE(gives(row(Type::f32, 2, Reduction::lp, 2), {3, -4}, {5}, 1e-6));
}

TEST(Plan, AnExplicitOptionWinsOverTheRuntime) {
  const Layer acl =
      row(Type::f32, 2, Reduction::average, 2, Runtime::acl).with(&Options::padding, 1);
  EXPECT_TRUE(gives(acl, {4, 8}, {2, 6, 4}));
  EXPECT_TRUE(gives(acl.with(&Options::stride, 2), {4, 8}, {2, 4}));
  EXPECT_TRUE(gives(acl.with(&Options::count_padding, false), {4, 8}, {4, 6, 8}));
  EXPECT_TRUE(gives(acl.with(&Options::divisor, 4), {4, 8}, {1, 3, 2}));

  const Layer tflite = row(Type::f32, 2, Reduction::max, 2, Runtime::tflite);
  EXPECT_TRUE(gives(tflite, {NAN, 1}, {1}));
  EXPECT_TRUE(gives(tflite.with(&Options::nan, NanRule::propagate), {NAN, 1}, {NAN}));

  const Layer nnom = row(Type::s8, 2, Reduction::average, 2, Runtime::nnom);
  EXPECT_TRUE(gives(nnom, {3, 4}, {3}));
  EXPECT_TRUE(gives(nnom.with(&Options::rounding, Rounding::half_even), {3, 4}, {4}));
}

TEST(Plan, CountedPaddingIsTheZeroPoint) {
  const Layer layer = row(Type::u8, 2, Reduction::average, 2)
                          .with(&Options::padding, 1)
                          .with(&Options::count_padding, true);
  EXPECT_TRUE(gives(layer.with(&Options::zero_point, 100), {0, 200}, {50, 150}));
}

TEST(Plan, ActivationsAreInRealValues) {
  const auto layer = [](Type type, Activation activation) {
    return row(type, 2, Reduction::max, 1).with(&Options::activation, activation);
  };
  EXPECT_TRUE(gives(layer(Type::f32, Activation::relu), {-9, 9}, {0, 9}));
  EXPECT_TRUE(gives(layer(Type::f32, Activation::relu6), {-9, 9}, {0, 6}));
  EXPECT_TRUE(gives(layer(Type::f32, Activation::relu_n1_to_1), {-9, 9}, {-1, 1}));
  const Layer stored = layer(Type::s8, Activation::relu6).with(&Options::scale, 0.25F);
  EXPECT_TRUE(gives(stored.with(&Options::zero_point, -10), {-99, 99}, {-10, 14}));
  EXPECT_TRUE(gives(stored.with(&Options::clamp, {3, 50}), {-99, 99}, {3, 24}));
}

TEST(Plan, TakesArraysPointersAndUntypedMemory) {
  const Plan plan = row(Type::s16, 4, Reduction::max, 2).plan();
  const int16_t input[] = {1, 2, 4, 3};
  std::array<int16_t, 2> output = {};
  plan.run(input, output);
  EXPECT_THAT(output, ElementsAre(2, 4));

  // A longer buffer is written only as far as the output goes, and may end where the input starts.
  int16_t memory[] = {9, 9, 9, 5, 6, 8, 7};
  plan.run({memory + 3, 4}, {static_cast<void*>(memory), 6});
  EXPECT_THAT(memory, ElementsAre(6, 8, 9, 5, 6, 8, 7));
  plan.run({memory + 3, 4}, {memory + 1, 2});
  EXPECT_THAT(memory, ElementsAre(6, 6, 8, 5, 6, 8, 7));
}

TEST(Plan, ACopyOutlivesTheOriginal) {
  std::optional<Plan> original = row(Type::u8, 4, Reduction::min, 2).plan();
  const Plan copy = *original;
  original.reset();
  EXPECT_THAT(decode(Type::u8, output_of(copy, encode(Type::u8, {1, 2, 4, 3}))), ElementsAre(1, 3));
}

TEST(Plan, SaysWhatItChose) {
  for (const Execution& execution : every_execution()) {
    const Plan plan = row(Type::f32, 64, Reduction::max, 2).plan(execution);
    const bool reference = execution.backend == Backend::reference;
    EXPECT_EQ(plan.instruction_set(), reference ? "scalar" : execution.instruction_set);
    EXPECT_EQ(plan.kernel() == std::string("reference"), reference);
  }
}

TEST(Plan, SlicesInAnyNumberAndOrderMakeTheSameBits) {
  Random random(1);
  for (int round = 0; round < 150; ++round) {
    const Pooling layer =
        random_layer(random, random.pick({Type::f32, Type::f16, Type::s8, Type::s16}),
                     random.pick({Reduction::max, Reduction::average}), 5000);
    const Bytes input = random_input(random, layer);
    for (const Execution& execution : every_execution()) {
      const Plan plan(layer, execution);
      Bytes whole(output_bytes(layer));
      Bytes whole_indices(indices_bytes(layer));
      plan.run(input, whole, whole_indices);
      ASSERT_EQ(mismatch(layer, input.data(), whole.data(), whole_indices.data()), "");

      Bytes output(whole.size(), kUnwritten);
      Bytes indices(whole_indices.size());
      Bytes workspace(plan.workspace_bytes() + 1, std::byte{0xFF});
      const int count = random.pick({2, 3, 7, 1000});
      for (int index = count; index-- > 0;) {
        const Buffer unaligned = {workspace.data() + 1, plan.workspace_bytes()};
        ASSERT_TRUE(plan.run(input, output, unaligned, {index, count}, indices).ok());
      }
      ASSERT_TRUE(output == whole && indices == whole_indices) << count << ": " << describe(layer);
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
