#include "portability/words.h"

#include <cmath>
#include <cstdio>
#include <vector>

#include "core/geometry.h"

namespace nnpool::portability {
namespace {

using std::string;
using std::to_string;

constexpr const char* kTypes[] = {"f32", "f16", "bf16", "f64", "u8", "s8", "s16"};
constexpr const char* kReductions[] = {"max", "min", "average", "sum", "L2", "Lp"};
constexpr const char* kSlots[] = {"depth", "height", "width"};

string number(double value) {
  char text[32];
  std::snprintf(text, sizeof text, "%.7g", value);
  return text;
}

string joined(const std::vector<string>& parts, const char* separator, const char* last) {
  string text;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += i + 1 == parts.size() ? last : separator;
    text += parts[i];
  }
  return text;
}

/// Over the last `rank` axes.
template <typename Describe>
string each_axis(const Pooling& layer, int rank, const char* separator, Describe describe) {
  std::vector<string> parts;
  for (int slot = kMaxRank - rank; slot < kMaxRank; ++slot) {
    parts.push_back(describe(axis_of_three(layer, slot)));
  }
  return joined(parts, separator, separator);
}

string cells_read(const Pooling& layer, const Difference& difference) {
  const Axis axis = axis_of_three(layer, difference.slot);
  const Window window = window_at(axis, difference.witness.output[difference.slot]);
  if (window.count == 0) return "no cell";
  if (window.count == 1) return "cell " + to_string(window.first);
  return "cells " + to_string(window.first) + " to " +
         to_string(window.first + (window.count - 1) * axis.dilation);
}

string reduction_habit(const Pooling& layer) {
  switch (layer.reduction) {
    case Reduction::max: return "takes the maximum";
    case Reduction::min: return "takes the minimum";
    case Reduction::average: return "takes the mean";
    case Reduction::sum: return "takes the sum";
    case Reduction::l2: return "takes the root of the mean square";
    case Reduction::lp: break;
  }
  return layer.arithmetic == Arithmetic::signed_powers
             ? "sums signed powers, scaled up to a whole window"
             : "takes the " + number(layer.p) + "-norm";
}

string rounding_habit(const Rules& rules) {
  const Pooling& layer = rules.pooling;
  if (rules.shift == Shift::floor) return "rounds down";
  if (rules.shift == Shift::half_up) return "rounds halves up";
  if (layer.arithmetic == Arithmetic::float_fold) {
    return "sums real values in f32 and rounds halves away from the zero point";
  }
  if (layer.arithmetic == Arithmetic::fixed_fold) return "sums in saturating fixed point";
  const bool shifts = layer.arithmetic == Arithmetic::shifted_divisor && layer.output_shift > 0;
  const string first = shifts ? "shifts the divisor and " : "";
  switch (layer.rounding) {
    case Rounding::half_away: return first + "rounds halves away from zero";
    case Rounding::half_even: return first + "rounds halves to even";
    case Rounding::truncate: return first + "truncates";
    case Rounding::half_even_centered: break;
  }
  return layer.output.zero_point % 2 == 0 ? "rounds halves to even"
                                          : "rounds halves to even before adding the zero point";
}

string clamp_habit(const Pooling& layer) {
  const auto [low, high] = bounds_of(layer);
  if (is_clamped(layer)) return "clamps to [" + number(low) + ", " + number(high) + "]";
  return is_float(layer.type) && layer.float_clamp.low > -kInfinity ? "keeps to finite values"
                                                                    : "does not clamp";
}

const char* index_habit(IndexOrder order) {
  switch (order) {
    case IndexOrder::none: return "gives no indices";
    case IndexOrder::plane: return "numbers indices within one plane";
    case IndexOrder::channels_first: return "numbers indices over the whole tensor, channels first";
    case IndexOrder::column_major: return "numbers indices over the whole tensor, by columns";
    case IndexOrder::channels_last: return "numbers indices over the whole tensor, channels last";
    case IndexOrder::image: break;
  }
  return "numbers indices within one image, channels last";
}

bool reaches_padding(const Pooling& layer) {
  for (int a = 0; a < layer.rank; ++a) {
    const Axis& axis = layer.axes[a];
    if (!axis.adaptive && (axis.pad_before > 0 || implied_pad_after(axis) > 0)) return true;
  }
  return false;
}

bool rounds_to_nearest(const Rules& rules) {
  return rules.shift != Shift::floor && rules.pooling.rounding != Rounding::truncate &&
         rules.pooling.arithmetic == Arithmetic::exact;
}

string zero_of(const Pooling& layer) {
  return layer.input.zero_point == 0 ? "zero" : "the zero point";
}

}  // namespace

const char* name_of(Aspect aspect) {
  constexpr const char* kNames[] = {"output_size", "windows",       "reduction", "divisor", "scale",
                                    "rounding",    "padding_value", "clamp",     "indices"};
  return kNames[static_cast<int>(aspect)];
}

string filled_in(string text, const Pooling& layer) {
  const std::pair<string, string> fields[] = {
      {"{rank}", to_string(layer.rank)},
      {"{type}", kTypes[static_cast<int>(layer.type)]},
      {"{reduction}", kReductions[static_cast<int>(layer.reduction)]}};
  for (const auto& [field, value] : fields) {
    if (const size_t at = text.find(field); at != string::npos) {
      text.replace(at, field.size(), value);
    }
  }
  return text;
}

