#include "portability/hypotheses.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "core/check.h"

namespace nnpool::portability {
namespace {

/// The most paddings tried on one axis, by rank. That is all for SAME with a kernel of 31, 9 or 5.
constexpr size_t kMostPaddings[kMaxRank] = {512, 48, 16};

/// The pads before the input that give the axis its output size, the usual ones first.
std::vector<Index> first_pads(const Axis& axis, size_t most) {
  const Index last_start = (axis.output_size - 1) * axis.stride;
  const Index total = last_start + extent(axis) - axis.size;
  // The last window starts inside the input, and no further whole window is left out.
  const Index low = larger<Index>(last_start - axis.size + 1, 0);
  const Index high = smaller(extent(axis) - 1, total + axis.stride - 1);
  std::vector<Index> pads;
  const auto add = [&](Index pad) {
    const bool fresh = std::find(pads.begin(), pads.end(), pad) == pads.end();
    if (fresh && pads.size() < most) pads.push_back(pad);
  };
  const auto add_possible = [&](Index pad) {
    if (pad >= low && pad <= high) add(pad);
  };
  for (const Index pad :
       {total / 2, (total + 1) / 2, (extent(axis) - 1) / 2, Index{0}, extent(axis) / 2}) {
    add_possible(pad);
  }
  if (total < 0 && axis.output_size == ceil_div(axis.size, axis.stride)) {
    add(total / 2);
    add((total + 1) / 2);
  }
  for (Index pad = low; pad <= high && pads.size() < most; ++pad) add(pad);
  return pads;
}

/// Where padding counts, it matters how much of the last window's overhang is padding.
std::vector<Axis> placements(Axis axis, bool counted, size_t most) {
  std::vector<Axis> found;
  for (const Index pad : first_pads(axis, most)) {
    axis.pad_before = pad;
    axis.pad_after = implied_pad_after(axis);
    found.push_back(axis);
    if (counted && pad >= 0 && pad < axis.pad_after) {
      axis.pad_after = pad;
      found.push_back(axis);
    }
  }
  for (size_t i = 0, usual = found.size(); counted && i < usual; ++i) {
    axis = found[i];
    if (axis.pad_after != implied_pad_after(axis)) continue;
    while (--axis.pad_after >= 0 && found.size() < most) {
      if (axis.pad_after != axis.pad_before) found.push_back(axis);
    }
  }
  found.resize(smaller(found.size(), most));
  return found;
}

/// Replaces each of `all` by the variants that `vary(rules, keep)` keeps.
template <typename Vary>
void expand(std::vector<Rules>& all, Vary vary) {
  std::vector<Rules> variants;
  for (Rules& rules : all) vary(rules, [&] { variants.push_back(rules); });
  all.swap(variants);
}

void vary_rounding(std::vector<Rules>& all) {
  expand(all, [](Rules& rules, auto keep) {
    Pooling& layer = rules.pooling;
    keep();
    if (is_float(layer.type) || !(is_mean(layer.reduction) || requantizes(layer))) return;
    for (const auto rounding :
         {Rounding::half_even, Rounding::half_even_centered, Rounding::truncate}) {
      layer.rounding = rounding;
      keep();
    }
    if (!is_mean(layer.reduction) || requantizes(layer)) return;
    if (layer.output_shift != 0) {
      layer.arithmetic = Arithmetic::shifted_divisor;
      keep();
      return;
    }
    layer.rounding = Rounding::half_away;
    for (const Shift shift : {Shift::floor, Shift::half_up}) {
      rules.shift = shift;
      if (layer.reduction == Reduction::average) keep();
    }
    rules.shift = Shift::none;
    for (const auto fold : {Arithmetic::float_fold, Arithmetic::fixed_fold}) {
      layer.arithmetic = fold;
      keep();
    }
  });
}

void vary_padding(std::vector<Rules>& all) {
  expand(all, [](Rules& rules, auto keep) {
    Pooling& layer = rules.pooling;
    keep();
    if (is_extreme(layer.reduction)) {
      rules.zero_padded = true;
    } else if (is_mean(layer.reduction) || layer.input.zero_point != 0 ||
               layer.arithmetic == Arithmetic::signed_powers) {
      layer.divisor = Divisor::padded_cells;
    } else {
      return;
    }
    keep();
    // A kernel that knows nothing of the zero point pads with a stored zero.
    if (layer.input.zero_point != 0 && !requantizes(layer)) {
      layer.input.zero_point = layer.output.zero_point = 0;
      keep();
    }
  });
}

}  // namespace

std::vector<Rules> hypotheses(const Pooling& known, const std::vector<Reduction>& reductions,
                              bool global, bool has_nan) {
  std::vector<Rules> all = {{known}};
  all[0].pooling.negative_pads = true;
  expand(all, [&](Rules& rules, auto keep) {
    Pooling& layer = rules.pooling;
    for (const Reduction reduction : reductions) {
      layer.reduction = reduction;
      keep();
      if (has_nan && is_extreme(reduction)) {
        layer.nan = NanRule::ignore;
        keep();
      } else if (reduction == Reduction::lp) {
        layer.arithmetic = Arithmetic::signed_powers;
        keep();
      }
      layer.nan = known.nan;
      layer.arithmetic = known.arithmetic;
    }
  });
  if (!global) vary_padding(all);
  vary_rounding(all);
  for (int a = 0; a < known.rank; ++a) {
    const Axis& axis = known.axes[a];
    if (global && axis.output_size == 1) continue;
    if (global || !fits_position(axis.output_size, axis.stride) || first_pads(axis, 1).empty()) {
      throw std::invalid_argument("no padding turns " + std::to_string(axis.size) + " cells into " +
                                  std::to_string(axis.output_size) + " with kernel " +
                                  std::to_string(axis.window) + " and stride " +
                                  std::to_string(axis.stride) + " (spatial axis " +
                                  std::to_string(a) + ")");
    }
    expand(all, [&](Rules& rules, auto keep) {
      for (const Axis& placed :
           placements(axis, counts_padding(rules.pooling), kMostPaddings[known.rank - 1])) {
        rules.pooling.axes[a] = placed;
        keep();
      }
    });
  }
  expand(all, [](Rules& rules, auto keep) {
    if (check(rules.pooling).ok()) keep();
  });
  return all;
}

}  // namespace nnpool::portability
