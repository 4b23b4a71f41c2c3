// Recorded vectors and seeded random layers, through every entry point.
#include <gtest/gtest.h>

#include "conventions/sizes.h"
#include "core/numbers.h"
#include "mcu/trial.h"
#include "support/random.h"
#include "support/vectors.h"

namespace nnpool::testing {
namespace {

void expect_no_fault(std::vector<Trial>& trials) {
  run(trials);
  int faults = 0;
  for (const Trial& trial : trials) {
    const std::string fault = trial.fault();
    if (!fault.empty() && ++faults <= 5) ADD_FAILURE() << fault;
  }
  EXPECT_EQ(faults, 0);
}

/// The entry points that stand in for the function that a vector was recorded from.
std::vector<Route> routes_for(const RecordedVector& vector) {
  const Pooling& pooling = vector.pooling;
  switch (vector.options.like) {
    case Runtime::cmsis:
      if (vector.function.find("q7") != std::string::npos) return {Route::cpp, Route::cmsis_q7};
      if (pooling.type != Type::s8 || pooling.batch != 1) return {Route::cpp, Route::cmsis_nn};
      return {Route::cpp, Route::cmsis_nn, Route::cmsis_5, Route::cmsis_5_opt};
    case Runtime::tflite: return {Route::cpp, Route::tflm};
    case Runtime::nnom:
      if (pooling.reduction == Reduction::sum) return {Route::cpp};
      return {Route::cpp, Route::nnom};
    default:
      return is_ordered_fold(pooling.arithmetic) ? std::vector<Route>{} : std::vector{Route::cpp};
  }
}

TEST(Firmware, GivesTheRecordedOutputs) {
  std::vector<Trial> trials;
  std::vector<const RecordedVector*> sources;
  for (const RecordedVector& vector : recorded_vectors()) {
    for (const Route route : routes_for(vector)) {
      Call call = call_for(route, vector.pooling);
      call.padding = vector.options.padding.rule;
      call.activation = vector.options.activation;
      call.global = vector.options.global;
      call.at_back = trials.size() % 2;
      // TFLite's operator and NNoM's layers take no pads or clamp, though their kernels do.
      const bool by_rule = call.padding != Padding::given || vector.options.global;
      const bool clamps =
          vector.options.clamp.low != -kInfinity || vector.options.clamp.high != kInfinity;
      if ((route == Route::tflm || route == Route::nnom) && (!by_rule || clamps)) continue;
      trials.emplace_back(call).input = vector.input;
      sources.push_back(&vector);
    }
  }
  expect_no_fault(trials);
  for (size_t i = 0; i < trials.size(); ++i) {
    ASSERT_TRUE(trials[i].layer) << sources[i]->id;
    EXPECT_EQ(sources[i]->mismatch(trials[i].output.data()), "") << sources[i]->id;
  }
  for (const Route route :
       {Route::cmsis_nn, Route::cmsis_5, Route::cmsis_q7, Route::tflm, Route::nnom}) {
    const auto on_route = [route](const Trial& trial) { return trial.call.route == route; };
    EXPECT_GE(std::count_if(trials.begin(), trials.end(), on_route), 40) << static_cast<int>(route);
  }
}

/// Axes of the kinds that have kernels of their own, and of the kinds between them.
CallAxis random_axis(Random& random, Index size, Index window, Index stride) {
  Axis axis = {size, 1, window, stride};
  if (random.one_in(2))
    place_same(random.pick({SameRule::needed, SameRule::centered}), false, axis);
  if (random.one_in(8)) {
    axis.pad_before = random.between(0, window + 1);
    axis.pad_after = random.between(0, window + 1);
  }
  count_outputs(Convention{}, random.one_in(6), axis);
  Pooling pooling;
  pooling.axes[1] = axis;
  return call_for(Route::cpp, pooling).columns;
}

void randomize_geometry(Random& random, Call& call) {
  call.flat = 0;
  call.batch = random.pick({1, 1, 1, 2, 3});
  call.channels = static_cast<int32_t>(
      random.one_in(2) ? random.pick<Index>({1, 1, 1, 2, 3, 4, 8, 12, 16, 24, 32, 48, 64, 80})
                       : random.between(1, random.pick<Index>({20, 100})));
  const Index room = 5000 / (call.batch * call.channels);
  const Index height = random.one_in(5) ? 1 : random.between(1, random.pick<Index>({6, 12, 20}));
  const Index width =
      random.between(1, clamped<Index>(room / height, {4, random.pick<Index>({12, 40, 600})}));
  const Index window = random.pick<Index>({1, 2, 2, 2, 3, 3, 3, 4, 5, 5, 7, 8});
  const Index stride = random.pick<Index>({1, 1, 2, 2, 3, window});
  const Index kind = random.between(0, 9);
  const auto axis = [&](Index size) {
    if (kind == 0) return CallAxis{static_cast<int32_t>(size), 1, static_cast<int32_t>(size)};
    if (kind == 1) return random_axis(random, size, random.between(1, size), random.between(1, 9));
    if (kind == 2) return random_axis(random, size, random.between(1, 5), random.between(1, 3));
    return random_axis(random, size, size == 1 ? 1 : window, stride);
  };
  call.rows = axis(height);
  call.columns = axis(width);
  call.global = kind == 0;
}

/// A call with the rules of `random_layer`, which are now and then some that firmware refuses.
Call random_call(Random& random, Route route) {
  const Type type = random.pick(
      {Type::s8, Type::s8, Type::s8, Type::u8, Type::s16, Type::s16, Type::f16, Type::f32});
  const Reduction other = is_float(type) && random.one_in(2) ? Reduction::l2 : Reduction::sum;
  const Reduction reduction =
      random.one_in(6) ? other : random.pick({Reduction::max, Reduction::average});
  Pooling rules;
  do {
    rules = random_layer(random, type, reduction, 3000);
  } while (rules.rank == 3 || rules.axes[0].adaptive);
  Call call = call_for(route, rules);
  if (!random.one_in(5)) randomize_geometry(random, call);
  if (route == Route::tflm || route == Route::nnom || random.one_in(3)) {
    call.padding = random.pick({Padding::same, Padding::valid});
    if (route == Route::c && random.one_in(3)) call.padding = Padding::same_lower;
    // The C API refuses pads beside a rule.
    if (route == Route::c && !random.one_in(10)) {
      for (CallAxis* a : {&call.rows, &call.columns}) a->pad_before = a->pad_after = 0;
    }
  }
  call.ceil_mode = random.one_in(3);
  call.activation =
      random.one_in(2) ? Activation::none : static_cast<Activation>(random.between(1, 3));
  call.configured = random.one_in(2);
  call.at_back = random.one_in(2);
  call.gap = random.one_in(2) ? 0 : static_cast<int32_t>(random.between(1, 3));
  if (random.one_in(30)) call.mishap = static_cast<Mishap>(random.between(1, 5));
  call = expressible(call);
  set_output_sizes(call);
  if (random.one_in(20)) {
    CallAxis& a = random.one_in(2) ? call.rows : call.columns;
    *random.pick({&a.size, &a.output_size, &a.window, &a.stride, &a.pad_before, &call.channels,
                  &call.batch}) = random.pick({0, -7});
  }
  return call;
}

class RandomCalls : public ::testing::TestWithParam<std::pair<Route, int>> {};

TEST_P(RandomCalls, MatchTheReferenceOrAreRefused) {
  const auto [route, count] = GetParam();
  Random random(static_cast<uint64_t>(route) + 1);
  std::vector<Trial> trials;
  int taken = 0;
  while (static_cast<int>(trials.size()) < count) {
    const Call call = expressible(random_call(random, route));
    const std::optional<Pooling> layer = meaning(call);
    if (layer && (input_count(*layer) > 12000 || output_count(*layer) > 12000 ||
                  output_count(*layer) * most_cells(*layer) > 100000))
      continue;
    Trial& trial = trials.emplace_back(call);
    if (layer) trial.input = random_input(random, *layer);
    taken += layer ? 1 : 0;
  }
  EXPECT_GT(taken, count / 2);
  EXPECT_LT(taken, count);
  expect_no_fault(trials);
}

INSTANTIATE_TEST_SUITE_P(
    Firmware, RandomCalls,
    ::testing::Values(std::pair(Route::cpp, 2500), std::pair(Route::c, 800),
                      std::pair(Route::cmsis_nn, 2500), std::pair(Route::cmsis_5, 200),
                      std::pair(Route::cmsis_5_opt, 100), std::pair(Route::cmsis_q7, 200),
                      std::pair(Route::tflm, 1000), std::pair(Route::nnom, 2000)));

/// A reciprocal's error grows with the total, so this tries the totals on both sides of the
/// outermost steps of the result, and of those around zero, for every number of cells.
TEST(Firmware, DividesExactlyAtTheEndsOfEachRange) {
  constexpr int kSteps = 6;
  std::vector<Trial> trials;
  for (const auto& [route, type] :
       {std::pair(Route::cmsis_nn, Type::s8), std::pair(Route::cmsis_nn, Type::s16),
        std::pair(Route::cpp, Type::u8), std::pair(Route::nnom, Type::s8),
        std::pair(Route::nnom, Type::s16)}) {
    const Range<int32_t> range = integer_range(type);
    for (int32_t cells = 1; cells <= 260; ++cells) {
      Call call;
      call.route = route;
      call.type = type;
      call.reduction = Reduction::average;
      call.channels = 6 * kSteps;
      call.columns = {cells, 1, cells};
      Trial& trial = trials.emplace_back(call);
      const int32_t bases[kSteps] = {range.low, range.low + 1,  larger(range.low, -1),
                                     0,         range.high - 2, range.high - 1};
      const int32_t extras[6] = {0, 1, cells / 2 - 1, cells / 2, cells / 2 + 1, cells - 1};
      for (int32_t cell = 0; cell < cells; ++cell) {
        for (int32_t c = 0; c < call.channels; ++c) {
          const int32_t value = bases[c / 6] + (cell < extras[c % 6] ? 1 : 0);
          set_element(type, trial.input.data(), cell * call.channels + c, value);
        }
      }
    }
  }
  expect_no_fault(trials);
}

}  // namespace
}  // namespace nnpool::testing
