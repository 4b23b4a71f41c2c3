#include "support/random.h"

#include <cmath>

#include "conventions/sizes.h"
#include "core/check.h"

namespace nnpool::testing {
namespace {

enum class Geometry { common, odd, wide, adaptive, global };

/// Leaves the output size at 0, which the check refuses, if the window does not fit.
Axis random_axis(Random& random, Geometry geometry, Index size, const Axis& sibling) {
  Axis axis;
  axis.size = size;
  axis.output_size = 0;
  switch (geometry) {
    case Geometry::adaptive:
      axis.adaptive = true;
      axis.output_size = random.between(1, random.one_in(4) ? size + 3 : size / 2 + 1);
      return axis;
    case Geometry::global: axis.window = size; break;
    case Geometry::common:
      axis.window = random.one_in(5) ? random.between(1, 4) : sibling.window;
      axis.stride = random.one_in(5) ? random.between(1, 4) : sibling.stride;
      break;
    case Geometry::odd:
      axis.window = random.between(1, 7);
      axis.stride = random.between(1, 5);
      axis.dilation = random.pick<Index>({1, 1, 1, 2, 3, 7});
      break;
    case Geometry::wide:
      axis.window = random.between(1, size + 2);
      axis.stride = random.pick<Index>({1, 1, 2, 3, axis.window});
      break;
  }
  if (geometry != Geometry::global && !random.one_in(3)) {
    const Index most_pad = random.one_in(8) ? extent(axis) + 1 : extent(axis) / 2;
    axis.pad_before = random.one_in(30) ? -1 : random.between(0, most_pad);
    axis.pad_after = random.between(0, most_pad);
  }
  count_outputs(Convention{}, random.one_in(4), axis);
  return axis;
}

void randomize_shape(Random& random, Pooling& pooling) {
  pooling.layout = random.pick({Layout::channels_last, Layout::channels_first});
  pooling.batch = random.pick<Index>({1, 1, 2, 3});
  pooling.channels = random.one_in(2) ? random.pick<Index>({1, 1, 2, 3, 4, 8, 16, 32, 64, 128})
                                      : random.between(1, random.pick<Index>({20, 70, 300}));
  pooling.rank = random.pick({1, 2, 2, 2, 2, 3});
  pooling.negative_pads = true;
  const Geometry geometry =
      random.pick({Geometry::common, Geometry::common, Geometry::common, Geometry::odd,
                   Geometry::odd, Geometry::wide, Geometry::adaptive, Geometry::global});
  Axis usual;
  usual.window = random.between(2, 3);
  usual.stride = random.between(1, 2);
  for (int a = 0; a < pooling.rank; ++a) {
    const Index most_size = random.pick<Index>({4, 9, 20, 40, 150, pooling.rank == 1 ? 9000 : 600});
    pooling.axes[a] = random_axis(random, geometry, random.between(1, most_size), usual);
  }
}

int32_t random_stored(Random& random, Type type) {
  const Range<int32_t> range = integer_range(type);
  return static_cast<int32_t>(random.between(range.low, range.high));
}

void randomize_integer_rules(Random& random, Pooling& pooling) {
  const auto scale = [&] {
    return random.one_in(2) ? random.pick({0.25F, 0.5F, 1.0F})
                            : static_cast<float>(0.1 + random.unit());
  };
  if (random.one_in(2)) pooling.input = {scale(), random_stored(random, pooling.type)};
  pooling.output = pooling.input;
  if (random.one_in(10)) pooling.output.scale = scale();
  if (random.one_in(10)) pooling.output.zero_point = random_stored(random, pooling.type);
  pooling.rounding = random.pick({Rounding::half_away, Rounding::half_away, Rounding::truncate,
                                  Rounding::half_even, Rounding::half_even_centered});
  if (random.one_in(8)) pooling.output_shift = random.pick({1, 2, 3, 7, 31});
  if (is_mean(pooling.reduction) && random.one_in(6)) {
    pooling.arithmetic =
        random.pick({Arithmetic::shifted_divisor, Arithmetic::float_fold, Arithmetic::fixed_fold});
    pooling.fraction_bits = static_cast<int>(random.between(1, 8 * size_of(pooling.type) - 2));
  }
  if (random.one_in(3)) {
    pooling.integer_clamp = {random_stored(random, pooling.type),
                             random.one_in(2) ? INT32_MAX : random_stored(random, pooling.type)};
  }
}

void randomize_float_rules(Random& random, Pooling& pooling) {
  if (is_extreme(pooling.reduction) && random.one_in(3)) pooling.nan = NanRule::ignore;
  if (pooling.reduction == Reduction::lp) {
    pooling.p = random.pick({1.0, 2.0, 3.0, 4.0, 1.5, 0.5});
    // An odd signed power can cancel, and the root of what is left has no bounded error.
    if (pooling.p != 3 && random.one_in(3)) pooling.arithmetic = Arithmetic::signed_powers;
  }
  if (random.one_in(3)) {
    const double largest = largest_finite(pooling.type);
    pooling.float_clamp = random.pick<Range<double>>(
        {{0, kInfinity}, {0, 6}, {-1, 1}, {-largest, largest}, {-kInfinity, -0.3}, {0.1, 1e300}});
  }
}

void randomize_rules(Random& random, Pooling& pooling) {
  pooling.divisor = random.pick({Divisor::input_cells, Divisor::padded_cells});
  if (is_mean(pooling.reduction) && random.one_in(10)) {
    pooling.divisor = Divisor::fixed;
    pooling.fixed_divisor = random.between(1, random.pick<Index>({12, 100000}));
  }
  pooling.empty_window =
      random.pick({EmptyWindow::refuse, EmptyWindow::identity, EmptyWindow::zero});
  if (is_extreme(pooling.reduction) && random.one_in(5)) {
    pooling.indices =
        random.pick({IndexOrder::plane, IndexOrder::channels_first, IndexOrder::column_major,
                     IndexOrder::channels_last, IndexOrder::image});
  }
  if (is_float(pooling.type)) {
    randomize_float_rules(random, pooling);
  } else {
    randomize_integer_rules(random, pooling);
  }
}

}  // namespace

Pooling random_layer(Random& random, Type type, Reduction reduction, Index most_elements) {
  for (;;) {
    Pooling pooling;
    pooling.type = type;
    pooling.reduction = reduction;
    randomize_shape(random, pooling);
    randomize_rules(random, pooling);
    if (!check(pooling).ok()) continue;
    // The last bound keeps the reference quick.
    if (input_count(pooling) <= most_elements && output_count(pooling) <= most_elements &&
        output_count(pooling) * most_cells(pooling) <= 20 * most_elements) {
      return pooling;
    }
  }
}

Bytes random_input(Random& random, const Pooling& pooling) {
  const Type type = pooling.type;
  const Index style = random.between(0, 5);
  const int32_t center = random_stored(random, type);
  const int rarity = random.pick({2, 20, 2000});
  const auto next_integer = [&]() -> double {
    const Range<int32_t> range = integer_range(type);
    if (style == 0) return random.pick({range.low, range.high});
    if (style == 1) return center % 2 == 0 ? range.low : range.high;
    if (style == 2) return clamped(center + static_cast<int32_t>(random.between(-1, 1)), range);
    return random_stored(random, type);
  };
  const auto next_float = [&]() -> double {
    if (style == 0 && random.one_in(rarity)) {
      return random.pick<double>({NAN, -NAN, kInfinity, -kInfinity, 0.0, -0.0});
    }
    if (style == 1) return static_cast<double>(random.between(-2, 2));
    if (style == 2) return -0.01 - 3 * random.unit();
    return 16 * random.unit() - 8;
  };
  Bytes input(input_bytes(pooling));
  const Index count = input_count(pooling);
  for (Index at = 0; at < count; ++at) {
    set_element(type, input.data(), at, is_float(type) ? next_float() : next_integer());
  }
  return input;
}

}  // namespace nnpool::testing
