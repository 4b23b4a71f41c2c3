// Every instruction set against the recorded vectors, and against the reference on random layers.
// `--gtest_random_seed=N` draws other layers, and NNPOOL_TEST_LAYERS sets how many.
#include <cstdlib>

#include "core/numbers.h"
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

}  // namespace
}  // namespace nnpool::testing
