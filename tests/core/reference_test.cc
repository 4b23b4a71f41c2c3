// The reference kernel against a second statement of pooling, which shares no code with it: listed
// cells, `long double`, and the C library's rounding. At these sizes every integer total and every
// tie is exact in `long double`. The ordered folds have no exact value; recorded vectors hold them.
#include "reference/reference.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/brute_force.h"
#include "support/random.h"

namespace nnpool::testing {
namespace {

using Real = long double;

struct Place {
  Index image = 0;
  Index channel = 0;
  Index at[kMaxRank] = {};
};

/// The position of `place` in a dense tensor whose dimensions are `order`: 'n', 'c' and 's' for the
/// spatial axes, or 'r' for those reversed.
Index flatten(const Pooling& layer, Index Axis::*size, const std::string& order, Place place) {
  Index flat = 0;
  for (const char letter : order) {
    if (letter == 'n') flat = flat * layer.batch + place.image;
    if (letter == 'c') flat = flat * layer.channels + place.channel;
    for (int i = 0; i < layer.rank && (letter == 's' || letter == 'r'); ++i) {
      const int a = letter == 's' ? i : layer.rank - 1 - i;
      flat = flat * (layer.axes[a].*size) + place.at[a];
    }
  }
  return flat;
}

const char* memory_order(const Pooling& layer) {
  return layer.layout == Layout::channels_last ? "nsc" : "ncs";
}

/// One output's cells, in row-major order.
struct Gathered {
  std::vector<Real> values;
  std::vector<Index> indices;
  Real divisor = 1;
};

Gathered gather(const Pooling& layer, const Bytes& input, const Place& output) {
  Gathered window;
  std::vector<Place> places = {output};
  for (int a = 0; a < layer.rank; ++a) {
    const ListedWindow listed = list_window(layer.axes[a], output.at[a]);
    window.divisor *=
        layer.divisor == Divisor::padded_cells ? listed.padded_count : listed.cells.size();
    std::vector<Place> wider;
    for (Place place : places) {
      for (const Index cell : listed.cells) {
        place.at[a] = cell;
        wider.push_back(place);
      }
    }
    places = wider;
  }
  if (layer.divisor == Divisor::fixed) window.divisor = layer.fixed_divisor;
  const char* const kNumbering[] = {"", "s", "ncs", "ncr", "nsc", "sc"};
  for (const Place& place : places) {
    const Index at = flatten(layer, &Axis::size, memory_order(layer), place);
    window.values.push_back(element(layer.type, input.data(), at));
    window.indices.push_back(
        flatten(layer, &Axis::size, kNumbering[static_cast<int>(layer.indices)], place));
  }
  return window;
}

Range<Real> limits_of(Type type) {
  if (type == Type::u8) return {0, 255};
  if (type == Type::s8) return {-128, 127};
  if (type == Type::s16) return {-32768, 32767};
  return type == Type::s32 ? Range<Real>{INT32_MIN, INT32_MAX} : Range<Real>{-INFINITY, INFINITY};
}

struct Extreme {
  Real value;
  Index index;
};

Extreme extreme_of(const Pooling& layer, const Gathered& window) {
  const bool max = layer.reduction == Reduction::max;
  Real best = max ? limits_of(layer.type).low : limits_of(layer.type).high;
  for (std::size_t i = window.values.size(); i-- > 0;) {
    const Real value = window.values[i];
    if (std::isnan(value) && layer.nan == NanRule::propagate) return {value, window.indices[i]};
    best = max ? std::fmax(best, value) : std::fmin(best, value);
  }
  if (window.values.empty()) return {best, -1};
  // A best that is the starting value belongs to the first cell, even if that is an ignored NaN.
  const auto first = std::find(window.values.begin(), window.values.end(), best);
  const bool beaten = !std::isinf(best) || (best > 0) == max;
  return {best, window.indices[beaten ? first - window.values.begin() : 0]};
}

/// The real result, with the input's zero point taken off, in steps of the input's scale.
Real reduce(const Pooling& layer, const Gathered& window) {
  const Real zero = layer.input.zero_point;
  if (is_extreme(layer.reduction)) return extreme_of(layer, window).value - zero;

  const bool signed_powers = layer.arithmetic == Arithmetic::signed_powers;
  Real total = 0;
  for (const Real value : window.values) {
    if (layer.reduction == Reduction::lp) {
      total += std::pow(signed_powers ? value : std::abs(value), static_cast<Real>(layer.p));
    } else {
      total += (value - zero) * (layer.reduction == Reduction::l2 ? value - zero : 1);
    }
  }
  const bool nothing = window.divisor == 0 && layer.empty_window == EmptyWindow::zero;
  const Real divisor = nothing ? 1 : window.divisor;
  switch (layer.reduction) {
    case Reduction::sum: return total;
    case Reduction::l2: return std::sqrt(total / divisor);
    case Reduction::lp:
      for (int a = 0; a < layer.rank && signed_powers; ++a) total *= layer.axes[a].window;
      return std::pow(signed_powers ? total / divisor : total, static_cast<Real>(1 / layer.p));
    default:
      const Real shifted = std::floor(std::ldexp(divisor, -layer.output_shift));
      if (layer.arithmetic == Arithmetic::shifted_divisor && shifted > 0) return total / shifted;
      return std::ldexp(total, layer.output_shift) / divisor;
  }
}

Real store_integer(const Pooling& layer, Real centered) {
  const Real zero = layer.output.zero_point;
  Real stored = std::rint(centered) + zero;
  if (layer.rounding == Rounding::half_away) stored = std::round(centered + zero);
  if (layer.rounding == Rounding::half_even) stored = std::rint(centered + zero);
  if (layer.rounding == Rounding::truncate) stored = std::trunc(centered + zero);
  return stored;
}

Range<Real> allowed_integers(const Pooling& layer, const Gathered& window) {
  const Real result = reduce(layer, window);
  Range<Real> allowed = {};
  if (layer.reduction == Reduction::sum) {
    const Real stored_total = result + window.divisor * layer.input.zero_point;
    allowed.low = allowed.high = std::floor(std::ldexp(stored_total, -layer.output_shift));
  } else {
    // A ratio of scales that is no power of two is rounded, which can move a tie either way.
    const Real ratio = static_cast<Real>(layer.input.scale) / layer.output.scale;
    const Real slack = ratio == std::exp2(std::ilogb(ratio)) ? 0 : 1e-14L * std::abs(result);
    allowed = {store_integer(layer, (result - slack) * ratio),
               store_integer(layer, (result + slack) * ratio)};
  }
  const Range<Real> type = limits_of(output_type(layer));
  for (Real* bound : {&allowed.low, &allowed.high}) {
    *bound = std::clamp<Real>(*bound, layer.integer_clamp.low, layer.integer_clamp.high);
    *bound = std::clamp(*bound, type.low, type.high);
  }
  return allowed;
}

Range<Real> allowed_floats(const Pooling& layer, Gathered window) {
  const Real result = reduce(layer, window);
  for (Real& value : window.values) value = std::abs(value);
  // The reference adds in f64, and narrows to 16 bits by way of f32.
  const Real error = size_of(layer.type) == 2 ? 1e-7L : 1e-12L;
  const bool exact = is_extreme(layer.reduction) || !std::isfinite(result);
  const Real slack = exact ? 0 : error * reduce(layer, window);
  const auto store = [&](Real value) -> Real {
    const double clamped = std::clamp<Real>(value, layer.float_clamp.low, layer.float_clamp.high);
    return decode(layer.type, encode(layer.type, {clamped}))[0];
  };
  return {store(result - slack), store(result + slack)};
}

void expect_definition(const Pooling& layer, const Bytes& input) {
  Bytes output(output_bytes(layer));
  std::vector<int64_t> indices(output_count(layer));
  reference::pool(layer, input.data(), output.data(), indices.data());

  for (Index count = 0; count < output_count(layer); ++count) {
    Place place = {count % layer.batch, count / layer.batch % layer.channels};
    Index rest = count / layer.batch / layer.channels;
    for (int a = 0; a < layer.rank; rest /= layer.axes[a++].output_size) {
      place.at[a] = rest % layer.axes[a].output_size;
    }
    const Gathered window = gather(layer, input, place);
    const Range<Real> allowed =
        is_float(layer.type) ? allowed_floats(layer, window) : allowed_integers(layer, window);
    const Index at = flatten(layer, &Axis::output_size, memory_order(layer), place);
    const double got = element(output_type(layer), output.data(), at);
    ASSERT_TRUE(std::isnan(allowed.low) ? std::isnan(got)
                                        : got >= allowed.low && got <= allowed.high)
        << "output " << at << " is " << got << ", not " << allowed.low << ": " << describe(layer);
    if (layer.indices != IndexOrder::none) {
      ASSERT_EQ(indices[at], extreme_of(layer, window).index) << at << ": " << describe(layer);
    }
  }
}

class Reference : public ::testing::TestWithParam<Type> {};

TEST_P(Reference, EqualsTheDefinition) {
  const Type type = GetParam();
  Random random(static_cast<uint64_t>(type));
  for (const Reduction reduction : {Reduction::max, Reduction::min, Reduction::average,
                                    Reduction::sum, Reduction::l2, Reduction::lp}) {
    if (reduction == Reduction::lp && !is_float(type)) continue;
    for (int round = 0; round < (is_float(type) ? 60 : 250) && !HasFailure(); ++round) {
      Pooling layer = random_layer(random, type, reduction, 200);
      if (layer.arithmetic == Arithmetic::float_fold ||
          layer.arithmetic == Arithmetic::fixed_fold) {
        layer.arithmetic = Arithmetic::exact;
      }
      expect_definition(layer, random_input(random, layer));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(EveryType, Reference,
                         ::testing::Values(Type::f32, Type::f16, Type::bf16, Type::f64, Type::u8,
                                           Type::s8, Type::s16),
                         [](const auto& test) { return name_of(test.param); });

}  // namespace
}  // namespace nnpool::testing
