// The limits that docs/limits.md states: right up to each one, and refused just past it.
#include <tuple>

#include "api/layer.h"

namespace nnpool::testing {
namespace {

constexpr Index power_of_two(int exponent) { return Index{1} << exponent; }

/// One window of `window` cells over an input of three: all the rest is padding.
Layer mostly_padding(Type type, Reduction reduction, Index window) {
  return Layer({type, "w", 3}, reduction, window)
      .with(&Options::padding, Padding::sides(window / 2, window - window / 2 - 3));
}

TEST(Limits, LargeIntegerAveragesDoNotOverflow) {
  for (const char* layout : {"hwc", "hw"}) {
    Shape shape = {4200, 4200, 1};
    shape.count = static_cast<int>(std::string(layout).size());
    EXPECT_TRUE(gives({{Type::u8, layout, shape}, Reduction::average}, {255}, {255}));
  }
  EXPECT_TRUE(gives({{Type::s16, "hwc", {300, 300, 2}}, Reduction::l2}, {-32767}, {32767, 32767}));
}

TEST(Limits, LargeFloatAveragesDoNotDrift) {
  EXPECT_TRUE(gives({{Type::f32, "hw", {2048, 2048}}, Reduction::average}, {0.1}, {0.1}, 1e-5));
  EXPECT_TRUE(gives({{Type::f32, "hwc", {2048, 2048, 2}}, Reduction::average}, {0.1},
                    Values(2, 0.1), 1e-5));
  EXPECT_TRUE(gives(Layer({Type::f32, "w", power_of_two(21) + 1}, Reduction::l2, power_of_two(21))
                        .with(&Options::stride, 1),
                    {0.1}, Values(2, 0.1), 1e-5));
  EXPECT_TRUE(gives({{Type::f16, "hw", {512, 512}}, Reduction::average}, {24}, {24}));
}

TEST(Limits, AnIntegerSumFitsInt32OrIsRefused) {
  const auto sum = [](Index cells) { return Layer({Type::s16, "w", cells}, Reduction::sum); };
  EXPECT_TRUE(gives(sum(65536), {-32768}, {INT32_MIN}));
  EXPECT_TRUE(refuses(sum(65537), "could overflow int32"));
  EXPECT_TRUE(gives(sum(65537).with(&Options::output_shift, 1), {-32768}, {-16384.0 * 65537}));

  for (const auto& [type, cells, value] :
       {std::tuple{Type::u8, 8421504, 255.0}, std::tuple{Type::s8, 16777216, -128.0}}) {
    EXPECT_TRUE(gives({{type, "w", cells}, Reduction::sum}, {value}, {value * cells}));
    EXPECT_TRUE(refuses({{type, "w", cells + 1}, Reduction::sum}, "could overflow int32"));
  }
}

TEST(Limits, CountedCells) {
  const auto counted = [](Type type, Reduction reduction, Index window) {
    return mostly_padding(type, reduction, window).with(&Options::count_padding, true);
  };
  const auto average = [&](Index window) {
    return counted(Type::s16, Reduction::average, window).with(&Options::output_shift, 31);
  };
  EXPECT_TRUE(gives(average(power_of_two(36)), {3200}, {300}));
  EXPECT_TRUE(refuses(average(power_of_two(36) + 1), "too many cells"));
  EXPECT_TRUE(gives(counted(Type::s16, Reduction::l2, power_of_two(31)), {32767}, {1}));
  EXPECT_TRUE(refuses(counted(Type::s16, Reduction::l2, power_of_two(31) + 1), "too many cells"));
  EXPECT_TRUE(
      gives(counted(Type::f32, Reduction::average, power_of_two(60)), {1, 1, 2}, {0x1p-58}));

  const Layer layer({Type::s8, "w", 3}, Reduction::average);
  EXPECT_TRUE(gives(layer.with(&Options::divisor, power_of_two(36)), {127}, {0}));
  EXPECT_TRUE(refuses(layer.with(&Options::divisor, power_of_two(36) + 1), "too many cells"));
}

TEST(Limits, CellsInAFloatWindow) {
  const auto counted = [](Index height, Index width) {
    return Layer({Type::f32, "hw", {1, 1}}, Reduction::average, {height, width})
        .with(&Options::padding, Padding::sides(0, {height - 1, width - 1}))
        .with(&Options::count_padding, true);
  };
  EXPECT_TRUE(gives(counted(power_of_two(32), power_of_two(31) - 1), {1}, {0x1p-63}, 1e-5));
  EXPECT_TRUE(refuses(counted(power_of_two(32), power_of_two(31)), "too many cells"));
}

// No machine holds these tensors, so they are only planned.
TEST(Limits, TheLargestTensors) {
  const auto image = [](Index width) {
    return Layer({Type::f32, "hw", {power_of_two(31), width}}, Reduction::max, 2);
  };
  EXPECT_TRUE(refuses(image(power_of_two(30)), "input shape is too large"));

  const auto bins = [](Index outputs) {
    Layer layer({Type::u8, "w", power_of_two(31)}, Reduction::max);
    return layer.with(&Options::global, false).with(&Options::output_size, outputs);
  };
  EXPECT_TRUE(refuses(bins(power_of_two(30)), "output shape is too large"));

  for (const Execution& execution : every_execution()) {
    EXPECT_EQ(image(power_of_two(30) - 2).plan(execution).output_count(),
              power_of_two(30) * (power_of_two(29) - 1));
    EXPECT_EQ(bins(power_of_two(30) - 1).plan(execution).output_count(), power_of_two(30) - 1);
  }
}

TEST(Limits, Positions) {
  const Index most = power_of_two(61) - 1;
  EXPECT_TRUE(gives(mostly_padding(Type::s8, Reduction::max, most), {1, 3, 2}, {3}));
  EXPECT_TRUE(refuses(mostly_padding(Type::s8, Reduction::max, most + 1), "position overflows"));
  const Layer layer({Type::s8, "w", 3}, Reduction::max, 2);
  EXPECT_TRUE(gives(layer.with(&Options::stride, most), {1, 2, 3}, {2}));
  EXPECT_TRUE(refuses(layer.with(&Options::stride, most + 1), "position overflows"));
}

TEST(Limits, ADilationWiderThanItsAxis) {
  const auto straddling = [](Index size) {
    return Layer({Type::s8, "w", size}, Reduction::max, 3)
        .with(&Options::stride, 1)
        .with(&Options::dilation, size + 1)
        .with(&Options::padding, Padding::same);
  };
  EXPECT_TRUE(gives(straddling(power_of_two(20)), {5}, Values(power_of_two(20), 5)));
  EXPECT_TRUE(refuses(straddling(power_of_two(20) + 1), "dilation or padding is too large"));
}

// A kernel whose time or memory grew with the window or the pads would never finish these.
TEST(Limits, AHugeWindowCostsNoMoreThanItsInput) {
  const Index huge = power_of_two(40);
  for (const Type type : {Type::f32, Type::s8}) {
    for (const Tensor& tensor : {Tensor{type, "hwc", {2, 3, 1}}, Tensor{type, "chw", {1, 2, 3}}}) {
      const auto expect = [](const Layer& layer, const Values& wanted) {
        for (const Execution& execution : every_execution()) {
          ASSERT_LT(layer.plan(execution).workspace_bytes(), 1U << 20);
        }
        EXPECT_TRUE(gives(layer, {1, 2, 3, 4, 5, 9}, wanted));
      };
      const auto same = [&](Reduction reduction, Index kernel) {
        return Layer(tensor, reduction, kernel)
            .with(&Options::stride, 1)
            .with(&Options::padding, Padding::same);
      };
      expect(same(Reduction::max, huge), Values(6, 9));
      expect(same(Reduction::average, huge), Values(6, 4));
      expect(same(Reduction::max, 3).with(&Options::dilation, huge), {1, 2, 3, 4, 5, 9});
      expect(same(Reduction::sum, 2).with(&Options::stride, huge), {12});
      expect(Layer(tensor, Reduction::min, huge).with(&Options::padding, huge - 1), {1, 2, 4, 5});
    }
  }
}

// The outer axes grow before the inner one shrinks, so the partials outnumber both tensors.
TEST(Limits, TheWorkspaceStaysInProportionToTheTensors) {
  const Layer layer = Layer({Type::u8, "dhw", {1, 1, 12}}, Reduction::max)
                          .with(&Options::global, false)
                          .with(&Options::output_size, PerAxis{250, 100, 1});
  for (const Execution& execution : every_execution()) {
    EXPECT_LE(layer.plan(execution).workspace_bytes(), (1U << 20) + 1024 * (12 + 25000));
  }
  EXPECT_TRUE(gives(layer, {1, 2, 3, 4, 5, 9, 1, 2, 3, 4, 5, 6}, Values(25000, 9)));
}

}  // namespace
}  // namespace nnpool::testing
