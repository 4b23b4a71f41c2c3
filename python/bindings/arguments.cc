#include "arguments.h"

#include <algorithm>
#include <stdexcept>

#include "array.h"
#include "conventions/convention.h"

namespace nnpool::python {
namespace {

constexpr std::array kBackendNames = {"cpu", "reference", "opencl"};

/// One argument's value, with its name for messages.
class Argument {
 public:
  Argument(std::string_view name, nb::handle value) : name_(name), value_(value) {}

  [[nodiscard]] nb::handle value() const { return value_; }
  [[nodiscard]] bool is_text() const { return PyUnicode_Check(value_.ptr()); }

  [[noreturn]] void expected(const std::string& what) const {
    PyErr_Clear();
    refuse(std::string(name_) + " must be " + what + ", not " + show(value_));
  }

  /// A view of the Python string's own bytes.
  [[nodiscard]] std::string_view text() const {
    Py_ssize_t size = 0;
    const char* letters = PyUnicode_AsUTF8AndSize(value_.ptr(), &size);
    if (letters == nullptr || std::string_view(letters).size() != static_cast<size_t>(size)) {
      expected("a string");
    }
    return {letters, static_cast<size_t>(size)};
  }

  /// The place of the value among `names`, counted from `first`.
  template <typename Enum, typename Names>
  [[nodiscard]] Enum choice(const Names& names, int first = 0) const {
    const auto found = is_text() ? std::find(names.begin(), names.end(), text()) : names.end();
    if (found != names.end()) return static_cast<Enum>(found - names.begin() + first);
    std::string list;
    for (const char* name : names) list += (list.empty() ? "one of " : ", ") + std::string(name);
    expected(list);
  }

  template <typename T>
  [[nodiscard]] T integer() const {
    int overflow = 0;
    const long long number = PyLong_AsLongLongAndOverflow(value_.ptr(), &overflow);
    if (PyBool_Check(value_.ptr()) || (number == -1 && PyErr_Occurred() != nullptr)) {
      expected("an integer");
    }
    if (overflow != 0 || number != static_cast<T>(number)) {
      refuse(std::string(name_) + " is too large: it overflows " + std::to_string(8 * sizeof(T)) +
             " bits");
    }
    return static_cast<T>(number);
  }

  [[nodiscard]] double real() const {
    const double number = PyFloat_AsDouble(value_.ptr());
    if (number == -1 && PyErr_Occurred() != nullptr) expected("a number");
    return number;
  }

  [[nodiscard]] bool flag() const {
    const double number = PyFloat_AsDouble(value_.ptr());
    if (number != 0 && number != 1) expected("True or False");
    return number == 1;
  }

  /// Whether the value has items. A 0-d array has none.
  [[nodiscard]] bool is_sequence() const {
    if (PyLong_Check(value_.ptr()) || is_text() || PyBytes_Check(value_.ptr())) return false;
    if (PySequence_Check(value_.ptr()) != 0 && PySequence_Size(value_.ptr()) >= 0) return true;
    PyErr_Clear();
    return false;
  }

  /// Calls `visit(i, item)` for up to `most` items, or for the lone value, and gives their count.
  template <typename Visit>
  int each(int most, const char* too_many, Visit visit) const {
    if (!is_sequence()) {
      visit(0, *this);
      return 1;
    }
    const Py_ssize_t count = PySequence_Size(value_.ptr());
    if (count > most) expected(too_many);
    for (int i = 0; i < count; ++i) {
      const nb::object item = value_[i];
      visit(i, Argument(name_, item));
    }
    return static_cast<int>(count);
  }

  /// Calls `visit(0, first)` and `visit(1, second)`.
  template <typename Visit>
  void pair(const char* what, Visit visit) const {
    if (!is_sequence() || each(2, what, visit) != 2) expected(what);
  }

  template <int kCapacity>
  [[nodiscard]] Sizes<kCapacity> sizes(const char* too_many) const {
    Sizes<kCapacity> sizes;
    sizes.count = each(kCapacity, too_many,
                       [&](int i, Argument item) { sizes.values[i] = item.integer<Index>(); });
    return sizes;
  }

