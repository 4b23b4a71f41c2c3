// Holds verdicts against execution, on random layers between every two runtimes.
#include "portability/verdict.h"

#include <gtest/gtest.h>

#include <map>

#include "portability/execution.h"

namespace nnpool::portability {
namespace {

constexpr int kInputs = 12;

/// Whether some random input gives the two other outputs.
template <typename Run>
bool parts_from(const Pooling& layer, testing::Random& random, Run run) {
  for (int i = 0; i < kInputs; ++i) {
    const Values input = random_values(random, layer);
    if (!same_outputs(layer, execute(layer, input), run(input))) return true;
  }
  return false;
}

bool same_size(const Pooling& a, const Pooling& b) {
  const auto misplaced = compare_windows(a, b);
  return !misplaced || misplaced->aspect != Aspect::output_size;
}

/// The example's own shape goes through both sets of arguments again.
void expect_real(const Example& example, const Call& source, const Call& target) {
  const auto rerun = [&](const Example::Side& side, const Call& call) {
    Pooling input = side.pooling;
    input.layout = call.pooling.layout;
    Values output =
        execute(resolve_on(input, call.options, call.op).value().pooling, example.input);
    Values reported = side.output;
    reported.insert(reported.end(), side.indices.begin(), side.indices.end());
    EXPECT_TRUE(same_outputs(input, output, reported));
    return output;
  };
  const Values a = rerun(example.source, source);
  const Values b = rerun(example.target, target);
  EXPECT_FALSE(same_size(example.source.pooling, example.target.pooling) &&
               same_outputs(source.pooling, a, b));
  EXPECT_LE(input_count(example.source.pooling), input_count(source.pooling));
}

TEST(Verdict, HoldsAgainstExecution) {
  testing::Random random(1);
  std::map<Outcome, int> outcomes;
  std::map<size_t, int> kinds_of_step;
  for (int round = 0; round < 1500 && !HasFailure(); ++round) {
    const Call source = random_call(random, kRuntimes[round % std::size(kRuntimes)]);
    const Pooling& layer = source.pooling;
    for (const Runtime target : kRuntimes) {
      SCOPED_TRACE(std::to_string(round) + " " + testing::describe(layer) + " to " +
                   repertoire_of(target).title());
      const Verdict verdict = port(source, target);
      ++outcomes[verdict.outcome];
      EXPECT_EQ(verdict.reasons.empty(), verdict.outcome == Outcome::same);
      if (verdict.outcome == Outcome::same) {
        const Pooling& ported = verdict.call.value().pooling;
        EXPECT_FALSE(parts_from(layer, random, [&](const Values& x) { return execute(ported, x); }))
            << testing::describe(ported);
      } else if (verdict.example) {
        expect_real(*verdict.example, source, verdict.call.value());
      } else if (verdict.outcome == Outcome::different) {
        // Other windows can still give one output, under a clamp or an overflowing fold.
        const Pooling& ported = verdict.call.value().pooling;
        EXPECT_TRUE(compare_windows(layer, ported)) << testing::describe(ported);
        EXPECT_FALSE(
            parts_from(layer, random, [&](const Values& x) { return execute(ported, x); }));
      }
      if (!verdict.rewrite.empty()) {
        EXPECT_FALSE(parts_from(
            layer, random, [&](const Values& x) { return execute(verdict.rewrite, layer, x); }));
      }
      for (const Step& step : verdict.rewrite) ++kinds_of_step[step.index()];
    }
  }
  for (const Outcome outcome : {Outcome::same, Outcome::different, Outcome::inexpressible}) {
    EXPECT_GT(outcomes[outcome], 1000);
  }
  EXPECT_EQ(kinds_of_step.size(), std::variant_size_v<Step>);
}

TEST(Compare, GroupsAgreeWithinAndDifferBetween) {
  testing::Random random(2);
  int splits = 0;
  for (int round = 0; round < 400 && !HasFailure(); ++round) {
    const Call drawn = random_call(random, Runtime::onnx);
    if (drawn.pooling.rank != 2) continue;
    SCOPED_TRACE(testing::describe(drawn.pooling));
    const Axis* axes = drawn.pooling.axes;
    const auto readings =
        compare({drawn.pooling.type, "nchw", {1, 1, axes[0].size, axes[1].size}}, drawn.options);
    for (const Reading& a : readings) {
      EXPECT_EQ(a.group < 0, !a.refusal.empty());
      for (const Reading* b = readings.data(); b != &a; ++b) {
        if (a.group < 0 || b->group < 0) continue;
        const Pooling& x = a.pooling.value();
        const Pooling& y = b->pooling.value();
        if (a.group == b->group) {
          EXPECT_FALSE(
              parts_from(x, random, [&](const Values& input) { return execute(y, input); }));
        } else if (same_size(x, y)) {
          const Values input = parting_input({x}, {y}).value();
          EXPECT_FALSE(same_outputs(x, execute(x, input), execute(y, input)));
          ++splits;
        }
      }
    }
  }
  EXPECT_GT(splits, 100);
}

Call call_of(Runtime runtime, Type type, Index size, Options options) {
  Pooling input;
  input.type = type;
  input.axes[0].size = input.axes[1].size = size;
  options.like = runtime;
  return resolve_on(input, options).value();
}

TEST(Verdict, DependsOnTheRealSize) {
  Options stem;
  stem.kernel = 3;
  stem.stride = 2;
  stem.padding = 1;
  EXPECT_EQ(port(call_of(Runtime::onnx, Type::f32, 113, stem), Runtime::tflite).outcome,
            Outcome::same);
  const Verdict even = port(call_of(Runtime::onnx, Type::f32, 112, stem), Runtime::tflite);
  EXPECT_EQ(even.outcome, Outcome::inexpressible);
  ASSERT_EQ(even.rewrite.size(), 2U);
  EXPECT_EQ(std::get<Pad>(even.rewrite[0]).value, -kInfinity);
  EXPECT_EQ(std::get<Pool>(even.rewrite[1]).call.options.padding.rule, Padding::valid);
  EXPECT_EQ(even.example.value().input, (Values{1, 2, 3, 4}));
}

TEST(Verdict, FindsATieThatRandomInputsWouldMiss) {
  Options global;
  global.reduction = Reduction::average;
  global.global = true;
  EXPECT_EQ(port(call_of(Runtime::onnx, Type::s8, 223, global), Runtime::cmsis).outcome,
            Outcome::same);
  const Call even = call_of(Runtime::onnx, Type::s8, 224, global);
  const Verdict verdict = port(even, Runtime::cmsis);
  EXPECT_EQ(verdict.outcome, Outcome::different);
  EXPECT_STREQ(verdict.reasons.at(0).cause, "rounding");
  expect_real(verdict.example.value(), even, verdict.call.value());
}

TEST(Verdict, NeverCallsAnUnmodelledRoundingTheSame) {
  Options global;
  global.reduction = Reduction::average;
  global.global = true;
  Call mean = call_of(Runtime::tflite, Type::s8, 7, global);
  mean.op = find_operator(Runtime::tflite, "MEAN");
  EXPECT_EQ(port(mean, Runtime::cmsis).outcome, Outcome::unknown);
  EXPECT_EQ(port(mean, Runtime::tflite).outcome, Outcome::same);
}

TEST(Verdict, ProvesAFloatFoldTheSameOnlyWhereItsErrorCannotShow) {
  Options global;
  global.reduction = Reduction::average;
  global.global = true;
  global.scale = 0.037F;
  const auto to_acl = [&](Index size) {
    return port(call_of(Runtime::tflite, Type::u8, size, global), Runtime::acl).outcome;
  };
  EXPECT_EQ(to_acl(7), Outcome::same);
  EXPECT_EQ(to_acl(8), Outcome::different);
  EXPECT_EQ(to_acl(15), Outcome::unknown);
}

TEST(Verdict, RefusesAnAxisPastTheLimit) {
  Options options;
  options.kernel = 2;
  EXPECT_THROW(port(call_of(Runtime::onnx, Type::f32, kLongestAxis + 1, options), Runtime::torch),
               std::invalid_argument);
}

}  // namespace
}  // namespace nnpool::portability
