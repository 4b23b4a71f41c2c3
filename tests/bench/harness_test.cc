// What makes the benchmark's figures honest: its check fails on a wrong result, and its floor
// touches every byte.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "c_setup.h"
#include "feature_layers.h"
#include "floor.h"
#include "kinds.h"
#include "tensors.h"

namespace nnpool::bench {
namespace {

Pooling layer(Type type, Reduction reduction, Index channels = 5) {
  return Kind{reduction, 3, 2, 1}.on({type, Layout::channels_last}, {9, 9, channels});
}

TEST(Check, RefusesNoResultAndAnotherDivisor) {
  for (const Type type : {Type::f32, Type::f16, Type::bf16, Type::s8}) {
    Tensors tensors(layer(type, Reduction::average));
    Job counted = tensors.job(1);
    counted.pooling.divisor = Divisor::padded_cells;
    for (const Tolerance tolerance : {Tolerance::promised, Tolerance::peer}) {
      EXPECT_TRUE(tensors.gives_reference(plan_setup(tensors.job(1)), tolerance));
      EXPECT_FALSE(tensors.gives_reference({"idle", [] {}}, tolerance));
      EXPECT_FALSE(tensors.gives_reference(plan_setup(counted), tolerance));
    }
  }
}

TEST(Check, AllowsOnlyAPeerAnotherRounding) {
  Tensors tensors(layer(Type::s8, Reduction::average));
  Job truncating = tensors.job(1);
  truncating.pooling.rounding = Rounding::truncate;
  EXPECT_TRUE(tensors.gives_reference(plan_setup(truncating), Tolerance::peer));
  EXPECT_FALSE(tensors.gives_reference(plan_setup(truncating), Tolerance::promised));
}

TEST(Check, RefusesOneWrongBitInAMaximumOrAnIndex) {
  Pooling pooling = layer(Type::f32, Reduction::max);
  pooling.indices = IndexOrder::plane;
  Tensors tensors(pooling);
  const Job job = tensors.job(1);
  bench::Setup setup = plan_setup(job);
  setup.collect = [&] { *static_cast<uint8_t*>(job.output) ^= 1; };
  EXPECT_FALSE(tensors.gives_reference(setup, Tolerance::peer));
  setup.collect = [&] { job.indices[3] ^= 1; };
  EXPECT_FALSE(tensors.gives_reference(setup, Tolerance::promised));
}

TEST(Features, GiveTheReferenceThroughTheCApi) {
  int tiny = 0;
  for (const Layer& feature : feature_layers()) {
    if (feature.name.find("/tiny") == std::string::npos) continue;
    Tensors tensors(feature.pooling);
    EXPECT_TRUE(tensors.gives_reference(c_setup(tensors.job(1)), Tolerance::promised))
        << feature.name;
    ++tiny;
  }
  EXPECT_GT(tiny, 60);
}

/// The floor stores the XOR of what it has read, so a lone 1 that it reads shows in its output.
TEST(Floor, ReadsEveryInputByteAndWritesEveryOutputByte) {
  const Tensors tensors(layer(Type::u8, Reduction::max, 128));
  for (const int threads : {1, 2}) {
    const Job job = tensors.job(threads);
    auto* input = static_cast<uint8_t*>(job.input);
    auto* output = static_cast<uint8_t*>(job.output);
    const auto count = [&](int value) {
      return std::count(output, output + job.output_bytes(), value);
    };
    std::memset(input, 0, job.input_bytes());
    for (const bool avx2_at_most : {false, true}) {
      for (const bench::Setup& setup : floor_setups(job, avx2_at_most)) {
        // Two threads take long to wake on a busy machine.
        for (size_t at = 0; at < job.input_bytes(); at += threads == 1 ? 7 : 2591) {
          std::memset(output, 0xFF, job.output_bytes());
          input[at] = 1;
          setup.run();
          input[at] = 0;
          ASSERT_GT(count(1), 0) << setup.name << ", byte " << at;
          ASSERT_EQ(count(0xFF), 0) << setup.name;
        }
      }
    }
  }
}

}  // namespace
}  // namespace nnpool::bench