  [[nodiscard]] PerAxis per_axis() const { return sizes<kMaxRank>(kOnePerAxis); }

  static constexpr const char* kOnePerAxis = "one value, or one for each spatial axis";

 private:
  std::string_view name_;
  nb::handle value_;
};

void parse_kernel(Argument kernel, Options& options) {
  options.global = kernel.is_text();
  if (!options.global) {
    options.kernel = kernel.per_axis();
  } else if (kernel.text() != "global") {
    kernel.expected("an integer, one for each spatial axis, or \"global\"");
  }
}

Padding parse_padding(Argument argument) {
  if (argument.is_text()) return argument.choice<Padding::Rule>(kPaddingNames, Padding::valid);
  Padding padding;
  const int count = argument.each(kMaxRank, Argument::kOnePerAxis, [&](int axis, Argument pads) {
    if (pads.is_sequence()) {
      pads.pair("a (before, after) pair on each axis", [&](int side, Argument pad) {
        (side == 0 ? padding.before : padding.after).values[axis] = pad.integer<Index>();
      });
    } else {
      padding.before.values[axis] = padding.after.values[axis] = pads.integer<Index>();
    }
  });
  padding.before.count = padding.after.count = count;
  return padding;
}

void parse_clamp(Argument argument, Range<double>& clamp) {
  argument.pair("a (low, high) pair", [&](int side, Argument bound) {
    if (!bound.value().is_none()) (side == 0 ? clamp.low : clamp.high) = bound.real();
  });
}

template <typename Target>
struct Keyword {
  std::string_view name;
  void (*parse)(Argument, Target&);
};

// The commonest come first.
constexpr Keyword<Options> kOptions[] = {
    {"kernel", parse_kernel},
    {"stride", [](Argument a, Options& o) { o.stride = a.per_axis(); }},
    {"padding", [](Argument a, Options& o) { o.padding = parse_padding(a); }},
    {"like", [](Argument a, Options& o) { o.like = a.choice<Runtime>(runtime_names()); }},
    {"dilation", [](Argument a, Options& o) { o.dilation = a.per_axis(); }},
    {"output_size", [](Argument a, Options& o) { o.output_size = a.per_axis(); }},
    {"ceil_mode", [](Argument a, Options& o) { o.ceil_mode = a.flag(); }},
    {"count_padding", [](Argument a, Options& o) { o.count_padding = a.flag(); }},
    {"return_indices", [](Argument a, Options& o) { o.return_indices = a.flag(); }},
    {"index_order",
     [](Argument a, Options& o) { o.index_order = a.choice<IndexOrder>(kIndexOrderNames, 1); }},
    {"divisor", [](Argument a, Options& o) { o.divisor = a.integer<Index>(); }},
    {"rounding", [](Argument a, Options& o) { o.rounding = a.choice<Rounding>(kRoundingNames); }},
    {"nan", [](Argument a, Options& o) { o.nan = a.choice<NanRule>(kNanNames); }},
    {"p", [](Argument a, Options& o) { o.p = a.real(); }},
    {"activation",
     [](Argument a, Options& o) { o.activation = a.choice<Activation>(kActivationNames); }},
    {"clamp", [](Argument a, Options& o) { parse_clamp(a, o.clamp); }},
    {"scale", [](Argument a, Options& o) { o.scale = static_cast<float>(a.real()); }},
    {"zero_point", [](Argument a, Options& o) { o.zero_point = a.integer<int32_t>(); }},
    {"output_scale", [](Argument a, Options& o) { o.output_scale = static_cast<float>(a.real()); }},
    {"output_zero_point",
     [](Argument a, Options& o) { o.output_zero_point = a.integer<int32_t>(); }},
    {"fraction_bits", [](Argument a, Options& o) { o.fraction_bits = a.integer<int>(); }},
    {"output_shift", [](Argument a, Options& o) { o.output_shift = a.integer<int>(); }},
};

constexpr Keyword<Layer> kLayout[] = {
    {"layout", [](Argument a, Layer& layer) { layer.layout = a.text(); }},
};

constexpr Keyword<Placement> kPlacement[] = {
    {"threads", [](Argument a, Placement& p) { p.execution.threads = a.integer<int>(); }},
    {"backend",
     [](Argument a, Placement& p) {
       const int backend = a.choice<int>(kBackendNames);
       p.opencl = backend > static_cast<int>(Backend::reference);
       if (!p.opencl) p.execution.backend = static_cast<Backend>(backend);
     }},
    {"instruction_set", [](Argument a, Placement& p) { p.execution.instruction_set = a.text(); }},
    {"device", [](Argument a, Placement& p) { p.device = nb::borrow(a.value()); }},
};

/// Tells whether `name` is in the table.
template <typename Target, size_t kCount>
bool apply(const Keyword<Target> (&table)[kCount], std::string_view name, nb::handle value,
           Target& target) {
  for (const Keyword<Target>& keyword : table) {
    if (keyword.name != name) continue;
    if (!value.is_none()) keyword.parse({name, value}, target);
    return true;
  }
  return false;
}

template <typename Names>
nb::tuple names_of(const Names& names) {
  nb::list list;
  for (const char* name : names) list.append(name);
  return nb::tuple(list);
}

}  // namespace

const std::vector<const char*>& runtime_names() {
  static const auto kNames = [] {
    std::vector<const char*> names;
    while (const Convention* row = convention_of(static_cast<Runtime>(names.size()))) {
      names.push_back(row->name);
    }
    return names;
  }();
  return kNames;
}

void refuse(const std::string& message) { throw std::invalid_argument(message); }

std::string show(nb::handle value) {
  return nb::borrow<nb::str>(nb::str("{!r:.60}").format(value)).c_str();
}

Layer parse_layer(Element element, const Shape& shape, nb::handle reduction,
                  const nb::dict& keywords, Placement* placement) {
  Layer layer = {element, shape, {}, {}};
  layer.options.reduction = Argument("reduction", reduction).choice<Reduction>(kReductionNames);
  for (const auto& [key, value] : keywords) {
    const std::string_view name = Argument("a keyword", key).text();
    const bool known = apply(kLayout, name, value, layer) ||
                       apply(kOptions, name, value, layer.options) ||
                       (placement != nullptr && apply(kPlacement, name, value, *placement));
    if (!known) throw nb::type_error(("unexpected keyword argument " + show(key)).c_str());
  }
  if (layer.layout.empty()) {
    refuse("layout is required: name the axes in order, such as nhwc, nchw, hwc or ncw");
  }
  if (placement != nullptr && !placement->opencl && !placement->device.is_none()) {
    refuse("device applies only to backend \"opencl\"");
  }
  return layer;
}

Shape parse_shape(nb::handle shape) {
  return Argument("shape", shape).sizes<kMaxRank + 2>("one to five sizes");
}

Element parse_element(nb::handle dtype) {
  const Argument argument("dtype", dtype);
  if (argument.is_text()) {
    const auto* found = std::find(kTypeNames.begin(), kTypeNames.end(), argument.text());
    if (found != kTypeNames.end()) return as_input({static_cast<Type>(found - kTypeNames.begin())});
  }
  return as_input(element_of(dtype));
}

Runtime parse_runtime(nb::handle name) {
  return Argument("runtime", name).choice<Runtime>(runtime_names());
}

nb::tuple to_tuple(const Shape& shape) {
  auto tuple = nb::steal<nb::tuple>(PyTuple_New(shape.count));
  if (!tuple.is_valid()) throw nb::python_error();
  for (int i = 0; i < shape.count; ++i) {
    PyTuple_SET_ITEM(tuple.ptr(), i, nb::int_(shape[i]).release().ptr());
  }
  return tuple;
}

nb::dict choices() {
  nb::dict names;
  names["reduction"] = names_of(kReductionNames);
  names["like"] = names_of(runtime_names());
  names["padding"] = names_of(kPaddingNames);
  names["rounding"] = names_of(kRoundingNames);
  names["nan"] = names_of(kNanNames);
  names["activation"] = names_of(kActivationNames);
  names["index_order"] = names_of(kIndexOrderNames);
  names["backend"] = names_of(kBackendNames);
  return names;
}

}  // namespace nnpool::python
