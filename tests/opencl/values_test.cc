// The device's answers: the recorded vectors, random layers, and the edges of each trick.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <set>

#include "core/geometry.h"
#include "opencl/layers.h"
#include "support/vectors.h"

namespace nnpool::testing {
namespace {

constexpr Rounding kRoundings[] = {Rounding::half_away, Rounding::half_even, Rounding::truncate,
                                   Rounding::half_even_centered};

std::string random_mismatch(const opencl::Plan& plan, Random& random) {
  return mismatch(plan, random_input(random, plan.pooling()));
}

void expect_random_layers(const opencl::Context& context, Type type, int each, Index elements) {
  Random random(static_cast<int>(type) + each);
  for (const Reduction reduction : kReductions) {
    for (int i = 0; i < each; ++i) {
      const opencl::Plan plan(context, random_device_layer(random, type, reduction, elements));
      ASSERT_EQ(random_mismatch(plan, random), "");
    }
  }
}

/// With this many outputs, each work-item takes a strip of several rows.
void expect_strips(const opencl::Context& context, Type type, int each, Index outputs) {
  Random random(each);
  for (const Reduction reduction : {Reduction::max, Reduction::average}) {
    for (int done = 0; done < each;) {
      Pooling pooling = random_device_layer(random, type, reduction, 20000);
      pooling.batch *= 1 + outputs / output_count(pooling);
      if (std::max(input_count(pooling), output_count(pooling) * most_cells(pooling)) >
          12 * outputs)
        continue;
      ASSERT_EQ(random_mismatch(opencl::Plan(context, pooling), random), "");
      ++done;
    }
  }
}

/// Every bit pattern of a 16-bit type, in order.
Bytes all_patterns() {
  std::vector<uint16_t> patterns(1 << 16);
  std::iota(patterns.begin(), patterns.end(), 0);
  Bytes bytes(2 * patterns.size());
  std::memcpy(bytes.data(), patterns.data(), bytes.size());
  return bytes;
}

/// The values of a layer whose input is all one value.
std::vector<double> pool_constant(const Tensor& tensor, const Options& options, double value) {
  const opencl::Plan plan(gpu(), tensor, options);
  const Bytes one = encode(tensor.type, {value});
  Bytes input(input_bytes(plan.pooling()));
  for (std::size_t i = 0; i < input.size(); ++i) input[i] = one[i % one.size()];
  return decode(plan.output_type(), run(plan, input));
}

class EachType : public ::testing::TestWithParam<Type> {};

INSTANTIATE_TEST_SUITE_P(Values, EachType,
                         ::testing::Values(Type::f32, Type::f16, Type::bf16, Type::u8, Type::s8,
                                           Type::s16),
                         [](const auto& test) { return name_of(test.param); });

TEST_P(EachType, RandomLayers) { expect_random_layers(gpu(), GetParam(), 200, 20000); }

TEST_P(EachType, LongWindows) {
  Random random(1);
  for (const Reduction reduction : kReductions) {
    for (const Case& layer : long_windows(GetParam(), reduction)) {
      EXPECT_EQ(random_mismatch(opencl::Plan(gpu(), layer.tensor, layer.options), random), "");
    }
  }
}

TEST_P(EachType, RecordedVectors) {
  int compared = 0;
  for (const RecordedVector& vector : recorded_vectors()) {
    if (vector.tensor.type != GetParam()) continue;
    const opencl::Plan plan(gpu(), vector.tensor, vector.options);
    EXPECT_EQ(vector.mismatch(run(plan, vector.input).data()), "") << vector.id;
    ++compared;
  }
  // None of the recorded runtimes has bf16.
  EXPECT_EQ(compared == 0, GetParam() == Type::bf16);
}

TEST(Values, RandomLayersOnACpu) {
  for (const Type type : {Type::f32, Type::u8}) expect_random_layers(cpu(), type, 100, 60000);
}

TEST_P(EachType, SlowRandomLayersOnACpu) { expect_random_layers(cpu(), GetParam(), 300, 60000); }

TEST(Values, RandomLayersOnAGpuWithSmallGroups) {
  const opencl::Context context = make_context(kSmallGpu);
  expect_random_layers(context, Type::f32, 50, 20000);
  expect_strips(context, Type::f32, 40, 50000);
  expect_strips(context, Type::u8, 15, 150000);
}

TEST(Values, LongWindowsReachTeamsAndParts) {
  std::set<std::string> kernels;
  for (const Case& layer : long_windows(Type::f32, Reduction::average)) {
    kernels.insert(opencl::Plan(gpu(), layer.tensor, layer.options).kernel());
  }
  for (const char* wanted : {"reduce_channels", "reduce_cells", "reduce_channels + pool_channels",
                             "reduce_cells + reduce_cells", "reduce_channels + reduce_cells"}) {
    EXPECT_EQ(kernels.count(wanted), 1) << wanted << " in " << ::testing::PrintToString(kernels);
  }
}

TEST(Values, AnAverageThatIsAFloatIsExact) {
  for (Index size = 1; size <= 64; ++size) {
    for (const double value : {5.0, -3.0, 0.375, 1001.0}) {
      EXPECT_EQ(pool_constant({Type::f32, "w", size}, global(Reduction::average), value)[0], value);
    }
  }
}

TEST(Values, HugeWindowsNeitherOverflowNorDrift) {
  const Options average = global(Reduction::average);
  EXPECT_EQ(pool_constant({Type::u8, "hw", {4200, 4200}}, average, 255)[0], 255);
  EXPECT_EQ(pool_constant({Type::s16, "hw", {256, 257}}, average, 32767)[0], 32767);
  EXPECT_NEAR(pool_constant({Type::f32, "hw", {2048, 2048}}, average, 0.1)[0], 0.1, 1e-7);
}

TEST(Values, OneWorkItemAddsALongWindowWithoutDrift) {
  // So many windows leave no work-item idle, so each window has only one.
  const opencl::Plan plan(cpu(), {Type::f32, "wc", {100600, 16}}, window(Reduction::sum, 100000));
  ASSERT_STREQ(plan.kernel(), "reduce_channels");
  const std::vector<float> input(plan.input_count(), 0.1F);
  std::vector<float> output(plan.output_count());
  plan.run(input, output);
  EXPECT_NEAR(output.back(), 10000, 0.01);
}

TEST(Values, HugePaddingOnASmallInputCostsLittle) {
  Random random(2);
  constexpr Index kHuge = Index{1} << 40;
  for (const char* layout : {"hwc", "chw"}) {
    for (const Reduction reduction : kReductions) {
      Options options = window(reduction, {2 * kHuge + 1, 3}, {1, 2}, {kHuge, 1});
      options.count_padding = true;
      EXPECT_EQ(
          random_mismatch(opencl::Plan(gpu(), {Type::f32, layout, {5, 6, 7}}, options), random),
          "");
    }
  }
}

TEST(Values, AnAxisThatGrowsIsPooledLast) {
  Options options;
  options.reduction = Reduction::average;
  options.output_size = {100000, 1};
  // In the usual order, 10^10 partial results would pass between the launches.
  const std::vector<double> means = pool_constant({Type::u8, "hw", {1, 100000}}, options, 7);
  EXPECT_EQ(means, std::vector<double>(100000, 7));
}

TEST(Values, ExtremesOrderEveryBitPattern) {
  for (const Type type : {Type::f16, Type::bf16, Type::s16}) {
    for (const Reduction reduction : {Reduction::max, Reduction::min}) {
      for (const Index distance : {1, 0x400, 0x7FFF, 0x8000}) {
        Options options = window(reduction, 2);
        options.dilation = distance;
        for (const NanRule nan : {NanRule::propagate, NanRule::ignore}) {
          options.nan = nan;
          EXPECT_EQ(mismatch(opencl::Plan(gpu(), {type, "w", 1 << 16}, options), all_patterns()),
                    "");
        }
      }
    }
  }
}

TEST(Values, ExtremesKeepSubnormalsOnADeviceThatFlushesThem) {
  driver().extra_build_options = " -cl-denorms-are-zero";
  const opencl::Plan plan(make_context(kGpu), {Type::f32, "w", 4}, window(Reduction::max, 2));
  driver().extra_build_options = "";
  const Bytes output = run(plan, encode(Type::f32, {0x1p-149, 0x1p-140, -0x1p-149, -0x1p-130}));
  EXPECT_EQ(output, encode(Type::f32, {0x1p-140, 0x1p-140, -0x1p-149}));
}

TEST(Values, HalfFloatMeansRoundToEven) {
  // The mean of two neighbours is a tie, and exact in f32.
  for (const Type type : {Type::f16, Type::bf16}) {
    const Bytes input = all_patterns();
    const Bytes output =
        run(opencl::Plan(gpu(), {type, "w", 1 << 16}, window(Reduction::average, 2)), input);
    for (Index at = 0x100; at < 0x7B00; ++at) {
      ASSERT_EQ(element(type, output.data(), at), element(type, input.data(), at + at % 2)) << at;
    }
  }
}

TEST(Values, NarrowDivisionIsExactForEveryTotalOfOneCell) {
  const Bytes input = all_patterns();
  for (const Rounding rounding : kRoundings) {
    for (const Index divisor : {1, 2, 3, 4, 6, 7, 9, 10, 25, 41, 49, 98, 255, 1000, 16383}) {
      Options options = window(Reduction::average, 1);
      options.rounding = rounding;
      options.divisor = divisor;
      options.zero_point = divisor % 2 == 0 ? 1 : -32768;
      EXPECT_EQ(mismatch(opencl::Plan(gpu(), {Type::s16, "w", 1 << 16}, options), input), "");
    }
  }
}

TEST(Values, DivisionIsExactAroundTheLargestNarrowTotals) {
  // Sliding over a step in the input gives every remainder, at the largest quotients.
  for (const Rounding rounding : kRoundings) {
    for (const Index cells : {1002, 8191, 8192, 8193}) {
      Options options = window(Reduction::average, cells);
      options.rounding = rounding;
      options.zero_point = -32768;
      std::vector<double> step(2 * cells, 32767);
      std::fill(step.begin(), step.begin() + cells, 32766);
      const opencl::Plan plan(gpu(), {Type::s16, "w", 2 * cells}, options);
      const std::vector<double> means = decode(Type::s16, run(plan, encode(Type::s16, step)));
      for (Index raised = 0; raised <= cells; ++raised) {
        const bool tie_rises = rounding == Rounding::half_away;  // The other rules go to 32766.
        const bool rises = rounding == Rounding::truncate
                               ? raised == cells
                               : 2 * raised + (tie_rises ? 1 : 0) > cells;
        ASSERT_EQ(means[raised], rises ? 32767 : 32766) << raised << " of " << cells;
      }
    }
  }
}

TEST(Values, FloatFoldsBreakTiesAsCorrectRoundingDoes) {
  Random random(3);
  for (int i = 0; i < 100; ++i) {
    Options options = window(i % 2 == 0 ? Reduction::average : Reduction::l2, {2, 1 + i % 3});
    options.like = Runtime::acl;
    options.scale = static_cast<float>(
        std::ldexp(1 + random.unit(), static_cast<int>(random.between(-40, 29))));
    options.zero_point = static_cast<int32_t>(random.between(0, 255));
    const opencl::Plan plan(gpu(), {Type::u8, "hw", {60, 60}}, options);
    ASSERT_STREQ(plan.kernel(), "fold");
    ASSERT_EQ(random_mismatch(plan, random), "");
  }
}

TEST(Values, FloatFoldsTakeTheRootAsCorrectRoundingDoes) {
  // An odd cell among three zeros has a root mean square on a tie, which the last bit decides.
  std::vector<double> cells;
  for (int cell = 1; cell < 256; cell += 2) cells.insert(cells.end(), {1.0 * cell, 0, 0, 0});
  for (int cell = 1; cell < 85; cell += 2)
    cells.insert(cells.end(), {1.0 * cell, 2.0 * cell, 2.0 * cell, 0});
  Random random(4);
  for (int i = 0; i < 100; ++i) {
    Options options = window(Reduction::l2, 4, 4);
    options.like = Runtime::acl;
    options.scale = static_cast<float>(0.01 + random.unit());
    const opencl::Plan plan(gpu(), {Type::u8, "w", static_cast<Index>(cells.size())}, options);
    ASSERT_EQ(mismatch(plan, encode(Type::u8, cells)), "");
  }
}

// What Oclgrind, which interprets each work-item, has time for.
TEST(Values, StripsForTheSimulator) {
  Random random(6);
  const opencl::Context context = make_context(kSmallGpu);
  for (const Tensor& tensor :
       {Tensor{Type::f32, "hwc", {37, 28, 13}}, Tensor{Type::f32, "chw", {16, 37, 25}}}) {
    const opencl::Plan plan(context, tensor, window(Reduction::average, {3, 2}, 1, 1));
    EXPECT_EQ(random_mismatch(plan, random), "");
  }
}

TEST_P(EachType, SmallLayersForTheSimulator) {
  expect_random_layers(gpu(), GetParam(), 12, 1200);
  Random random(5);
  for (const Reduction reduction : {Reduction::max, Reduction::average}) {
    for (const Case& layer : long_windows(GetParam(), reduction)) {
      const opencl::Plan plan(gpu(), layer.tensor, layer.options);
      if (plan.input_count() * plan.output_count() > 200000) continue;
      EXPECT_EQ(random_mismatch(plan, random), "");
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
