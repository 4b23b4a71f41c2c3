// Bad input: each kind gets a message that names the argument and the cause, and nothing is
// written.
#include <gmock/gmock.h>

#include <set>

#include "api/layer.h"

namespace nnpool::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

constexpr Index kHuge = PTRDIFF_MAX;

Layer layer_of(Type type, Reduction reduction = Reduction::average) {
  return {{type, "nhwc", {1, 4, 4, 2}}, reduction, 2};
}

Layer shaped(const char* layout, Shape shape) {
  return {{Type::f32, layout, shape}, Reduction::max, 1};
}

TEST(Refusals, OfTheTensor) {
  EXPECT_TRUE(refuses(layer_of(Type::s32), "type must be"));
  EXPECT_TRUE(refuses(layer_of(static_cast<Type>(200)), "type must be"));
  for (const char* layout : {"", "nc", "nwhc", "nchwc", "cnhw", "ndwc", "nhwc ", "nhxc"}) {
    EXPECT_TRUE(refuses(shaped(layout, {1, 4, 4, 2}), "layout must name the axes")) << layout;
  }
  EXPECT_TRUE(refuses(shaped(nullptr, {1, 4, 4, 2}), "layout must name the axes"));
  EXPECT_TRUE(refuses(shaped("nhwc", {4, 4, 2}), "one letter for each dimension"));
  EXPECT_TRUE(refuses(shaped("hw", {}), "one letter for each dimension"));
  for (const Index bad : {Index{0}, Index{-1}, PTRDIFF_MIN}) {
    EXPECT_TRUE(refuses(shaped("nhwc", {bad, 4, 4, 2}), "batch size must be positive"));
    EXPECT_TRUE(refuses(shaped("nhwc", {1, 4, bad, 2}), "size must be positive (spatial axis 1)"));
    EXPECT_TRUE(refuses(shaped("nhwc", {1, 4, 4, bad}), "channels must be positive"));
  }
}

TEST(Refusals, OfSizesThatOverflow) {
  constexpr Index kRoot = Index{1} << 32;
  for (const Shape& shape : {Shape{kHuge, 1, 1, 1}, Shape{1, kHuge, 1, 1}, Shape{1, 1, 1, kHuge},
                             Shape{kRoot, 1, 1, kRoot}, Shape{1, kRoot, kRoot, 1}}) {
    EXPECT_TRUE(refuses(shaped("nhwc", shape), "input shape is too large"));
  }
  const Layer layer = layer_of(Type::f32);
  EXPECT_TRUE(refuses(layer.with(&Options::kernel, {}).with(&Options::output_size, kRoot),
                      "output shape is too large"));
  for (const auto option : {&Options::kernel, &Options::stride, &Options::dilation}) {
    EXPECT_TRUE(refuses(layer.with(option, kHuge), "position overflows"));
  }
  EXPECT_TRUE(refuses(layer.with(&Options::padding, kHuge), "position overflows"));
}

TEST(Refusals, OfTheWindow) {
  const Layer layer = layer_of(Type::f32);
  const Layer windowless = layer.with(&Options::kernel, {});
  for (const Index bad : {Index{0}, Index{-1}, PTRDIFF_MIN}) {
    EXPECT_TRUE(refuses(layer.with(&Options::kernel, {2, bad}),
                        "kernel must be positive (spatial axis 1)"));
    EXPECT_TRUE(refuses(layer.with(&Options::stride, {bad, 1}),
                        "stride must be positive (spatial axis 0)"));
    EXPECT_TRUE(refuses(layer.with(&Options::dilation, bad), "dilation must be positive"));
    EXPECT_TRUE(refuses(windowless.with(&Options::output_size, bad), "output_size must be pos"));
  }
  EXPECT_TRUE(refuses(layer.with(&Options::padding, -1), "padding must not be negative"));
  EXPECT_TRUE(refuses(layer.with(&Options::padding, Padding::sides(0, -1)), "not be negative"));

  EXPECT_TRUE(refuses(windowless, "kernel is required"));
  EXPECT_TRUE(refuses(layer.with(&Options::kernel, {2, 2, 2}), "kernel must have one value"));
  EXPECT_TRUE(refuses(layer.with(&Options::stride, {2, 2, 2}), "stride must have one value"));
  EXPECT_TRUE(refuses(layer.with(&Options::dilation, {1, 1, 1}), "dilation must have one value"));
  EXPECT_TRUE(refuses(layer.with(&Options::padding, {0, 0, 0}), "padding must have one value"));
  EXPECT_TRUE(refuses(windowless.with(&Options::output_size, {1, 1, 1}), "output_size must have"));

  EXPECT_TRUE(refuses(layer.with(&Options::kernel, 5), "kernel is larger than the padded input"));
  EXPECT_TRUE(refuses(layer.with(&Options::dilation, 4), "dilated kernel is larger"));
  EXPECT_TRUE(refuses(layer.with(&Options::padding, 2), "window with no input cell"));
  EXPECT_TRUE(refuses(layer.with(&Options::dilation, 5).with(&Options::padding, 1), "no input c"));
  EXPECT_TRUE(refuses(layer.with(&Options::global, true), "a global kernel takes no size"));
  EXPECT_TRUE(refuses(windowless.with(&Options::global, true).with(&Options::padding, 1),
                      "a global kernel takes no size"));
  EXPECT_TRUE(refuses(layer.with(&Options::output_size, 2), "output_size excludes kernel"));
  EXPECT_TRUE(refuses(windowless.with(&Options::output_size, 2).with(&Options::padding, 1),
                      "output_size excludes kernel"));
  for (const Runtime like : {Runtime::cmsis, Runtime::acl, Runtime::torch}) {
    EXPECT_TRUE(refuses(layer.with(&Options::like, like).with(&Options::padding, Padding::same),
                        "\"same\" is not defined by this runtime"));
  }
}

