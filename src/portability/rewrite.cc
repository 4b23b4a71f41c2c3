#include "portability/rewrite.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/check.h"

namespace nnpool::portability {
namespace {

using Recipe = std::vector<Step>;

/// A way to get a layer's windows: what to pool instead, and the steps around that.
struct Route {
  enum Kind : uint8_t { direct, padded, selected };

  Kind kind;
  Pooling inner;
  std::optional<Pad> pad;
  std::optional<Select> select;
  PerAxis phases;
};

PerAxis filled(int rank, Index value) {
  PerAxis values = {value, value, value};
  values.count = rank;
  return values;
}

Recipe operator+(Recipe a, const Recipe& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

bool has_empty_window(const Pooling& layer) {
  return std::any_of(layer.axes, layer.axes + layer.rank,
                     [](const Axis& axis) { return nnpool::has_empty_window(axis); });
}

bool is_identity(const Axis& axis) {
  return axis.window == 1 && axis.stride == 1 && axis.pad_before == 0 &&
         axis.output_size == axis.size;
}

/// The padding that changes no total, maximum or minimum.
double neutral_value(const Pooling& layer) {
  if (!is_extreme(layer.reduction)) return layer.input.zero_point;
  const bool max = layer.reduction == Reduction::max;
  if (is_float(layer.type)) return max ? -kInfinity : kInfinity;
  return max ? integer_range(layer.type).low : integer_range(layer.type).high;
}

/// An explicit pad and then no padding. With `by_phases`, that is also without dilation: each phase
/// of the input is pooled densely, and the stride is taken afterwards.
Route padded_route(const Pooling& layer, bool by_phases) {
  const PerAxis zeros = filled(layer.rank, 0);
  Route route = {Route::padded, layer, {}, {}, filled(layer.rank, 1)};
  Pad pad = {zeros, zeros, neutral_value(layer)};
  Select select = {zeros, route.phases, zeros};
  for (int a = 0; a < layer.rank; ++a) {
    Axis& axis = route.inner.axes[a];
    pad.before.values[a] = axis.pad_before;
    select.count.values[a] = axis.output_size;
    const Index reach = (axis.output_size - 1) * axis.stride + extent(axis);
    Index size = axis.size + axis.pad_before + implied_pad_after(axis);
    if (size - reach >= axis.stride) size = reach;
    axis.size = size;
    if (by_phases && axis.dilation > 1) {
      size = round_up(size, axis.dilation);
      axis.size = size / axis.dilation;
      axis.output_size = axis.size - axis.window + 1;
      route.phases.values[a] = std::exchange(axis.dilation, 1);
      select.step.values[a] = std::exchange(axis.stride, 1);
    }
    if (axis.output_size * route.phases[a] != select.count[a]) route.select.emplace();
    pad.after.values[a] = size - layer.axes[a].size - axis.pad_before;
    if (pad.before[a] != 0 || pad.after[a] != 0) route.pad.emplace();
    axis.pad_before = axis.pad_after = 0;
  }
  if (route.pad) route.pad = pad;
  if (route.select) route.select = select;
  return route;
}

/// Every position is pooled, with SAME's pads or with equal ones, and the wanted ones are selected.
std::optional<Route> selected_route(const Pooling& layer, bool same) {
  const PerAxis zeros = filled(layer.rank, 0);
  Route route = {Route::selected, layer, {}, Select{zeros, zeros, zeros}, filled(layer.rank, 1)};
  for (int a = 0; a < layer.rank; ++a) {
    const Axis& wanted = layer.axes[a];
    Axis& axis = route.inner.axes[a];
    const Index widest = larger(wanted.pad_before, implied_pad_after(wanted));
    axis.pad_before = same ? (extent(axis) - 1) / 2 : widest;
    axis.pad_after = same ? extent(axis) / 2 : widest;
    if (axis.pad_before < wanted.pad_before || axis.pad_after < implied_pad_after(wanted)) {
      return std::nullopt;
    }
    axis.stride = 1;
    axis.output_size = axis.size + axis.pad_before + axis.pad_after - extent(axis) + 1;
    route.select->start.values[a] = axis.pad_before - wanted.pad_before;
    route.select->step.values[a] = wanted.stride;
    route.select->count.values[a] = wanted.output_size;
  }
  return route;
}

/// What the route computes with `call` as its pooling, as one layer on the source's input.
Pooling net_effect(const Pooling& layer, const Route& route, const Pooling& call) {
  Pooling net = call;
  net.rank = layer.rank;
  for (int a = 0; a < layer.rank; ++a) {
    Axis& axis = net.axes[a] = call.axes[a + call.rank - layer.rank];
    if (route.kind == Route::padded) {
      axis = layer.axes[a];
      axis.pad_after = implied_pad_after(axis);
    } else if (route.kind == Route::selected) {
      axis.pad_before -= route.select->start[a];
      axis.stride = route.select->step[a];
      axis.output_size = route.select->count[a];
    }
  }
  if (route.kind == Route::padded && net.divisor != Divisor::fixed) {
    net.divisor = Divisor::padded_cells;
  }
  return net;
}

/// One axis's factor in what multiplies a float window's sum of powers.
double gain(const Pooling& layer, int a, Index output) {
  const auto counted = static_cast<double>(counted_cells(layer, window_at(layer.axes[a], output)));
  if (layer.arithmetic == Arithmetic::signed_powers) {
    return static_cast<double>(layer.axes[a].window) / counted;
  }
  if (!is_mean(layer.reduction)) return 1;
  if (layer.divisor != Divisor::fixed) return 1 / counted;
  return a == 0 ? 1 / static_cast<double>(layer.fixed_divisor) : 1;
}

/// The factors that turn the float result of `net` into that of `layer`, unless they are all 1.
std::optional<Multiply> correction(const Pooling& layer, const Pooling& net) {
  Multiply multiply = {1, std::vector<Values>(layer.rank)};
  bool varies = false;
  for (int a = 0; a < layer.rank; ++a) {
    Values factors(layer.axes[a].output_size);
    for (size_t j = 0; j < factors.size(); ++j) {
      factors[j] = std::pow(gain(layer, a, j) / gain(net, a, j), 1 / family(layer).power);
    }
    if (std::equal(factors.begin() + 1, factors.end(), factors.begin())) {
      multiply.scale *= factors[0];
    } else {
      multiply.factors[a] = std::move(factors);
      varies = true;
    }
  }
  return varies || std::abs(multiply.scale - 1) > 1e-14 ? std::optional(multiply) : std::nullopt;
}

bool keeps_signs(const Pooling& layer) {
  return layer.arithmetic == Arithmetic::signed_powers && std::fmod(layer.p, 2) != 0;
}

/// With `corrected`, a float total may be put right by a constant factor for each output.
Recipe along(const Route& route, const Pooling& layer, Runtime target, bool corrected) {
  if (!is_comparable(route.inner)) return {};
  for (const Call& call : calls_for({{}, route.inner}, target)) {
    if (call.op->has(takes::adaptive) || compare_windows(route.inner, call.pooling)) continue;
    const Pooling net = net_effect(layer, route, call.pooling);
    if (corrected ? keeps_signs(layer) && !keeps_signs(net) : !equivalent({layer}, {net})) continue;
    if (!corrected && compared_by_trial({layer}, {net})) continue;
    Recipe steps;
    if (corrected && keeps_signs(net) && !keeps_signs(layer)) steps.emplace_back(Absolute{});
    if (route.pad) steps.emplace_back(*route.pad);
    steps.emplace_back(Pool{call, 0, layer.rank, route.phases});
    if (route.select) steps.emplace_back(*route.select);
    if (const auto multiply = corrected ? correction(layer, net) : std::nullopt) {
      steps.emplace_back(*multiply);
    }
    return steps;
  }
  return {};
}

Recipe in_one_pool(const Pooling& layer, Runtime target) {
  std::vector<Route> routes = {{Route::direct, layer, {}, {}, filled(layer.rank, 1)},
                               padded_route(layer, false)};
  for (const bool same : {true, false}) {
    if (const auto route = selected_route(layer, same)) routes.push_back(*route);
  }
  routes.push_back(padded_route(layer, true));
  const bool correctable = is_float(layer.type) && !is_extreme(layer.reduction) &&
                           !is_clamped(layer) && !has_empty_window(layer);
  for (const bool corrected : {false, true}) {
    for (const Route& route : routes) {
      if (corrected && !correctable) break;
      if (Recipe steps = along(route, layer, target, corrected); !steps.empty()) return steps;
    }
  }
  return {};
}

/// The steps for the axes `[first, first + rank)` of a 3-D layer, which leave the others alone.
Recipe on_axes(const Pooling& layer, int first, int rank, Runtime target) {
  Pooling part = layer;
  part.rank = rank;
  std::copy_n(layer.axes + first, rank, part.axes);
  // The other axes are at the input's size before this part, or at the output's size after it.
  const auto widen = [&](PerAxis& values, auto elsewhere) {
    PerAxis all = filled(kMaxRank, 0);
    for (int a = 0; a < kMaxRank; ++a) {
      all.values[a] = a >= first && a < first + rank ? values[a - first] : elsewhere(a);
    }
    values = all;
  };
  const auto zero = [](int) { return Index{0}; };
  const auto one = [](int) { return Index{1}; };
  Recipe steps = in_one_pool(part, target);
  for (Step& step : steps) {
    if (auto* pad = std::get_if<Pad>(&step)) {
      widen(pad->before, zero);
      widen(pad->after, zero);
    } else if (auto* pool = std::get_if<Pool>(&step)) {
      pool->first_axis = first;
      widen(pool->phases, one);
    } else if (auto* select = std::get_if<Select>(&step)) {
      widen(select->start, zero);
      widen(select->step, one);
      widen(select->count,
            [&](int a) { return a < first ? layer.axes[a].size : layer.axes[a].output_size; });
    } else if (auto* multiply = std::get_if<Multiply>(&step)) {
      multiply->factors.insert(multiply->factors.begin(), first, Values());
      multiply->factors.resize(kMaxRank);
    }
  }
  return steps;
}

/// A 3-D layer as a 2-D one on each slice and then, if it spans slices, a 1-D one across them.
Recipe axis_by_axis(const Pooling& layer, Runtime target) {
  if (layer.rank < kMaxRank || has_empty_window(layer)) return {};
  Recipe planes = on_axes(layer, 1, 2, target);
  if (planes.empty() || is_identity(layer.axes[0])) return planes;
  const bool separable = is_extreme(layer.reduction)
                             ? !requantizes(layer)
                             : size_of(layer.type) >= 4 && layer.divisor != Divisor::fixed &&
                                   !is_clamped(layer) && !keeps_signs(layer);
  const Recipe across = separable ? on_axes(layer, 0, 1, target) : Recipe();
  return across.empty() ? across : planes + across;
}

Recipe in_own_type(const Pooling& layer, Runtime target) {
  Recipe steps = in_one_pool(layer, target);
  if (steps.empty()) steps = axis_by_axis(layer, target);
  if (!steps.empty() || !is_clamped(layer)) return steps;
  Pooling open = layer;
  open.integer_clamp = Pooling().integer_clamp;
  open.float_clamp = Pooling().float_clamp;
  steps = in_own_type(open, target);
  if (!steps.empty()) steps.emplace_back(Clamp{bounds_of(layer)});
  return steps;
}

/// The casts under which the layer keeps its results.
std::vector<Cast> harmless_casts(const Pooling& layer) {
  if (has_empty_window(layer)) return {};
  if (is_float(layer.type)) {
    return size_of(layer.type) == 2 ? std::vector{Cast{Type::f32, 0}} : std::vector<Cast>();
  }
  const bool extreme = is_extreme(layer.reduction);
  const bool stays_in_range =
      extreme || (layer.reduction == Reduction::average && layer.divisor != Divisor::fixed &&
                  layer.output_shift == 0);
  if (!stays_in_range || requantizes(layer) || is_ordered_fold(layer.arithmetic)) return {};
  std::vector<Cast> casts;
  if (size_of(layer.type) == 1) {
    // Rounding to even is the only kind that does not care where zero is.
    if (extreme || layer.rounding == Rounding::half_even ||
        layer.rounding == Rounding::half_even_centered) {
      casts.push_back(layer.type == Type::u8 ? Cast{Type::s8, -128} : Cast{Type::u8, 128});
    }
    casts.push_back({Type::s16, 0});
  }
  if (extreme) casts.push_back({Type::f32, 0});
  return casts;
}

Pooling after_cast(Pooling layer, Cast cast) {
  const auto [low, high] = bounds_of(layer);
  const bool was_float = is_float(layer.type);
  layer.type = cast.type;
  if (was_float) {
    layer.float_clamp = {low, high};
  } else if (is_float(cast.type)) {
    layer.input = layer.output = {};
    layer.output_shift = 0;
    layer.float_clamp = {low, high};
  } else {
    layer.output.zero_point = layer.input.zero_point += cast.offset;
    layer.integer_clamp = {
        low == -kInfinity ? INT32_MIN : static_cast<int32_t>(low) + cast.offset,
        high == kInfinity ? INT32_MAX : static_cast<int32_t>(high) + cast.offset};
  }
  return layer;
}

}  // namespace

std::vector<Step> rewrite(const Pooling& source, Runtime target) {
  const Pooling layer = with_kernel(source);
  if (source.indices != IndexOrder::none || compare_windows(source, layer)) return {};
  if (Recipe steps = in_own_type(layer, target); !steps.empty()) return steps;
  for (const Cast cast : harmless_casts(layer)) {
    const Recipe steps = in_own_type(after_cast(layer, cast), target);
    if (!steps.empty()) return Recipe{cast} + steps + Recipe{Cast{layer.type, -cast.offset}};
  }
  return {};
}

}  // namespace nnpool::portability
