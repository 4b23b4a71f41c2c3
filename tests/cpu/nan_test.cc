// A maximum finds NaN from a processor flag, and then computes its tile again. No position may
// escape that, and the caller's flags must not change.
#include <cfenv>
#include <cmath>
#include <vector>

#include "cpu/harness.h"

namespace nnpool::testing {
namespace {

NNPOOL_ON_EACH_INSTRUCTION_SET(Nan);

Pooling square(const char* layout, const Shape& shape, Index window, Index stride, NanRule nan) {
  Options options;
  options.kernel = window;
  options.stride = stride;
  options.nan = nan;
  Pooling pooling;
  EXPECT_TRUE(resolve({Type::f32, layout, shape}, options, pooling).ok());
  return pooling;
}

TEST_P(Nan, IsFoundAtEveryPosition) {
  Random random(1);
  for (const char* layout : {"hwc", "chw"}) {
    for (const auto& [window, stride] : {std::pair{1, 1}, {2, 2}, {3, 1}, {7, 1}, {9, 9}}) {
      for (const NanRule nan : {NanRule::propagate, NanRule::ignore}) {
        const Plan layer = plan(square(layout, {9, 9, 9}, window, stride, nan));
        std::vector<double> values(layer.input_count());
        for (double& value : values) value = random.unit();
        for (size_t at = 0; at < values.size(); at += 7) {
          const double number = std::exchange(values[at], at % 2 == 0 ? NAN : -NAN);
          ASSERT_TRUE(keeps_promise(layer, encode(Type::f32, values), random));
          values[at] = number;
        }
      }
    }
  }
}

TEST_P(Nan, IsFoundInALateTile) {
  Random random(2);
  for (const char* layout : {"hwc", "chw"}) {
    const Plan layer = plan(square(layout, {64, 64, 64}, 3, 2, NanRule::propagate));
    std::vector<double> values(layer.input_count(), 1);
    values[values.size() * 3 / 4] = NAN;
    ASSERT_TRUE(keeps_promise(layer, encode(Type::f32, values), random));
  }
}

TEST_P(Nan, LeavesTheCallersInvalidFlagAlone) {
  const Plan layer = plan(square("hwc", {2, 2, 16}, 2, 2, NanRule::propagate));
  std::vector<float> input(layer.input_count(), 1);
  std::vector<float> output(layer.output_count());
  for (const bool raised : {false, true}) {
    input[0] = raised ? 1 : NAN;
    std::feclearexcept(FE_INVALID);
    if (raised) std::feraiseexcept(FE_INVALID);
    layer.run(input, output);
    EXPECT_EQ(std::fetestexcept(FE_INVALID) != 0, raised);
  }
}

}  // namespace
}  // namespace nnpool::testing
