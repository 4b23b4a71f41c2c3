// `identify` must recover the rules that made an output, and generated vectors must hold ties.
#include "portability/identify.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/check.h"
#include "portability/execution.h"
#include "portability/vectors.h"

namespace nnpool::portability {
namespace {

/// What a user would know: the shapes, the window and the quantisation.
Capture capture_of(const Pooling& layer, Values input) {
  Capture capture = {
      {}, {Reduction::max, Reduction::min, Reduction::average, Reduction::l2}, {}, {}};
  if (layer.reduction == Reduction::sum || layer.reduction == Reduction::lp) {
    capture.reductions = {layer.reduction};
  }
  Pooling& known = capture.known;
  known.type = layer.type;
  known.layout = Layout::channels_first;
  known.batch = layer.batch;
  known.channels = layer.channels;
  known.rank = layer.rank;
  known.p = layer.p;
  known.input = layer.input;
  known.output = layer.output;
  known.fraction_bits = layer.fraction_bits;
  for (int a = 0; a < layer.rank; ++a) {
    known.axes[a] = layer.axes[a];
    known.axes[a].pad_before = known.axes[a].pad_after = 0;
  }
  capture.output = execute(layer, input);
  capture.input = std::move(input);
  return capture;
}

bool is_searched(const Pooling& layer) {
  const auto plain = [](const Axis& axis) { return !axis.adaptive && !has_empty_window(axis); };
  return std::all_of(layer.axes, layer.axes + layer.rank, plain) && !is_clamped(layer) &&
         layer.divisor != Divisor::fixed && layer.indices == IndexOrder::none;
}

TEST(Identify, RecoversTheRulesThatMadeAnOutput) {
  testing::Random random(3);
  int unique = 0;
  int ambiguous = 0;
  for (int round = 0; round < 600 && !HasFailure(); ++round) {
    const Pooling layer = random_call(random, kRuntimes[round % std::size(kRuntimes)]).pooling;
    if (!is_searched(layer)) continue;
    SCOPED_TRACE(std::to_string(round) + " " + testing::describe(layer));
    const Identification found = identify(capture_of(layer, random_values(random, layer)));
    ASSERT_FALSE(found.matches.empty());
    const auto is_truth = [&](const Explanation& match) {
      return equivalent(match.rules, {layer});
    };
    EXPECT_TRUE(found.more || std::any_of(found.matches.begin(), found.matches.end(), is_truth));
    if (found.matches.size() == 1) {
      const Values fresh = random_values(random, layer);
      EXPECT_TRUE(same_outputs(layer, execute(layer, fresh),
                               Sample(layer.type, fresh).outputs(found.matches[0].rules)));
      ++unique;
    } else {
      ASSERT_GE(found.told_apart, 2);
      const Identification again = identify(capture_of(layer, found.telling_input));
      const auto remains = [&](const Explanation& before) {
        return std::any_of(
            again.matches.begin(), again.matches.end(),
            [&](const Explanation& after) { return equivalent(before.rules, after.rules); });
      };
      EXPECT_FALSE(std::all_of(found.matches.begin(), found.matches.end(), remains));
      ++ambiguous;
    }
  }
  EXPECT_GT(unique, 150);
  EXPECT_GT(ambiguous, 30);
}

Pooling average_of(Index window, Index stride, Index pad) {
  Pooling layer;
  layer.reduction = Reduction::average;
  layer.type = Type::s8;
  layer.layout = Layout::channels_first;
  layer.channels = 4;
  layer.axes[0] =
      layer.axes[1] = {12, (12 + 2 * pad - window) / stride + 1, window, stride, 1, pad, pad};
  return layer;
}

TEST(Identify, FindsAShiftInPlaceOfADivision) {
  const Pooling layer = average_of(2, 2, 0);
  Pooling sum = layer;
  sum.reduction = Reduction::sum;
  Capture capture = capture_of(layer, Generator(1).input({layer}, Pattern::random));
  capture.output = execute(sum, capture.input);
  for (double& total : capture.output) total = std::floor((total + 2) / 4);
  const Identification found = identify(capture);
  ASSERT_EQ(found.matches.size(), 1U);
  EXPECT_EQ(found.matches[0].summary, "takes the mean, rounds halves up");
}

TEST(Identify, GivesTheNearestRulesAndWhereTheyPart) {
  Pooling layer = average_of(3, 1, 1);
  layer.divisor = Divisor::padded_cells;
  layer.rounding = Rounding::truncate;
  Capture capture = capture_of(layer, Generator(1).input({layer}, Pattern::random));
  const double right = std::exchange(capture.output[77], capture.output[77] + 5);
  const Identification found = identify(capture);
  EXPECT_TRUE(found.matches.empty());
  EXPECT_TRUE(equivalent(found.nearest.value().rules, {layer}));
  EXPECT_EQ(found.parting.outputs, 1);
  EXPECT_EQ(found.parting.position, 77);
  EXPECT_EQ(found.parting.expected, right);
}

TEST(Vectors, TiesAreFarCommonerThanByChance) {
  const Pooling layer = average_of(6, 6, 0);
  Pooling sum = layer;
  sum.reduction = Reduction::sum;
  int ties = 0;
  int windows = 0;
  for (int seed = 0; seed < 20; ++seed) {
    for (const double total : execute(sum, Generator(seed).input({layer}, Pattern::ties))) {
      ties += std::abs(std::fmod(total, 36)) == 18 ? 1 : 0;
      ++windows;
    }
  }
  EXPECT_GT(ties, windows / 3);
}

TEST(Vectors, FitTheirTypeAndKeepFloatTotalsFinite) {
  testing::Random random(4);
  for (int round = 0; round < 200; ++round) {
    const Pooling layer = random_call(random, Runtime::onnx).pooling;
    SCOPED_TRACE(testing::describe(layer));
    for (const Pattern pattern : patterns_for(layer.type)) {
      if (pattern == Pattern::non_finite) continue;
      const Values input = Generator(round).input({layer}, pattern);
      EXPECT_EQ(testing::decode(layer.type, testing::encode(layer.type, input)), input);
      for (const double value : execute(layer, input)) ASSERT_TRUE(std::isfinite(value));
    }
  }
}

}  // namespace
}  // namespace nnpool::portability
