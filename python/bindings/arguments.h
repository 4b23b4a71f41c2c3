// From Python's arguments to `Options`. This only converts: `resolve` judges the values.
#ifndef NNPOOL_PYTHON_BINDINGS_ARGUMENTS_H_
#define NNPOOL_PYTHON_BINDINGS_ARGUMENTS_H_

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "bindings.h"
#include "nnpool/options.h"

namespace nnpool::python {

/// Python's names for the values of each enumeration, in its order.
inline constexpr std::array kTypeNames = {"f32", "f16", "bf16", "f64", "u8",
                                          "s8",  "s16", "s32",  "s64"};
inline constexpr std::array kReductionNames = {"max", "min", "average", "sum", "l2", "lp"};
inline constexpr std::array kRoundingNames = {"half_away", "half_even", "truncate",
                                              "half_even_centered"};
inline constexpr std::array kNanNames = {"propagate", "ignore"};
inline constexpr std::array kActivationNames = {"none", "relu", "relu_n1_to_1", "relu6"};
/// These two leave out the enumeration's first value, which has no spelling.
inline constexpr std::array kPaddingNames = {"valid", "same", "same_upper", "same_lower"};
inline constexpr std::array kIndexOrderNames = {"plane", "channels_first", "column_major",
                                                "channels_last", "image"};

/// The conventions' own names, in the order of `Runtime`.
const std::vector<const char*>& runtime_names();

/// An element type. A bool mask is `u8` to the library.
struct Element {
  Type type = Type::f32;
  bool mask = false;

  bool operator==(Element other) const { return type == other.type && mask == other.mask; }
  bool operator!=(Element other) const { return !(*this == other); }
};

/// The arguments that say what to compute.
struct Layer {
  Element element;
  Shape shape;
  std::string layout;
  Options options;

  /// Valid while this layer is.
  [[nodiscard]] Tensor tensor() const { return {element.type, layout.c_str(), shape}; }
};

/// The arguments that say where to compute it.
struct Placement {
  Execution execution;
  bool opencl = false;
  nb::object device = nb::none();
};

/// Raises ValueError.
[[noreturn]] void refuse(const std::string& message);

/// Reads the keywords of `nnpool.pool`, of which None means the default. Those of a `Placement`
/// are known only if there is one. Raises ValueError for a bad value, and TypeError for an unknown
/// keyword.
Layer parse_layer(Element element, const Shape& shape, nb::handle reduction,
                  const nb::dict& keywords, Placement* placement = nullptr);

Shape parse_shape(nb::handle shape);

/// An input's type: what `numpy.dtype` takes, a torch type, or one of `kTypeNames`.
Element parse_element(nb::handle dtype);

Runtime parse_runtime(nb::handle name);

nb::tuple to_tuple(const Shape& shape);

/// The `repr` of a value, cut to a length that suits a message.
std::string show(nb::handle value);

/// The names that each keyword accepts, for the command line.
nb::dict choices();

}  // namespace nnpool::python

#endif  // NNPOOL_PYTHON_BINDINGS_ARGUMENTS_H_
