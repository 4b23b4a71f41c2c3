// Tensors above 2^31 elements, where a 32-bit offset, count or index would wrap.
//
// The inputs are untouched pages, which read as zero and take no memory, with a few cells set.
#include <algorithm>
#include <cstdlib>
#include <memory>

#include "api/layer.h"

namespace nnpool::testing {
namespace {

constexpr Index kSide = 46400;
constexpr Index kCount = kSide * kSide;
static_assert(kCount > INT32_MAX);

class Huge : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(input_, nullptr);
    input_.get()[0] = 100;
    input_.get()[kCount - 1] = 200;
  }

  /// With only the best instruction set: the reference would take minutes.
  void expect_ends(const Layer& layer, double first, double last) const {
    const Plan plan = layer.plan();
    std::vector<uint8_t> output(plan.output_count(), 1);
    plan.run(input(), output);
    EXPECT_EQ(output.front(), first) << plan.kernel();
    EXPECT_EQ(output.back(), last) << plan.kernel();
    EXPECT_EQ(std::count(output.begin(), output.end(), 0), plan.output_count() - 2)
        << plan.kernel();
  }

  [[nodiscard]] ConstBuffer input() const { return {input_.get(), kCount}; }

 private:
  std::unique_ptr<uint8_t, void (*)(void*)> input_{static_cast<uint8_t*>(std::calloc(kCount, 1)),
                                                   std::free};
};

TEST_F(Huge, OnePlane) {
  expect_ends({{Type::u8, "hw", {kSide, kSide}}, Reduction::average, 4}, 6, 13);
}

TEST_F(Huge, OneRow) { expect_ends({{Type::u8, "w", kCount}, Reduction::max, 16}, 100, 200); }

TEST_F(Huge, ChannelsLast) {
  expect_ends({{Type::u8, "hwc", {kSide / 8, kSide / 8, 64}}, Reduction::max, 4}, 100, 200);
}

TEST_F(Huge, ManyPlanes) {
  expect_ends({{Type::u8, "nchw", {kSide / 8, kSide / 8, 8, 8}}, Reduction::average}, 2, 3);
}

TEST_F(Huge, OneWindowAndItsIndex) {
  const Layer max({Type::u8, "hw", {kSide, kSide}}, Reduction::max);
  uint8_t output[1] = {};
  int64_t index[1] = {};
  max.with(&Options::return_indices, true).plan().run(input(), output, index);
  EXPECT_EQ(output[0], 200);
  EXPECT_EQ(index[0], kCount - 1);

  // 300 * 2^30 / kCount is 149.6.
  const Layer average = max.with(&Options::reduction, Reduction::average);
  average.with(&Options::output_shift, 30).plan().run(input(), output);
  EXPECT_EQ(output[0], 150);
}

// Two bytes a cell take the offsets past 2^32, where an unsigned one would wrap too.
TEST(HugeInBytes, BothLayouts) {
  const std::unique_ptr<int16_t, void (*)(void*)> input(
      static_cast<int16_t*>(std::calloc(kCount, sizeof(int16_t))), std::free);
  ASSERT_NE(input, nullptr);
  input.get()[kCount - 1] = 3200;
  for (const Tensor& tensor : {Tensor{Type::s16, "hwc", {kSide / 8, kSide / 8, 64}},
                               Tensor{Type::s16, "chw", {64, kSide / 8, kSide / 8}}}) {
    const Plan plan = Layer(tensor, Reduction::average, 8).plan();
    std::vector<int16_t> output(plan.output_count(), 1);
    plan.run({input.get(), kCount}, output);
    EXPECT_EQ(output.back(), 50) << plan.kernel();
    EXPECT_EQ(std::count(output.begin(), output.end(), 0), plan.output_count() - 1);
  }
}

}  // namespace
}  // namespace nnpool::testing
