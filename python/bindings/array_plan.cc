#include "array_plan.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "core/numbers.h"

namespace nnpool::python {
namespace {

/// A smaller layer ends sooner than another thread could wake up and take the GIL.
constexpr Index kElementsWorthTheGil = 2048;

class HostRunner final : public Runner {
 public:
  HostRunner(const Pooling& pooling, const Execution& execution) : plan_(pooling, execution) {}

  void run(ConstBuffer input, Buffer output, Buffer indices) const override {
    plan_.run(input, output, indices);
  }
  [[nodiscard]] std::string kernel() const override { return plan_.kernel(); }
  [[nodiscard]] std::string target() const override { return plan_.instruction_set(); }

 private:
  Plan plan_;
};

void require_match(const Array& array, const char* name, Element element, const Shape& shape) {
  if (!std::equal(shape.begin(), shape.end(), array.shape().begin(), array.shape().end())) {
    refuse(std::string(name) + " must have shape " + show(to_tuple(shape)) + ", not " +
           show(to_tuple(array.shape())));
  }
  if (array.element() != element) {
    refuse(std::string(name) + " must have type " + nb::str(dtype_of(element)).c_str() + ", not " +
           nb::str(dtype_of(array.element())).c_str());
  }
}

}  // namespace

ArrayPlan::ArrayPlan(Element element, const Shape& shape, nb::handle reduction,
                     const nb::dict& keywords)
    : layer_(parse_layer(element, shape, reduction, keywords, &placement_)) {
  const std::string& layout = layer_.layout;
  const bool batched = layout[0] == 'n' || layout[0] == 'N';
  Tensor tensor = layer_.tensor();
  empty_ = batched && shape.count > 0 && shape[0] == 0;
  if (empty_) tensor.shape.values[0] = 1;
  if (const Status status = resolve(tensor, layer_.options, pooling_); !status.ok()) {
    throw Error(status);
  }
  output_shape_ = nnpool::output_shape(layer_.tensor(), pooling_);
  const bool stays_mask = element.mask && is_extreme(pooling_.reduction) &&
                          !requantizes(pooling_) && pooling_.integer_clamp.low <= 1;
  output_element_ = {output_type(pooling_), stays_mask};

  if (layout.find_first_of("cC") != std::string::npos) {
    int* const first = flipped_order_.data() + (batched ? 1 : 0);
    int* const end = flipped_order_.data() + shape.count;
    std::rotate(first, pooling_.layout == Layout::channels_last ? end - 1 : first + 1, end);
  }
}

nb::object ArrayPlan::run(const Array& input, nb::handle out) {
  require_match(input, "input", layer_.element, layer_.shape);
  const bool indexed = layer_.options.return_indices;
  Array values;
  Array indices;
  if (indexed && PyTuple_Check(out.ptr()) && nb::len(out) == 2) {
    values = Array::output(nb::object(out[0]));
    indices = Array::output(nb::object(out[1]));
    require_match(indices, "out[1]", {Type::s64}, output_shape_);
  } else if (!out.is_none()) {
    values = Array::output(out);
  }
  if (values.exists()) require_match(values, "out", output_element_, output_shape_);

  const bool flipped = runs_flipped(input, values);
  const Order& order = flipped ? flipped_order_ : kRowMajor;
  const Runner& chosen = runner(flipped);
  if (!values.exists()) values = input.allocate(output_element_, output_shape_, order);
  if (indexed && !indices.exists()) indices = input.allocate({Type::s64}, output_shape_, order);
  if (!empty_) {
    const bool dense = input.is_dense(order) && values.is_dense(order) && indices.is_dense(order);
    dense ? run_dense(chosen, input, values, indices)
          : run_through_copies(chosen, order, input, values, indices);
  }
  return indexed ? nb::make_tuple(values.object(), indices.object()) : values.object();
}

bool ArrayPlan::runs_flipped(const Array& input, const Array& output) const {
  const bool declared = input.is_dense(kRowMajor);
  if (declared && output.is_dense(kRowMajor)) return false;
  if (flipped_order_ == kRowMajor) return false;
  if (input.is_dense(flipped_order_)) return true;
  const int last = input.shape().count - 1;
  const int innermost = flipped_order_[last];
  return !declared && input.shape()[innermost] > 1 && input.stride(innermost) != 0 &&
         std::abs(input.stride(innermost)) < std::abs(input.stride(last));
}

const Runner& ArrayPlan::runner(bool flipped) {
  std::unique_ptr<const Runner>& kept = runners_[flipped ? 1 : 0];
  if (kept) return *kept;
  Pooling pooling = pooling_;
  if (flipped) {
    pooling.layout =
        pooling.layout == Layout::channels_last ? Layout::channels_first : Layout::channels_last;
  }
  std::unique_ptr<const Runner> made =
      placement_.opencl ? make_opencl_runner(pooling, placement_.device)
                        : std::make_unique<HostRunner>(pooling, placement_.execution);
  // Compiling for a device releases the GIL, so another thread may have finished first.
  if (!kept) kept = std::move(made);
  return *kept;
}

void ArrayPlan::run_dense(const Runner& runner, const Array& input, const Array& values,
                          const Array& indices) const {
  const Buffer source = input.buffer();
  std::optional<nb::gil_scoped_release> unlocked;
  if (std::max(input_count(pooling_), output_count(pooling_)) >= kElementsWorthTheGil) {
    unlocked.emplace();
  }
  runner.run({source.data, source.bytes}, values.buffer(),
             indices.exists() ? indices.buffer() : Buffer());
}

void ArrayPlan::run_through_copies(const Runner& runner, const Order& order, const Array& input,
                                   const Array& values, const Array& indices) const {
  if (values.overlaps(input) ||
      (indices.exists() && (indices.overlaps(input) || indices.overlaps(values)))) {
    throw Error(Cause::buffers_overlap);
  }
  const auto dense = [&](const Array& array) {
    return array.is_dense(order) ? array : array.allocate(array.element(), array.shape(), order);
  };
  const Array dense_input = dense(input);
  const Array dense_values = dense(values);
  const Array dense_indices = dense(indices);
  if (!input.is_dense(order)) dense_input.assign(input);
  run_dense(runner, dense_input, dense_values, dense_indices);
  if (!values.is_dense(order)) values.assign(dense_values);
  if (!indices.is_dense(order)) indices.assign(dense_indices);
}

}  // namespace nnpool::python