TEST(Refusals, OfRulesThatAreUnknownOrDoNotApply) {
  const Layer average = layer_of(Type::f32);
  const Layer max = layer_of(Type::f32, Reduction::max);
  EXPECT_TRUE(refuses(layer_of(Type::f32, static_cast<Reduction>(6)), "reduction must be"));
  EXPECT_TRUE(refuses(max.with(&Options::like, static_cast<Runtime>(99)), "unknown value"));
  EXPECT_TRUE(refuses(max.with(&Options::rounding, static_cast<Rounding>(4)), "unknown value"));
  EXPECT_TRUE(refuses(max.with(&Options::nan, static_cast<NanRule>(2)), "unknown value"));
  EXPECT_TRUE(refuses(max.with(&Options::activation, static_cast<Activation>(4)), "unknown value"));
  EXPECT_TRUE(refuses(max.with(&Options::padding, static_cast<Padding::Rule>(5)), "unknown value"));

  EXPECT_TRUE(refuses(average.with(&Options::divisor, 0), "divisor must be positive"));
  EXPECT_TRUE(refuses(max.with(&Options::divisor, 4), "divisor applies only to"));
  EXPECT_TRUE(refuses(average.with(&Options::p, 2), "p applies only to"));
  for (const double p : Values{0, -1, NAN, kInfinity}) {
    EXPECT_TRUE(refuses(layer_of(Type::f32, Reduction::lp).with(&Options::p, p), "p must be pos"));
  }
  EXPECT_TRUE(refuses(layer_of(Type::s8, Reduction::lp), "lp needs a floating-point type"));
  EXPECT_TRUE(refuses(average.with(&Options::nan, NanRule::ignore), "nan can be ignored only"));
  EXPECT_TRUE(refuses(average.with(&Options::return_indices, true), "return_indices applies only"));
}

