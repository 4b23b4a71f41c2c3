// src/portability for nnpool.portability. Results become dictionaries, and tensors flat float64.
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include "arguments.h"
#include "bindings.h"
#include "core/geometry.h"
#include "portability/identify.h"
#include "portability/vectors.h"
#include "portability/verdict.h"
#include "portability/words.h"

namespace nnpool::python {
namespace {

namespace pt = portability;
using Flat = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

constexpr std::array kOutcomeNames = {"same", "different", "not expressible", "unknown"};
constexpr std::array kPatternNames = {"random",   "ties",     "lowest",    "highest",
                                      "extremes", "negative", "non_finite"};
/// The windows listed at each end of an axis.
constexpr Index kListedWindows = 32;

template <typename Names, typename Enum>
const char* name(const Names& names, Enum value, int first = 0) {
  return names.at(static_cast<int>(value) - first);
}

template <typename Items, typename Convert>
nb::list list_of(const Items& items, Convert convert) {
  nb::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

template <typename Items>
nb::list list_of(const Items& items) {
  return list_of(items, [](const auto& item) { return item; });
}

template <typename T>
nb::bytes to_bytes(const std::vector<T>& values) {
  return nb::bytes(values.data(), values.size() * sizeof(T));
}

pt::Values to_values(const Flat& flat, Index count) {
  if (static_cast<Index>(flat.size()) != count) refuse("a tensor does not have the layer's size");
  return {flat.data(), flat.data() + count};
}

nb::list bounds(Range<double> range) {
  return list_of(std::array{range.low, range.high}, [](double bound) {
    return std::abs(bound) == kInfinity ? nb::none() : nb::cast(bound);
  });
}

/// The keywords of `nnpool.pool` that are not at their defaults.
nb::dict keywords_of(const Options& options) {
  nb::dict keywords;
  const auto put = [&](const char* key, bool given, auto value) {
    if (given) keywords[key] = value;
  };
  const auto put_sizes = [&](const char* key, const PerAxis& sizes) {
    put(key, sizes.count != 0, list_of(sizes));
  };
  const auto put_optional = [&](const char* key, auto value) {
    put(key, value.has_value(), *value);
  };
  keywords["reduction"] = name(kReductionNames, options.reduction);
  keywords["like"] = name(runtime_names(), options.like);
  put("kernel", options.global, "global");
  put_sizes("kernel", options.kernel);
  put_sizes("output_size", options.output_size);
  put_sizes("stride", options.stride);
  put_sizes("dilation", options.dilation);
  const Padding& padding = options.padding;
  nb::list pads;
  for (int a = 0; a < padding.before.count; ++a) {
    pads.append(list_of(std::array{padding.before[a], padding.after[a]}));
  }
  put("padding", padding.before.count != 0, pads);
  if (padding.rule != Padding::given) keywords["padding"] = name(kPaddingNames, padding.rule, 1);
  put("ceil_mode", options.ceil_mode, true);
  put_optional("count_padding", options.count_padding);
  put_optional("divisor", options.divisor);
  put("rounding", options.rounding.has_value(), name(kRoundingNames, *options.rounding));
  put("nan", options.nan.has_value(), name(kNanNames, *options.nan));
  put_optional("p", options.p);
  put("activation", options.activation != Activation::none,
      name(kActivationNames, options.activation));
  put("clamp", options.clamp.low != -kInfinity || options.clamp.high != kInfinity,
      bounds(options.clamp));
  put_optional("scale", options.scale);
  put("zero_point", options.zero_point != 0, options.zero_point);
  put_optional("output_scale", options.output_scale);
  put_optional("output_zero_point", options.output_zero_point);
  put_optional("fraction_bits", options.fraction_bits);
  put("output_shift", options.output_shift != 0, options.output_shift);
  put("return_indices", options.return_indices, true);
  if (options.index_order.has_value()) {
    keywords["index_order"] = name(kIndexOrderNames, *options.index_order, 1);
  }
  return keywords;
}

nb::list on_axes(const Pooling& layer, Index Axis::*field) {
  nb::list values;
  for (int a = 0; a < layer.rank; ++a) values.append(layer.axes[a].*field);
  return values;
}

/// The resolved layer: what a kernel needs to know.
nb::dict describe(const pt::Rules& rules) {
  const Pooling& layer = rules.pooling;
  nb::dict found;
  found["type"] = name(kTypeNames, layer.type);
  found["channels_first"] = layer.layout == Layout::channels_first;
  found["batch"] = layer.batch;
  found["channels"] = layer.channels;
  found["size"] = on_axes(layer, &Axis::size);
  found["output_size"] = on_axes(layer, &Axis::output_size);
  if (!layer.axes[0].adaptive) {
    found["kernel"] = on_axes(layer, &Axis::window);
    found["stride"] = on_axes(layer, &Axis::stride);
    found["dilation"] = on_axes(layer, &Axis::dilation);
    found["pad_before"] = on_axes(layer, &Axis::pad_before);
    found["pad_after"] = on_axes(layer, &Axis::pad_after);
  }
  found["reduction"] = name(kReductionNames, layer.reduction);
  found["clamp"] = bounds(pt::bounds_of(layer));
  if (is_mean(layer.reduction)) {
    found["count_padding"] = counts_padding(layer);
    found["edge_divisors"] = list_of(std::array{Index{0}, output_count(layer) - 1}, [&](Index at) {
      return divisor_for(layer, pt::counts_of(layer, at).counted);
    });
  }
  if (!is_float(layer.type) && (is_mean(layer.reduction) || requantizes(layer))) {
    found["rounding"] = pt::habit(rules, pt::Aspect::rounding);
  }
  if (is_float(layer.type) && is_extreme(layer.reduction)) {
    found["nan"] = name(kNanNames, layer.nan);
  }
  found["summary"] = pt::summary(rules);
  return found;
}

nb::dict from_call(const pt::Call& call) {
  nb::dict found;
  found["runtime"] = name(runtime_names(), call.options.like);
  if (call.op != nullptr) found["operator"] = pt::filled_in(call.op->name, call.pooling);
  found["pool"] = keywords_of(call.options);
  found["resolved"] = describe({call.pooling});
  return found;
}

struct StepWriter {
  nb::dict step;

  void operator()(const pt::Cast& cast) const {
    step["step"] = "cast";
    step["type"] = name(kTypeNames, cast.type);
    step["add"] = cast.offset;
  }
  void operator()(const pt::Absolute& /*absolute*/) const { step["step"] = "abs"; }
  void operator()(const pt::Pad& pad) const {
    step["step"] = "pad";
    step["before"] = list_of(pad.before);
    step["after"] = list_of(pad.after);
    step["value"] = pad.value;
  }
  void operator()(const pt::Pool& pool) const {
    step["step"] = "pool";
    nb::list axes;
    for (int a = 0; a < pool.rank; ++a) axes.append(pool.first_axis + a);
    step["axes"] = axes;
    step["phases"] = list_of(pool.phases);
    step["call"] = from_call(pool.call);
  }
  void operator()(const pt::Select& select) const {
    step["step"] = "slice";
    step["start"] = list_of(select.start);
    step["stride"] = list_of(select.step);
    step["count"] = list_of(select.count);
  }
  void operator()(const pt::Multiply& multiply) const {
    step["step"] = "multiply";
    step["scale"] = multiply.scale;
    step["factors"] =
        list_of(multiply.factors, [](const pt::Values& axis) { return list_of(axis); });
  }
  void operator()(const pt::Clamp& clamp) const {
    step["step"] = "clamp";
    step["bounds"] = bounds(clamp.bounds);
  }
};

nb::dict from_example(const pt::Example& example) {
  nb::dict found;
  found["input"] = to_bytes(example.input);
  for (const auto& [key, side] :
       {std::pair("source", &example.source), {"target", &example.target}}) {
    found[key] =
        nb::make_tuple(describe({side->pooling}), to_bytes(side->output), list_of(side->indices));
  }
  return found;
}

/// Does the reasoning without the GIL.
template <typename Work>
auto released(Work work) {
  const nb::gil_scoped_release release;
  return work();
}

nb::dict port(const pt::Call& source, nb::handle target) {
  const Runtime runtime = parse_runtime(target);
  const pt::Verdict verdict = released([&] { return pt::port(source, runtime); });
  nb::dict found;
  found["verdict"] = name(kOutcomeNames, verdict.outcome);
  found["reasons"] = list_of(verdict.reasons, [](const pt::Reason& reason) {
    nb::dict item;
    item["cause"] = reason.cause;
    item["text"] = reason.text;
    return item;
  });
  found["call"] = verdict.call ? nb::object(from_call(*verdict.call)) : nb::none();
  found["example"] = verdict.example ? nb::object(from_example(*verdict.example)) : nb::none();
  found["rewrite"] = list_of(verdict.rewrite, [](const pt::Step& step) {
    const StepWriter writer;
    std::visit(writer, step);
    return writer.step;
  });
  found["notes"] = list_of(verdict.notes);
  return found;
}

/// For each axis, the windows at its two ends: output, start, cells, step and counted cells.
nb::list windows_of(const Pooling& layer) {
  nb::list axes;
  for (int a = 0; a < layer.rank; ++a) {
    const Axis& axis = layer.axes[a];
    nb::list windows;
    for (Index j = 0; j < axis.output_size; ++j) {
      if (j == kListedWindows) j = larger(j, axis.output_size - kListedWindows);
      const Window window = window_at(axis, j);
      windows.append(nb::make_tuple(
          j, axis.adaptive ? window.first : j * axis.stride - axis.pad_before,
          axis.adaptive ? window.count : axis.window, axis.dilation, counted_cells(layer, window)));
    }
    axes.append(windows);
  }
  return axes;
}

nb::list compare_runtimes(nb::handle shape, nb::handle dtype, nb::handle reduction,
                          const nb::dict& keywords) {
  const Layer layer = parse_layer(parse_element(dtype), parse_shape(shape), reduction, keywords);
  const auto readings = released([&] { return pt::compare(layer.tensor(), layer.options); });
  return list_of(readings, [](const pt::Reading& reading) {
    nb::dict row;
    row["runtime"] = name(runtime_names(), reading.runtime);
    row["title"] = pt::repertoire_of(reading.runtime).title();
    row["group"] = reading.call ? nb::cast(reading.group) : nb::none();
    row["call"] = reading.call ? nb::object(from_call(*reading.call)) : nb::none();
    row["refusal"] = reading.call ? nb::none() : nb::cast(reading.refusal);
    row["resolved"] = reading.pooling ? nb::object(describe({*reading.pooling})) : nb::none();
    row["windows"] = reading.pooling ? windows_of(*reading.pooling) : nb::list();
    return row;
  });
}

nb::dict from_explanation(const pt::Explanation& explanation) {
  nb::dict found = describe(explanation.rules);
  found["runtimes"] = list_of(explanation.likenesses, [](const pt::Likeness& likeness) {
    nb::dict runtime = from_call(likeness.call);
    runtime["title"] = pt::repertoire_of(likeness.call.options.like).title();
    runtime["except"] = list_of(likeness.exceptions);
    return runtime;
  });
  return found;
}

/// `known` gives all but the output's spatial `sizes`; with `search`, not the reduction either.
nb::dict identify(const pt::Call& known, nb::handle sizes, bool search, const Flat& x,
                  const Flat& y) {
  pt::Capture capture = {known.pooling, {known.pooling.reduction}, {}, {}, known.options.global};
  if (search) {
    capture.reductions = {Reduction::max, Reduction::average, Reduction::min,
                          Reduction::sum, Reduction::l2,      Reduction::lp};
  }
  const Shape output = parse_shape(sizes);
  for (int a = 0; a < capture.known.rank; ++a) capture.known.axes[a].output_size = output[a];
  capture.input = to_values(x, input_count(capture.known));
  capture.output = to_values(y, output_count(capture.known));
  const auto result = released([&] { return pt::identify(std::move(capture)); });
  nb::dict found;
  found["matches"] = list_of(result.matches, from_explanation);
  found["more"] = result.more;
  found["telling_input"] = to_bytes(result.telling_input);
  found["told_apart"] = result.told_apart;
  found["nearest"] = nb::none();
  if (result.nearest) {
    nb::dict nearest = from_explanation(*result.nearest);
    nearest["wrong_outputs"] = result.parting.outputs;
    nearest["wrong_at_edges"] = result.parting.at_edges;
    nearest["largest_error"] = result.parting.largest_error;
    nearest["position"] = result.parting.position;
    nearest["expected"] = result.parting.expected;
    found["nearest"] = nearest;
  }
  return found;
}

nb::dict vectors(const pt::Call& call, uint64_t seed) {
  nb::dict inputs;
  pt::Generator generator(seed);
  for (const pt::Pattern pattern : pt::patterns_for(call.pooling.type)) {
    inputs[name(kPatternNames, pattern)] =
        to_bytes(released([&] { return generator.input({call.pooling}, pattern); }));
  }
  return inputs;
}

/// One byte for each output: whether `y` is not the layer's result there.
nb::bytes mismatches(const pt::Call& call, const Flat& x, const Flat& y) {
  const Pooling& layer = call.pooling;
  const pt::Sample sample(layer.type, to_values(x, input_count(layer)));
  const pt::Values observed = to_values(y, output_count(layer));
  const pt::Values expected = sample.outputs({layer});
  std::vector<uint8_t> wrong(expected.size());
  for (size_t at = 0; at < wrong.size(); ++at) {
    wrong[at] = !sample.agrees(layer, at, expected[at], observed[at]);
  }
  return to_bytes(wrong);
}

void create(pt::Call* self, nb::handle shape, nb::handle dtype, nb::handle reduction,
            const nb::dict& keywords, const std::string& op) {
  const Layer layer = parse_layer(parse_element(dtype), parse_shape(shape), reduction, keywords);
  Pooling pooling;
  if (const Status status = resolve(layer.tensor(), layer.options, pooling); !status.ok()) {
    throw Error(status);
  }
  new (self) pt::Call{layer.options, pooling, pt::find_operator(layer.options.like, op)};
}

}  // namespace

void bind_portability(nb::module_& module) {
  using nb::literals::operator""_a;
  nb::class_<pt::Call>(module, "Call")
      .def("__init__", &create, "shape"_a, "dtype"_a, "reduction"_a, "keywords"_a,
           "operator"_a = "")
      .def("describe", &from_call)
      .def("port", &port)
      .def("vectors", &vectors)
      .def("mismatches", &mismatches)
      .def("identify", &identify);
  module.def("compare_runtimes", &compare_runtimes);
}

}  // namespace nnpool::python
