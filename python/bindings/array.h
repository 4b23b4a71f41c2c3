// One view of a NumPy array, a torch tensor or any other DLPack array, with no copy.
#ifndef NNPOOL_PYTHON_BINDINGS_ARRAY_H_
#define NNPOOL_PYTHON_BINDINGS_ARRAY_H_

#include <nanobind/ndarray.h>

#include <array>

#include "arguments.h"

namespace nnpool::python {

/// The dimensions of a shape as they lie in memory, outermost first.
using Order = std::array<int, kMaxRank + 2>;

inline constexpr Order kRowMajor = {0, 1, 2, 3, 4};

/// Keeps its memory alive. Every function needs the GIL, and names the array in its refusals.
class Array {
 public:
  Array() = default;
  /// Anything but an array goes through `numpy.asarray`.
  static Array input(nb::handle object);
  static Array output(nb::handle object);

  /// A new dense array: a tensor if this is one, and otherwise NumPy's.
  [[nodiscard]] Array allocate(Element element, const Shape& shape, const Order& order) const;

  /// Copies from an array of the same shape and element type.
  void assign(const Array& from) const;
  [[nodiscard]] bool overlaps(const Array& other) const;
  /// Whether a kernel can take the memory as it is.
  [[nodiscard]] bool is_dense(const Order& order) const;

  [[nodiscard]] bool exists() const { return object_.is_valid(); }
  [[nodiscard]] const nb::object& object() const { return object_; }
  [[nodiscard]] Element element() const { return element_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// In bytes.
  [[nodiscard]] Index stride(int dimension) const { return strides_[dimension]; }
  /// The memory of a dense array.
  [[nodiscard]] Buffer buffer() const;

 private:
  void view(nb::handle object, const char* name, bool writes);
  void view_numpy(const char* name, bool writes);
  void view_tensor(const char* name, bool writes);
  void view_dlpack(const char* name, bool writes);
  void adopt(const nb::dlpack::dltensor& description, const char* name);
  void set_rank(Index rank, const char* name);
  [[nodiscard]] nb::object as_numpy() const;

  nb::object object_;
  nb::ndarray<nb::ro> exported_;
  void* data_ = nullptr;
  Element element_;
  Shape shape_;
  Shape strides_;
  bool tensor_ = false;
  bool byte_swapped_ = false;
};

/// The element type for what `numpy.dtype` takes, or for a torch type.
Element element_of(nb::handle dtype);

/// Gives `element` back, unless only outputs can have it: that is refused.
Element as_input(Element element);

/// The `numpy.dtype`.
nb::object dtype_of(Element element);

/// Must come before every other use of this header.
void import_numpy();

}  // namespace nnpool::python

#endif  // NNPOOL_PYTHON_BINDINGS_ARRAY_H_