TEST(Refusals, OfQuantisation) {
  const Layer real = layer_of(Type::f32);
  for (const Layer& layer :
       {real.with(&Options::scale, 0.5F), real.with(&Options::zero_point, 1),
        real.with(&Options::output_scale, 2), real.with(&Options::output_shift, 1),
        real.with(&Options::fraction_bits, 4)}) {
    EXPECT_TRUE(refuses(layer, "need an integer type"));
  }
  const Layer s8 = layer_of(Type::s8);
  for (const float scale : {0.0F, -1.0F, NAN, INFINITY}) {
    EXPECT_TRUE(refuses(s8.with(&Options::scale, scale), "scale must be positive and finite"));
    EXPECT_TRUE(refuses(s8.with(&Options::output_scale, scale), "scale must be positive"));
  }
  EXPECT_TRUE(refuses(s8.with(&Options::zero_point, 128), "zero_point is outside"));
  EXPECT_TRUE(refuses(layer_of(Type::u8).with(&Options::output_zero_point, -1), "is outside"));
  EXPECT_TRUE(refuses(s8.with(&Options::fraction_bits, 9), "fraction_bits must be between"));
  EXPECT_TRUE(refuses(s8.with(&Options::fraction_bits, -1), "fraction_bits must be between"));
  EXPECT_TRUE(refuses(s8.with(&Options::fraction_bits, 4).with(&Options::scale, 1), "excludes"));
  EXPECT_TRUE(refuses(s8.with(&Options::like, Runtime::acl), "fraction_bits must be 1 to 6"));
  EXPECT_TRUE(refuses(s8.with(&Options::output_shift, 32), "output_shift must be between"));
  EXPECT_TRUE(refuses(s8.with(&Options::output_shift, -1), "output_shift must be between"));
  EXPECT_TRUE(refuses(layer_of(Type::s8, Reduction::l2).with(&Options::output_shift, 1),
                      "output_shift does not apply to l2"));

  const Layer rescaled = layer_of(Type::u8, Reduction::max).with(&Options::output_scale, 2);
  EXPECT_TRUE(refuses(rescaled.with(&Options::reduction, Reduction::sum), "not apply to a sum"));
  EXPECT_TRUE(refuses(rescaled.with(&Options::return_indices, true), "with return_indices"));
  EXPECT_TRUE(refuses(
      rescaled.with(&Options::reduction, Reduction::average).with(&Options::like, Runtime::acl),
      "do not apply to ACL's arithmetic"));
}

TEST(Refusals, OfTheClamp) {
  for (const Type type : {Type::f32, Type::s8}) {
    const Layer layer = layer_of(type);
    EXPECT_TRUE(refuses(layer.with(&Options::clamp, {1, 0}), "clamp is empty"));
    EXPECT_TRUE(refuses(layer.with(&Options::clamp, {NAN, 0}), "clamp is empty"));
    EXPECT_TRUE(
        refuses(layer.with(&Options::clamp, {7, 9}).with(&Options::activation, Activation::relu6),
                "clamp is empty"));
  }
  EXPECT_TRUE(refuses(layer_of(Type::s8).with(&Options::clamp, {200, 300}), "clamp is empty"));
  EXPECT_TRUE(refuses(layer_of(Type::s8).with(&Options::clamp, {0, 0.5}), "whole stored values"));
}

TEST(Refusals, OfTheExecution) {
  const auto error_with = [](auto change) {
    Execution execution;
    change(execution);
    return error_of([&] { return layer_of(Type::f32).plan(execution); });
  };
  EXPECT_THAT(error_with([](Execution& e) { e.threads = -1; }), HasSubstr("threads must not"));
  EXPECT_THAT(error_with([](Execution& e) { e.backend = static_cast<Backend>(9); }),
              HasSubstr("unknown value"));
  EXPECT_THAT(error_with([](Execution& e) { e.instruction_set = "mmx"; }),
              HasSubstr("instruction_set"));
}

TEST(Refusals, OfAHandMadePooling) {
  const auto error_with = [](auto change) {
    Pooling pooling = layer_of(Type::s8).plan().pooling();
    change(pooling);
    return error_of([&] { return Plan(pooling); });
  };
  EXPECT_EQ(error_with([](Pooling&) {}), "accepted");
  EXPECT_THAT(error_with([](Pooling& p) { p.rank = 0; }), HasSubstr("one to three"));
  EXPECT_THAT(error_with([](Pooling& p) { p.rank = 4; }), HasSubstr("one to three"));
  EXPECT_THAT(error_with([](Pooling& p) { p.axes[1].output_size = 3; }), HasSubstr("no input c"));
  EXPECT_THAT(error_with([](Pooling& p) { p.axes[0].output_size = 0; }), HasSubstr("output_size"));
  EXPECT_THAT(error_with([](Pooling& p) { p.layout = static_cast<Layout>(2); }),
              HasSubstr("layout"));
}

/// Both overloads of `run` must refuse, and leave all the memory as it was.
class BadBuffers : public ::testing::Test {
 protected:
  static constexpr float kUntouched = 7;

  void expect_refusal(const Plan& plan, ConstBuffer in, Buffer out, Buffer index,
                      const char* words) {
    EXPECT_THAT(error_of([&] { plan.run(in, out, index); }), HasSubstr(words));
    Bytes workspace(plan.workspace_bytes());
    EXPECT_THAT(plan.run(in, out, workspace, {}, index).message(), HasSubstr(words));
    EXPECT_THAT(output_, Each(kUntouched)) << words;
    EXPECT_THAT(indices_, Each(7)) << words;
    EXPECT_THAT(input_, Each(1)) << words;
  }

