// What `nnpool.torch.enable()` does on every call: finds the call's plan, and runs it. In Python,
// building and hashing the key alone would cost more than a small layer.
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "array_plan.h"

namespace nnpool::python {
namespace {

constexpr size_t kMostPlans = 256;

/// All that a plan depends on. Each run of values follows its length, so no two calls share a key.
using Key = std::vector<Index>;

/// An argument of aten's is None, an integer, a flag or a list of integers.
void append(Key& key, nb::handle argument) {
  if (nb::isinstance<nb::list>(argument)) {
    const auto values = nb::borrow<nb::list>(argument);
    key.push_back(static_cast<Index>(values.size()));
    for (const nb::handle value : values) key.push_back(nb::cast<Index>(value));
  } else if (argument.is_none()) {
    key.push_back(0);
  } else {
    key.insert(key.end(), {1, nb::cast<Index>(argument)});
  }
}

Key key_of(const Array& input, int threads, const nb::tuple& arguments) {
  const Shape& shape = input.shape();
  Key key;
  key.reserve(32);
  key = {threads, static_cast<Index>(input.element().type), input.element().mask, shape.count};
  for (int d = 0; d < shape.count; ++d) key.insert(key.end(), {shape[d], input.stride(d)});
  for (const nb::handle argument : arguments) append(key, argument);
  return key;
}

/// Nothing for a tensor of a type or rank that no plan takes.
std::optional<Array> view(nb::handle x) {
  try {
    return Array::input(x);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

class PlanCache {
 public:
  /// `prepare(x, threads, *arguments)` is called once for each kind of call. It gives a `Plan` and
  /// a function that allocates its `out`, or None to decline.
  explicit PlanCache(nb::callable prepare) : prepare_(std::move(prepare)) {}

  /// The result, or None for a call that was declined.
  nb::object run(nb::handle x, int threads, const nb::tuple& arguments) {
    const std::optional<Array> input = view(x);
    if (!input) return nb::none();
    Key key = key_of(*input, threads, arguments);
    const auto found = plans_.find(key);
    // A reference of its own: another thread may empty the cache while this one runs.
    nb::object prepared;
    if (found != plans_.end()) {
      prepared = found->second;
    } else {
      prepared = prepare_(x, threads, *arguments);
      if (plans_.size() == kMostPlans) plans_.clear();
      plans_.emplace(std::move(key), prepared);
    }
    if (prepared.is_none()) return prepared;
    const auto pair = nb::borrow<nb::tuple>(prepared);
    return nb::cast<ArrayPlan&>(pair[0]).run(*input, pair[1]());
  }

 private:
  nb::callable prepare_;
  std::map<Key, nb::object> plans_;
};

}  // namespace

void bind_plan_cache(nb::module_& module) {
  nb::class_<PlanCache>(module, "PlanCache")
      .def(nb::init<nb::callable>())
      .def("run", &PlanCache::run);
}

}  // namespace nnpool::python
