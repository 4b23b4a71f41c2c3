// Between Python's arrays and a back end: fits the caller's arrays to a layer, and runs it.
#ifndef NNPOOL_PYTHON_BINDINGS_ARRAY_PLAN_H_
#define NNPOOL_PYTHON_BINDINGS_ARRAY_PLAN_H_

#include <memory>

#include "arguments.h"
#include "array.h"
#include "bindings.h"

namespace nnpool::python {

/// A layer whose arrays can lie in memory as its layout says, or flipped: with the channels at the
/// other end, as in a channels-last torch tensor. The layout alone decides the result.
class ArrayPlan {
 public:
  ArrayPlan(Element element, const Shape& shape, nb::handle reduction, const nb::dict& keywords);

  /// Refuses now what the back end would refuse at the first call.
  const Runner& prepare() { return runner(false); }

  /// `out` is None, an array, or with indices a pair of arrays. What it lacks is allocated.
  nb::object run(const Array& input, nb::handle out);

  [[nodiscard]] const Layer& layer() const { return layer_; }
  [[nodiscard]] const Shape& output_shape() const { return output_shape_; }
  [[nodiscard]] Element output_element() const { return output_element_; }

 private:
  /// Picks the order that needs no copy or, failing that, the cheaper copy of the input.
  [[nodiscard]] bool runs_flipped(const Array& input, const Array& output) const;
  const Runner& runner(bool flipped);
  void run_dense(const Runner& runner, const Array& input, const Array& values,
                 const Array& indices) const;
  void run_through_copies(const Runner& runner, const Order& order, const Array& input,
                          const Array& values, const Array& indices) const;

  Placement placement_;
  Layer layer_;
  Pooling pooling_;
  Shape output_shape_;
  Element output_element_;
  Order flipped_order_ = kRowMajor;
  /// An empty batch is checked as a batch of one, and never run.
  bool empty_ = false;
  std::unique_ptr<const Runner> runners_[2];
};

}  // namespace nnpool::python

#endif  // NNPOOL_PYTHON_BINDINGS_ARRAY_PLAN_H_