  const Layer layer_ = layer_of(Type::f32, Reduction::sum);
  std::vector<float> input_ = std::vector<float>(32, 1);
  std::vector<float> output_ = std::vector<float>(8, kUntouched);
  std::vector<int64_t> indices_ = std::vector<int64_t>(8, 7);
};

TEST_F(BadBuffers, Tensors) {
  for (const Execution& execution : every_execution()) {
    const Plan plan = layer_.plan(execution);
    expect_refusal(plan, {input_.data(), 31}, output_, {}, "input buffer is too short");
    expect_refusal(plan, input_, {output_.data(), 7}, {}, "output buffer is too short");
    expect_refusal(plan, {nullptr, 128}, output_, {}, "input is null");
    expect_refusal(plan, input_, {nullptr, 32}, {}, "output is null");
    expect_refusal(plan, std::vector<double>(32), output_, {}, "input has a different element");
    expect_refusal(plan, input_, indices_, {}, "output has a different element type");
    expect_refusal(plan, input_, input_, {}, "output overlaps the input");
    expect_refusal(plan, input_, {&input_[24], 8}, {}, "output overlaps the input");
    expect_refusal(plan, input_, output_, indices_, "plan without return_indices");
  }
}

TEST_F(BadBuffers, Indices) {
  const Plan plan = layer_of(Type::f32, Reduction::max).with(&Options::return_indices, true).plan();
  std::vector<int32_t> narrow(16);
  expect_refusal(plan, input_, output_, {}, "indices buffer is missing");
  expect_refusal(plan, input_, output_, {indices_.data(), 7}, "too short");
  expect_refusal(plan, input_, output_, narrow, "indices must be int64");
  expect_refusal(plan, input_, output_, {static_cast<void*>(input_.data()), 64}, "overlaps");
  expect_refusal(plan, input_, {static_cast<void*>(indices_.data()), 32}, indices_, "overlaps");
}

TEST_F(BadBuffers, Slices) {
  const Plan plan = layer_.plan();
  Bytes workspace(plan.workspace_bytes());
  for (const Slice slice : {Slice{0, 0}, Slice{-1, 2}, Slice{2, 2}, Slice{-2, -1}}) {
    EXPECT_THAT(plan.run(input_, output_, workspace, slice).message(), HasSubstr("slice must"));
  }
  EXPECT_THAT(output_, Each(kUntouched));
}

TEST_F(BadBuffers, Workspace) {
  // Overlapping channels-first windows need working rows on every instruction set.
  const Layer layer({Type::f32, "chw", {1, 64, 64}}, Reduction::average, 9);
  for (const Execution& execution : every_execution()) {
    const Plan plan = layer.with(&Options::stride, 1).plan(execution);
    const std::size_t bytes = plan.workspace_bytes();
    if (execution.backend == Backend::reference) continue;
    ASSERT_GT(bytes, 0U);
    Bytes input(input_bytes(plan.pooling()) + bytes);
    std::vector<float> output(plan.output_count(), kUntouched);
    Bytes workspace(bytes - 1);
    EXPECT_EQ(plan.run(input, output, workspace, {}).cause, Cause::workspace_short);
    EXPECT_EQ(plan.run(input, output, {nullptr, bytes}, {}).cause, Cause::workspace_short);
    EXPECT_EQ(plan.run(input, output, input, {}).cause, Cause::buffers_overlap);
    EXPECT_THAT(output, Each(kUntouched));
  }
}

TEST(Refusals, EachCauseHasItsOwnMessage) {
  std::set<std::string> messages = {Status(static_cast<Cause>(255)).message()};
  for (int cause = 0; cause <= static_cast<int>(Cause::unsupported); ++cause) {
    EXPECT_TRUE(messages.insert(Status(static_cast<Cause>(cause)).message()).second) << cause;
  }
}

TEST(Refusals, LeaveTheResolvedLayerAsItWas) {
  const Layer layer = layer_of(Type::f32).with(&Options::divisor, 0);
  Pooling pooling;
  pooling.channels = 99;
  EXPECT_EQ(resolve(layer.tensor, layer.options, pooling).cause, Cause::divisor_not_positive);
  EXPECT_EQ(pooling.channels, 99);
}

}  // namespace
}  // namespace nnpool::testing
