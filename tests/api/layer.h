// A layer in one expression, and its result on every back end, for the tests of the API.
#ifndef NNPOOL_TESTS_API_LAYER_H_
#define NNPOOL_TESTS_API_LAYER_H_

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "nnpool/nnpool.h"
#include "support/tensors.h"

namespace nnpool::testing {

using Values = std::vector<double>;

struct Layer {
  Tensor tensor;
  Options options;

  /// With no kernel, it is global.
  Layer(Tensor input, Reduction reduction, PerAxis kernel = {}, Runtime like = Runtime::none)
      : tensor(input) {
    options.reduction = reduction;
    options.kernel = kernel;
    options.global = kernel.count == 0;
    options.like = like;
  }

  /// A copy with one option changed.
  template <typename T, typename Value = T>
  [[nodiscard]] Layer with(T Options::*option, const Value& value) const {
    Layer changed = *this;
    changed.options.*option = value;
    return changed;
  }

  [[nodiscard]] Plan plan(const Execution& execution = {}) const {
    return {tensor, options, execution};
  }
};

/// The CPU back end on each instruction set, then the reference.
inline std::vector<Execution> every_execution() {
  std::vector<Execution> executions;
  for (const std::string& name : instruction_sets())
    executions.emplace_back().instruction_set = name;
  executions.emplace_back().backend = Backend::reference;
  return executions;
}

inline Bytes output_of(const Plan& plan, const Bytes& input) {
  Bytes output(output_bytes(plan.pooling()), kUnwritten);
  plan.run(input, output);
  return output;
}

/// `count` copies of `value`.
inline Bytes filled(Type type, Index count, double value) {
  Bytes tensor = encode(type, {value});
  const std::size_t bytes = count * tensor.size();
  tensor.reserve(bytes);
  for (std::size_t done = tensor.size(); done < bytes; done = tensor.size()) {
    tensor.resize(std::min(2 * done, bytes));
    std::copy_n(tensor.begin(), tensor.size() - done, tensor.begin() + done);
  }
  return tensor;
}

/// Whether every back end gives `wanted`, to within a relative `tolerance`. One input value stands
/// for a tensor filled with it.
inline ::testing::AssertionResult gives(const Layer& layer, const Values& values,
                                        const Values& wanted, double tolerance = 0) {
  const Type type = layer.tensor.type;
  const Bytes input = values.size() == 1
                          ? filled(type, static_cast<Index>(layer.plan().input_count()), values[0])
                          : encode(type, values);
  const auto near = [&](double got, double value) {
    return got == value || std::abs(got - value) <= tolerance * std::abs(value) ||
           (std::isnan(got) && std::isnan(value));
  };
  for (const Execution& execution : every_execution()) {
    const Plan plan = layer.plan(execution);
    const Values got = decode(plan.output_type(), output_of(plan, input));
    if (!std::equal(got.begin(), got.end(), wanted.begin(), wanted.end(), near)) {
      return ::testing::AssertionFailure() << plan.kernel() << " on " << plan.instruction_set()
                                           << " gives " << ::testing::PrintToString(got);
    }
  }
  return ::testing::AssertionSuccess();
}

/// The message of the `Error` that `action` throws, or "accepted".
template <typename Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

/// Whether every back end refuses the layer with a message that holds `words`.
inline ::testing::AssertionResult refuses(const Layer& layer, const std::string& words) {
  for (const Execution& execution : every_execution()) {
    const std::string message = error_of([&] { return layer.plan(execution); });
    if (message.find(words) == std::string::npos) return ::testing::AssertionFailure() << message;
  }
  return ::testing::AssertionSuccess();
}

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_API_LAYER_H_
