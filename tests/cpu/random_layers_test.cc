// Every instruction set against the recorded vectors, and against the reference on random layers.
// `--gtest_random_seed=N` draws other layers, and NNPOOL_TEST_LAYERS sets how many.
#include <cmath>
#include <cstdlib>
#include <set>
#include <utility>

#include "core/geometry.h"
#include "cpu/harness.h"
#include "support/vectors.h"

namespace nnpool::testing {
namespace {

NNPOOL_ON_EACH_INSTRUCTION_SET(Layers);

TEST_P(Layers, ReproduceTheRecordedVectors) {
  ASSERT_EQ(recorded_vectors().size(), 652U);
  for (const RecordedVector& vector : recorded_vectors()) {
    Bytes output(output_bytes(vector.pooling));
    plan(vector.pooling).run(vector.input, output);
    EXPECT_EQ(vector.mismatch(output.data()), "");
  }
}

int layer_count() {
  const char* given = std::getenv("NNPOOL_TEST_LAYERS");  // NOLINT(concurrency-mt-unsafe)
  return given == nullptr ? 6000 : std::stoi(given);
}

void check_random_layers(const std::string& instruction_set, int count, Index most_elements) {
  Random random(GTEST_FLAG_GET(random_seed) + most_elements);
  for (int i = 0; i < count; ++i) {
    const Type type = random.pick(
        {Type::f32, Type::f32, Type::f16, Type::bf16, Type::f64, Type::u8, Type::s8, Type::s16});
    const Reduction reduction = random.pick(
        {Reduction::max, Reduction::max, Reduction::min, Reduction::average, Reduction::average,
         Reduction::sum, Reduction::l2, is_float(type) ? Reduction::lp : Reduction::average});
    const Pooling pooling = random_layer(random, type, reduction, most_elements);
    const Plan plan = plan_on(instruction_set, pooling);
    ASSERT_EQ(plan.instruction_set(),
              is_ordered_fold(pooling.arithmetic) ? "scalar" : instruction_set);
    ASSERT_TRUE(keeps_promise(plan, random_input(random, pooling), random));
  }
}

TEST_P(Layers, SmallRandomOnesMatchTheReference) {
  check_random_layers(GetParam(), layer_count(), 4000);
}

TEST_P(Layers, RandomOnesOfManyTilesMatchTheReference) {
  check_random_layers(GetParam(), layer_count() / 15, 200000);
}

/// Square windows of the sizes that have kernels of their own, and their neighbours.
Pooling network_layer(Random& random, Index most_elements) {
  for (;;) {
    Options options;
    options.reduction = random.pick({Reduction::max, Reduction::average});
    options.like = random.pick({Runtime::none, Runtime::tflite, Runtime::torch});
    const auto [window, stride] = random.pick<std::pair<Index, Index>>({{2, 2},
                                                                        {3, 2},
                                                                        {3, 1},
                                                                        {2, 1},
                                                                        {4, 4},
                                                                        {5, 1},
                                                                        {5, 3},
                                                                        {9, 1},
                                                                        {12, 12},
                                                                        {40, 40},
                                                                        {3, 3},
                                                                        {5, 2},
                                                                        {7, 2},
                                                                        {9, 4}});
    options.kernel = {random.one_in(6) ? 1 : window, window};
    options.stride = stride;
    options.padding = random.pick<Padding>({0, window / 2, Padding::same_upper});
    options.ceil_mode = random.one_in(3);
    if (options.like == Runtime::none && random.one_in(4)) options.dilation = 2;
    options.return_indices =
        options.reduction == Reduction::max && options.like != Runtime::tflite && random.one_in(4);
    const Type type =
        random.pick({Type::f32, Type::f32, Type::f16, Type::bf16, Type::u8, Type::s8, Type::s16});
    if (!is_float(type)) options.zero_point = random.pick({0, 100});
    const Index batch = random.between(1, 2);
    const Index channels = random.pick<Index>({1, 2, 3, 5, 8, 17, 24, 32, 72, 130, 300, 1100});
    const Index height = random.between(1, random.pick<Index>({3, 20, 100}));
    const Index width = random.between(1, random.pick<Index>({20, 70, 140, 70000}));
    const Tensor tensor = random.one_in(2) ? Tensor{type, "nhwc", {batch, height, width, channels}}
                                           : Tensor{type, "nchw", {batch, channels, height, width}};
    Pooling pooling;
    if (resolve(tensor, options, pooling).ok() && input_count(pooling) <= most_elements &&
        output_count(pooling) * most_cells(pooling) <= 10 * most_elements) {
      return pooling;
    }
  }
}

TEST_P(Layers, ThoseOfNetworksMatchTheReferenceOnEveryKernel) {
  Random random(GTEST_FLAG_GET(random_seed));
  std::set<std::string> kernels;
  for (int i = 0; i < layer_count() / 2; ++i) {
    const Plan layer = plan(network_layer(random, i % 8 == 0 ? 300000 : 8000));
    kernels.insert(layer.kernel());
    ASSERT_TRUE(keeps_promise(layer, random_input(random, layer.pooling()), random));
  }
  for (const char* kernel : {"pixels", "pixels, unrolled", "planes", "planes, unrolled",
                             "separable", "separable, turned", "separable, spans"}) {
    EXPECT_EQ(kernels.count(kernel), 1U) << kernel;
  }
  EXPECT_EQ(kernels.count("picks"), GetParam() == "avx512" ? 1U : 0U);
}

/// A row of more than 64 KiB is cut into tiles, and the last has a few outputs.
TEST_P(Layers, WithARowJustPastATileStayInsideTheInput) {
  Random random(GTEST_FLAG_GET(random_seed));
  for (const auto& [window, stride] : {std::pair{3, 1}, {5, 1}, {3, 2}, {5, 3}}) {
    for (Index width = 16384; width < 16384 + 12; ++width) {
      Options options;
      options.reduction = random.pick({Reduction::max, Reduction::average});
      options.kernel = window;
      options.stride = stride;
      options.padding = random.pick<Padding>({0, window / 2});
      const Plan layer = plan(Plan({Type::f32, "cw", {1, width}}, options).pooling());
      ASSERT_TRUE(keeps_promise(layer, random_input(random, layer.pooling()), random));
    }
  }
}

/// Such tensors turn prefetching on. Copies of one image must give copies of its outputs.
TEST_P(Layers, LargerThanTheCacheRepeatOneImage) {
  Random random(GTEST_FLAG_GET(random_seed));
  for (const Tensor& tensor :
       {Tensor{Type::f32, "nhwc", {1, 30, 30, 40}}, Tensor{Type::f32, "nchw", {1, 4, 90, 90}},
        Tensor{Type::s8, "nhwc", {1, 200, 200, 3}}}) {
    for (const auto& [window, stride] : {std::pair{3, 2}, {5, 3}}) {
      Options options;
      options.kernel = window;
      options.stride = stride;
      Pooling pooling = Plan(tensor, options).pooling();
      const Plan one = plan(pooling);
      std::vector<double> values(one.input_count());
      for (double& value : values) value = static_cast<double>(random.between(-100, 100));
      const Bytes image = encode(pooling.type, values);
      ASSERT_TRUE(keeps_promise(one, image, random));
      Bytes pooled(output_bytes(pooling));
      one.run(image, pooled);

      Bytes input;
      Bytes expected;
      for (pooling.batch = 0; input.size() < size_t{25} << 20; ++pooling.batch) {
        input.insert(input.end(), image.begin(), image.end());
        expected.insert(expected.end(), pooled.begin(), pooled.end());
      }
      Bytes output(expected.size());
      plan(pooling).run(input, output);
      ASSERT_TRUE(output == expected) << describe(pooling);
    }
  }
}

/// Such a layer becomes one long pixel, whose lanes are not the caller's channels.
TEST_P(Layers, WithAWindowOfOneCellNumberEachCell) {
  Random random(GTEST_FLAG_GET(random_seed));
  Options options;
  options.kernel = 1;
  options.return_indices = true;
  const Plan layer = plan(Plan({Type::f32, "nwc", {2, 5, 24}}, options).pooling());
  ASSERT_TRUE(keeps_promise(layer, random_input(random, layer.pooling()), random));
}

/// Rows near the end of a slice go through another routine than the rest. Sums round, and zeros of
/// both signs tie, so the order of the cells shows in the bits.
TEST_P(Layers, HaveTheSameBitsHoweverTheyAreSliced) {
  Random random(GTEST_FLAG_GET(random_seed));
  for (int compared = 0; compared < 400;) {
    const Plan layer = plan(network_layer(random, 100000));
    const Pooling& pooling = layer.pooling();
    if (!is_float(pooling.type) || indices_bytes(pooling) != 0 || layer.input_count() < 40000)
      continue;
    ++compared;
    std::vector<double> values(layer.input_count());
    const Index negative = random.pick({2, 50});
    const bool zeros = random.one_in(2);
    for (double& value : values) {
      value = std::copysign(zeros ? 0 : random.unit(), random.one_in(negative) ? 1 : -1);
    }
    const Bytes input = encode(pooling.type, values);
    Bytes whole(output_bytes(pooling));
    Bytes sliced = whole;
    Bytes workspace(layer.workspace_bytes());
    ASSERT_TRUE(layer.run(input, whole, workspace, {}).ok());
    for (int slice = 0; slice < 8; ++slice) {
      ASSERT_TRUE(layer.run(input, sliced, workspace, {slice, 8}).ok());
    }
    ASSERT_TRUE(whole == sliced) << describe(pooling);
  }
}

TEST(Dispatch, TakesTheWidestVectorsThatALayerFills) {
  const auto chosen = [](Index channels, Index window) {
    Options options;
    options.kernel = window;
    options.stride = 2;
    return std::string(Plan({Type::s8, "hwc", {40, 40, channels}}, options).instruction_set());
  };
  const std::vector<std::string> sets = instruction_sets();
  EXPECT_EQ(chosen(64, 2), sets.front());
  EXPECT_EQ(chosen(3, 2), sets.front());
  EXPECT_EQ(chosen(16, 5), sets.back());
  // AVX-512 picks several such windows from one vector.
  EXPECT_EQ(chosen(16, 2), sets.front() == "avx512" ? sets.front() : sets.back());
}

}  // namespace
}  // namespace nnpool::testing