string needed_pads(const Pooling& layer) {
  return each_axis(layer, layer.rank, " x ", [](const Axis& axis) {
    return "(" + to_string(axis.pad_before) + ", " + to_string(implied_pad_after(axis)) + ")";
  });
}

string padding_forms(const Operator& op) {
  std::vector<string> forms;
  if (op.has(takes::valid)) forms.emplace_back("VALID");
  if (op.has(takes::same)) forms.emplace_back("SAME");
  if (op.has(takes::any_pads)) {
    forms.emplace_back(op.limit == Limit::pad_below_window ? "pads from 0 to below the kernel"
                                                           : "pads from 0 up");
  }
  if (op.has(takes::even_pads)) forms.emplace_back("equal pads of up to half the kernel");
  string text = forms.empty() ? "no padding" : "only " + joined(forms, ", ", " or ");
  if (op.has(takes::no_stride)) text += ", with a stride of 1";
  if (op.limit == Limit::window_in_input) text += ", with no kernel larger than the input";
  return text;
}

string habit(const Rules& rules, Aspect aspect) {
  const Pooling& layer = rules.pooling;
  switch (aspect) {
    case Aspect::output_size:
    case Aspect::windows: return "pads by " + needed_pads(layer);
    case Aspect::reduction: return reduction_habit(layer);
    case Aspect::divisor:
      if (layer.divisor == Divisor::fixed) return "divides by " + to_string(layer.fixed_divisor);
      return layer.divisor == Divisor::padded_cells ? "counts padding" : "does not count padding";
    case Aspect::scale:
      if (layer.output_shift != 0) return "shifts the output by " + to_string(layer.output_shift);
      if (!requantizes(layer)) return "keeps the input's scale and zero point";
      return "requantises to scale " + number(layer.output.scale) + " and zero point " +
             to_string(layer.output.zero_point);
    case Aspect::rounding: return rounding_habit(rules);
    case Aspect::padding_value:
      return rules.zero_padded ? "pads with " + zero_of(layer) : "skips padding";
    case Aspect::clamp: return clamp_habit(layer);
    case Aspect::indices: break;
  }
  return index_habit(layer.indices);
}

string summary(const Rules& rules) {
  const Pooling& layer = rules.pooling;
  std::vector<string> parts = {habit(rules, Aspect::reduction)};
  const bool padded = reaches_padding(layer);
  if (padded || layer.axes[0].pad_before < 0 || layer.axes[layer.rank - 1].pad_before < 0) {
    parts.push_back(habit(rules, Aspect::windows));
  }
  if (padded && is_extreme(layer.reduction)) parts.push_back(habit(rules, Aspect::padding_value));
  if (padded && is_mean(layer.reduction)) {
    string divisor = habit(rules, Aspect::divisor);
    if (counts_padding(layer)) {
      if (!is_float(layer.type)) divisor += " as " + zero_of(layer);
      const Counts last = counts_of(layer, output_count(layer) - 1);
      if (static_cast<double>(last.counted) < whole_window(layer)) {
        divisor += ", but only " +
                   each_axis(layer, layer.rank, " x ",
                             [](const Axis& axis) { return to_string(axis.pad_after); }) +
                   " cells of it after the input";
      }
    }
    parts.push_back(divisor);
  }
  if (!is_float(layer.type) && is_mean(layer.reduction)) {
    parts.push_back(!rounds_to_nearest(rules) || has_ties(rules)
                        ? habit(rules, Aspect::rounding)
                        : "rounds to nearest (this layer has no ties)");
  }
  if (is_float(layer.type) && is_extreme(layer.reduction) && layer.nan == NanRule::ignore) {
    parts.emplace_back("skips NaN");
  }
  if (is_clamped(layer)) parts.push_back(habit(rules, Aspect::clamp));
  return joined(parts, ", ", ", ");
}

string contrast(const Difference& difference, const string& a_name, const Rules& a,
                const string& b_name, const Rules& b) {
  const auto both = [&](const string& in_a, const string& in_b) {
    return in_a + " in " + a_name + " and " + in_b + " in " + b_name;
  };
  if (difference.aspect == Aspect::output_size) {
    const auto size = [&](const Pooling& layer) {
      return each_axis(layer, a.pooling.rank, "x",
                       [](const Axis& axis) { return to_string(axis.output_size); });
    };
    return "the output is " + both(size(a.pooling), size(b.pooling));
  }
  if (difference.aspect == Aspect::windows) {
    return string("the windows are shifted: along the ") + kSlots[difference.slot] + ", output " +
           to_string(difference.witness.output[difference.slot]) + " reads " +
           both(cells_read(a.pooling, difference), cells_read(b.pooling, difference));
  }
  const string in_a = habit(a, difference.aspect);
  const string in_b = habit(b, difference.aspect);
  string text = a_name + " " + in_a + ", but " + b_name + " " + in_b;
  if (difference.aspect == Aspect::divisor && !compare_windows(a.pooling, b.pooling)) {
    if (in_a == in_b) text = "padding counts, but a ceil-mode overhang does not";
    const Counts x = counts_of(a.pooling, position_of(a.pooling, difference.witness));
    const Counts y = counts_of(b.pooling, position_of(b.pooling, difference.witness));
    text += ": a window with " + to_string(x.cells) +
            (x.cells == 1 ? " input cell" : " input cells") +
            (is_mean(a.pooling.reduction) ? " is divided by " : " counts ") +
            both(to_string(divisor_for(a.pooling, x.counted)),
                 to_string(divisor_for(b.pooling, y.counted)));
  }
  return text;
}

}  // namespace nnpool::portability
