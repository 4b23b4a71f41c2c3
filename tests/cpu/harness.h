// Runs a layer on one instruction set, with every buffer against a guard page.
#ifndef NNPOOL_TESTS_CPU_HARNESS_H_
#define NNPOOL_TESTS_CPU_HARNESS_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "nnpool/nnpool.h"
#include "support/compare.h"
#include "support/guarded.h"
#include "support/random.h"

namespace nnpool::testing {

inline Plan plan_on(const std::string& instruction_set, const Pooling& pooling) {
  Execution execution;
  execution.instruction_set = instruction_set;
  return Plan(pooling, execution);
}

/// The side, the alignment and the number of slices are random. Slices run from the last to the
/// first, so one that writes past its end spoils the result.
inline ::testing::AssertionResult keeps_promise(const Plan& plan, const Bytes& cells,
                                                Random& random) {
  const Pooling& pooling = plan.pooling();
  const auto side = random.one_in(4) ? Guarded::Side::front : Guarded::Side::back;
  const size_t gap = random.one_in(4) ? 1 : 0;
  const Guarded input(cells.size(), side, gap);
  const Guarded output(output_bytes(pooling), side, gap);
  const Guarded indices(indices_bytes(pooling), side, gap);
  const Guarded workspace(plan.workspace_bytes(), side, gap);
  std::copy(cells.begin(), cells.end(), input.data());

  const int slices = random.pick({1, 1, 2, 5});
  for (int slice = slices - 1; slice >= 0; --slice) {
    const Status status = plan.run(input, output, workspace, {slice, slices}, indices);
    if (!status.ok()) return ::testing::AssertionFailure() << status.message();
  }
  std::string fault = mismatch(pooling, cells.data(), output.data(), indices.data());
  if (!output.surroundings_intact() || !indices.surroundings_intact() ||
      !workspace.surroundings_intact() || !std::equal(cells.begin(), cells.end(), input.data())) {
    fault = "a stray write: " + describe(pooling);
  }
  if (fault.empty()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << fault << " (" << plan.kernel() << ", " << plan.instruction_set() << ")";
}

/// The base of a test that runs once for each instruction set.
class OnEachInstructionSet : public ::testing::TestWithParam<std::string> {
 protected:
  static Plan plan(const Pooling& pooling) { return plan_on(GetParam(), pooling); }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a class's name.
#define NNPOOL_ON_EACH_INSTRUCTION_SET(Suite)                                   \
  class Suite : public OnEachInstructionSet {};                                 \
  INSTANTIATE_TEST_SUITE_P(Cpu, Suite, ::testing::ValuesIn(instruction_sets()), \
                           [](const auto& test) { return test.param; })
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_CPU_HARNESS_H_
