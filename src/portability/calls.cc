#include "portability/calls.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "conventions/acl.h"
#include "conventions/cmsis.h"
#include "conventions/nnapi.h"
#include "conventions/nnom.h"
#include "conventions/onnx.h"
#include "conventions/tensorflow.h"
#include "conventions/tflite.h"
#include "conventions/torch.h"
#include "core/geometry.h"
#include "portability/words.h"

namespace nnpool::portability {
namespace {

constexpr unsigned kWindowless = takes::global | takes::adaptive;

template <typename Field>
PerAxis per_axis(const Pooling& pooling, Field field) {
  PerAxis values;
  for (; values.count < pooling.rank; ++values.count) {
    values.values[values.count] = field(pooling.axes[values.count]);
  }
  return values;
}

PerAxis per_axis(const Pooling& pooling, Index Axis::*field) {
  return per_axis(pooling, [field](const Axis& axis) { return axis.*field; });
}

template <typename Test>
bool any_axis(const Pooling& pooling, Test test) {
  return std::any_of(pooling.axes, pooling.axes + pooling.rank, test);
}

bool is_dilated(const Axis& axis) { return axis.dilation > 1 && axis.window > 1; }

/// The binary point of a layer that is fixed point.
std::optional<int> fraction_bits(const Pooling& pooling) {
  int exponent = 0;
  const bool power_of_two = std::frexp(pooling.input.scale, &exponent) == 0.5F;
  const int bits = 1 - exponent;
  const bool fits = bits >= 1 && bits <= 8 * size_of(pooling.type) - 2;
  return power_of_two && fits && pooling.input.zero_point == 0 ? std::optional(bits) : std::nullopt;
}

bool wants_fixed_point(const Operator& op, Type type) {
  return op.has(takes::fraction_bits) && !is_float(type) && type != Type::u8;
}

/// One thing that a layer needs of an operator, and what to say of a runtime that lacks it.
struct Need {
  const char* cause;
  bool (*met)(const Operator&, const Pooling&);
  const char* lack;
};

// clang-format off
constexpr Need kNeeds[] = {
    {"reduction", [](const Operator& op, const Pooling& layer) {
       Pooling offered = layer;
       offered.reduction = op.reduction;
       if (op.reduction == Reduction::lp) offered.p = family(layer).power;
       return op.reduction == layer.reduction ||
              (is_float(layer.type) && family(offered) == family(layer));
     }, "{reduction} pooling"},
    {"reduction", [](const Operator& op, const Pooling& layer) {
       return !op.has(takes::global) || !any_axis(layer, [](const Axis& axis) {
         return axis.output_size > 1;
       });
     }, "{reduction} pooling over windows"},
    {"reduction", [](const Operator& op, const Pooling& layer) {
       return !op.has(takes::whole_p) || std::floor(family(layer).power) == family(layer).power;
     }, "{reduction} pooling with a fractional power"},
    {"rank", [](const Operator& op, const Pooling& layer) {
       return layer.rank <= op.ranks.high && larger(layer.rank, 2) >= op.ranks.low;
     }, "{rank}-D {reduction} pooling"},
    {"type", [](const Operator& op, const Pooling& layer) { return op.has(layer.type); },
     "{rank}-D {reduction} pooling for {type}"},
    {"type", [](const Operator& op, const Pooling& layer) {
       return !wants_fixed_point(op, layer.type) || fraction_bits(layer).has_value();
     }, "{type} {reduction} pooling but in fixed point, with a fractional power-of-two scale"},
    {"indices", [](const Operator& op, const Pooling& layer) {
       return layer.indices == IndexOrder::none || op.has(takes::indices);
     }, "indices for {rank}-D {reduction} pooling"},
};
// clang-format on

bool is_suitable(const Operator& op, const Pooling& layer) {
  return std::all_of(std::begin(kNeeds), std::end(kNeeds),
                     [&](const Need& need) { return need.met(op, layer); });
}

bool within_limit(Limit limit, const Options& options, const Axis& axis) {
  const Index pad =
      options.padding.rule == Padding::given ? larger(axis.pad_before, axis.pad_after) : 0;
  switch (limit) {
    case Limit::none: return true;
    case Limit::pad_below_window: return pad < axis.window;
    case Limit::pad_half_window: return pad <= axis.window / 2;
    case Limit::window_in_input: return pad <= axis.window / 2 && axis.window <= axis.size;
  }
  return false;
}

/// The layer as `op` would see it: at least at the operator's rank and, if it comes from another
/// runtime, in this one's usual layout.
Pooling seen_by(const Operator& op, Runtime target, const Call& source) {
  Pooling layer = source.pooling;
  if (source.options.like != target || !op.has(takes::either_layout)) {
    layer.layout = repertoire_of(target).layout();
  }
  if (layer.rank < op.ranks.low) {
    layer.axes[layer.rank++] = layer.axes[0];
    layer.axes[0] = Axis{};
  }
  return layer;
}

/// The layer with each lone window cut down to the cells that it reads.
Pooling tightened(Pooling layer) {
  for (int a = 0; a < layer.rank; ++a) {
    Axis& axis = layer.axes[a];
    const Window window = window_at(axis, 0);
    if (axis.output_size > 1 || window.first > 0 || window.count == 0) continue;
    axis.window = window.count;
    axis.stride = axis.size;
    axis.pad_before = axis.pad_after = 0;
  }
  return layer;
}

std::vector<Padding> paddings(const Operator& op, const Pooling& layer) {
  std::vector<Padding> found;
  const PerAxis before = per_axis(layer, &Axis::pad_before);
  const PerAxis after = per_axis(layer, &Axis::pad_after);
  if (op.has(takes::any_pads)) {
    found.push_back(Padding::sides(before, after));
    found.push_back(Padding::sides(before, per_axis(layer, implied_pad_after)));
  }
  if (op.has(takes::even_pads)) found.push_back(Padding::sides(before, before));
  if (op.has(takes::valid)) found.emplace_back(Padding::valid);
  if (op.has(takes::same)) found.emplace_back(Padding::same);
  if (op.has(takes::same_lower)) found.emplace_back(Padding::same_lower);
  if (found.empty()) found.emplace_back();
  return found;
}

/// Appends `options` with each way in which `op` could place the windows of `layer`.
void add_placements(const Operator& op, const Pooling& layer, Options options,
                    std::vector<Options>& found) {
  if (op.has(kWindowless)) {
    options.global = op.has(takes::global);
    if (op.has(takes::adaptive)) options.output_size = per_axis(layer, &Axis::output_size);
    found.push_back(options);
    return;
  }
  const Pooling plain = with_kernel(layer);
  for (const Pooling& form : {plain, tightened(plain)}) {
    const bool dilated = any_axis(form, is_dilated);
    const bool strided = any_axis(form, [](const Axis& axis) { return axis.stride > 1; });
    if ((dilated && !op.has(takes::dilation)) || (strided && op.has(takes::no_stride))) continue;
    options.kernel = per_axis(form, &Axis::window);
    options.stride = per_axis(form, &Axis::stride);
    options.dilation = dilated ? per_axis(form, &Axis::dilation) : PerAxis();
    for (const bool ceil_mode : {false, true}) {
      for (const Padding& padding : paddings(op, form)) {
        if (ceil_mode && (!op.has(takes::ceil_mode) || padding.rule != Padding::given)) continue;
        // No runtime has it: ONNX Runtime ignores the dilation when it works out SAME's pads.
        if (dilated && padding.rule >= Padding::same) continue;
        options.padding = padding;
        options.ceil_mode = ceil_mode;
        found.push_back(options);
      }
    }
  }
}

/// The arguments that `op` can copy from `layer`.
Options carried_over(const Operator& op, const Pooling& layer, Runtime target) {
  Options options;
  options.like = target;
  options.reduction = op.reduction;
  if (op.reduction == Reduction::lp) options.p = family(layer).power;
  options.return_indices = layer.indices != IndexOrder::none;
  if (layer.indices == IndexOrder::column_major && op.has(takes::column_major)) {
    options.index_order = layer.indices;
  }
  if (op.has(takes::clamp)) options.clamp = bounds_of(layer);
  if (is_float(layer.type)) return options;

  if (wants_fixed_point(op, layer.type)) {
    options.fraction_bits = *fraction_bits(layer);
  } else {
    options.scale = layer.input.scale;
    options.zero_point = layer.input.zero_point;
  }
  if (op.has(takes::output_scale)) {
    options.output_scale = layer.output.scale;
    options.output_zero_point = layer.output.zero_point;
  }
  if (op.has(takes::real_values)) options.rounding = Rounding::half_even_centered;
  if (op.has(takes::output_shift)) options.output_shift = layer.output_shift;
  return options;
}

/// Each choice of divisor, the source's own first.
std::vector<Options> with_divisors(const Operator& op, const Pooling& layer, Options options) {
  if (!op.has(takes::count_padding)) return {options};
  std::vector<Options> found;
  for (const bool own : {true, false}) {
    options.count_padding = own == (layer.divisor == Divisor::padded_cells);
    found.push_back(options);
  }
  if (op.has(takes::divisor) && (layer.divisor == Divisor::fixed || !is_mean(layer.reduction))) {
    options.count_padding = {};
    options.divisor = is_mean(layer.reduction) ? layer.fixed_divisor : 1;
    found.push_back(options);
  }
  return found;
}

/// The call with the activation that gives the layer's clamp, if there is one.
Call with_activation(const Call& call, const Pooling& layer) {
  if (!call.op->has(takes::activation) || !is_clamped(layer)) return call;
  Options options = call.options;
  for (const auto activation : {Activation::relu, Activation::relu6, Activation::relu_n1_to_1}) {
    options.activation = activation;
    const auto fused = resolve_on(call.pooling, options, call.op);
    if (!fused) continue;
    const auto [low, high] = bounds_of(fused->pooling);
    if (low == bounds_of(layer).low && high == bounds_of(layer).high) return *fused;
  }
  return call;
}

/// Lower for a call that is spelled more like the source.
int strangeness(const Call& call, const Call& source) {
  const bool windowless = source.options.global || source.options.output_size.count != 0;
  return (source.op != nullptr && call.op == source.op ? 0 : 8) +
         (call.op->reduction == source.pooling.reduction ? 0 : 4) +
         (call.op->has(kWindowless) == windowless ? 0 : 2) + (is_literal(call, source) ? 0 : 1);
}

}  // namespace

const Repertoire& repertoire_of(Runtime runtime) {
  switch (runtime) {
    case Runtime::tflite: return kTfliteRepertoire;
    case Runtime::cmsis: return kCmsisRepertoire;
    case Runtime::nnom: return kNnomRepertoire;
    case Runtime::nnapi: return kNnapiRepertoire;
    case Runtime::acl: return kAclRepertoire;
    case Runtime::onnx: return kOnnxRepertoire;
    case Runtime::torch: return kTorchRepertoire;
    case Runtime::tensorflow: return kTensorflowRepertoire;
    case Runtime::none: break;
  }
  throw std::invalid_argument("a runtime must be named");
}

const Operator* find_operator(Runtime runtime, const std::string& name) {
  if (runtime == Runtime::none) return nullptr;
  for (const Operator& op : repertoire_of(runtime)) {
    if (name == op.name) return &op;
  }
  return nullptr;
}

std::optional<Call> resolve_on(const Pooling& input, const Options& options, const Operator* op) {
  static constexpr const char* kLayouts[][kMaxRank] = {{"nwc", "nhwc", "ndhwc"},
                                                       {"ncw", "nchw", "ncdhw"}};
  const bool first = input.layout == Layout::channels_first;
  Tensor tensor = {input.type, kLayouts[first ? 1 : 0][input.rank - 1], input.batch};
  Shape& shape = tensor.shape;
  if (first) shape.values[shape.count++] = input.channels;
  for (int a = 0; a < input.rank; ++a) shape.values[shape.count++] = input.axes[a].size;
  if (!first) shape.values[shape.count++] = input.channels;

  Call call = {options, {}, op};
  if (!resolve(tensor, options, call.pooling).ok()) return std::nullopt;
  const auto refused = [&](const Axis& axis) { return !within_limit(op->limit, options, axis); };
  if (op != nullptr && any_axis(call.pooling, refused)) return std::nullopt;
  return call;
}

Pooling with_kernel(Pooling pooling) {
  for (int a = 0; a < pooling.rank; ++a) {
    Axis& axis = pooling.axes[a];
    if (!axis.adaptive) continue;
    axis.window = window_at(axis, 0).count;
    axis.stride = axis.output_size > 1 ? larger<Index>(window_at(axis, 1).first, 1) : axis.window;
    axis.adaptive = false;
  }
  return pooling;
}

std::vector<Call> calls_for(const Call& source, Runtime target) {
  std::vector<Call> calls;
  for (const Operator& op : repertoire_of(target)) {
    const bool inexact = op.fidelity == Fidelity::one_step && !is_float(source.pooling.type);
    if (!is_suitable(op, source.pooling) || (inexact && &op != source.op)) continue;
    const Pooling layer = seen_by(op, target, source);
    std::vector<Options> spellings;
    for (const Options& options : with_divisors(op, layer, carried_over(op, layer, target))) {
      add_placements(op, layer, options, spellings);
    }
    for (const Options& options : spellings) {
      const auto call = resolve_on(layer, options, &op);
      if (call) calls.push_back(with_activation(*call, layer));
    }
  }
  std::stable_sort(calls.begin(), calls.end(), [&](const Call& a, const Call& b) {
    return strangeness(a, source) < strangeness(b, source);
  });
  return calls;
}

bool is_literal(const Call& call, const Call& source) {
  const Options& own = source.options;
  if (own.kernel.count == 0 || call.options.kernel.count == 0) return false;
  const auto rule = [](const Options& options) {
    const Padding::Rule named = options.padding.rule;
    return named == Padding::same_upper ? Padding::same
           : named == Padding::valid    ? Padding::given
                                        : named;
  };
  if (rule(own) != rule(call.options)) return false;
  const bool given = rule(own) == Padding::given;
  for (int slot = 0; slot < kMaxRank; ++slot) {
    const Axis a = axis_of_three(call.pooling, slot);
    const Axis b = axis_of_three(source.pooling, slot);
    if (a.window != b.window || a.stride != b.stride) return false;
    if (given && (a.pad_before != b.pad_before || a.pad_after != b.pad_after)) return false;
  }
  return !given || own.ceil_mode == call.options.ceil_mode;
}

std::optional<Closest> closest(const std::vector<Call>& calls, const Rules& rules) {
  std::optional<Closest> best;
  for (const Call& call : calls) {
    if (compare_windows(rules.pooling, call.pooling)) continue;
    auto found = differences(rules, {call.pooling});
    if (!best || found.size() < best->differences.size()) best = {call, std::move(found)};
    if (best->differences.empty()) break;
  }
  return best;
}

Reason obstacle(const Pooling& source, Runtime target) {
  const Repertoire& repertoire = repertoire_of(target);
  const std::string title = repertoire.title();
  std::vector<Operator> left;
  std::copy_if(repertoire.begin(), repertoire.end(), std::back_inserter(left),
               [&](const Operator& op) {
                 return is_float(source.type) || op.fidelity != Fidelity::one_step;
               });
  const auto none_left = [&](auto met) {
    left.erase(std::stable_partition(left.begin(), left.end(), met), left.end());
    return left.empty();
  };
  for (const Need& need : kNeeds) {
    if (none_left([&](const Operator& op) { return need.met(op, source); })) {
      return {need.cause, title + " has no " + filled_in(need.lack, source)};
    }
  }
  if (compare_windows(source, with_kernel(source))) {
    return {"adaptive", title + " has no adaptive pooling, and these bins are uneven"};
  }
  const bool dilated = any_axis(source, is_dilated);
  if (none_left([&](const Operator& op) {
        return !op.has(kWindowless) && (!dilated || op.has(takes::dilation));
      })) {
    if (dilated)
      return {"dilation", title + filled_in(" has no dilated {reduction} pooling", source)};
    return {"type", title + filled_in(" has no {type} {reduction} pooling over windows", source)};
  }
  return {"padding", title + " cannot place these windows: they need pads " +
                         needed_pads(with_kernel(source)) + ", and it takes " +
                         padding_forms(left.front())};
}

}  // namespace nnpool::portability
