// The device's answers: the recorded vectors and random layers, and the cases that they miss.
#include <gtest/gtest.h>

#include "opencl/driver.h"
#include "opencl/layers.h"
#include "support/vectors.h"

namespace nnpool::testing {
namespace {

constexpr Reduction kReductions[] = {Reduction::max, Reduction::min, Reduction::average,
                                     Reduction::sum, Reduction::l2};

void expect_random_layers(const opencl::Context& context, Type type, int each) {
  Random random(static_cast<int>(type));
  for (const Reduction reduction : kReductions) {
    for (int i = 0; i < each; ++i) {
      const opencl::Plan plan(context, random_device_layer(random, type, reduction, 20000));
      ASSERT_EQ(mismatch(plan, random_input(random, plan.pooling())), "");
    }
  }
}

class EachType : public ::testing::TestWithParam<Type> {};

INSTANTIATE_TEST_SUITE_P(Values, EachType,
                         ::testing::Values(Type::f32, Type::f16, Type::bf16, Type::u8, Type::s8,
                                           Type::s16),
                         [](const auto& test) { return name_of(test.param); });

TEST_P(EachType, RandomLayersAsAGpu) { expect_random_layers(gpu(), GetParam(), 200); }

TEST_P(EachType, RandomLayersAsACpu) { expect_random_layers(cpu(), GetParam(), 60); }

TEST(Values, RecordedVectors) {
  for (const RecordedVector& vector : recorded_vectors()) {
    const opencl::Plan plan(gpu(), vector.tensor, vector.options);
    EXPECT_EQ(vector.mismatch(run(plan, vector.input).data()), "") << vector.id;
  }
}

}  // namespace
}  // namespace nnpool::testing
