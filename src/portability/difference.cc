#include "portability/difference.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <stdexcept>
#include <tuple>

#include "core/arithmetic.h"
#include "core/geometry.h"
#include "portability/vectors.h"

namespace nnpool::portability {
namespace {

constexpr size_t kMostKinds = size_t{1} << 20;
/// The cells that the trials of one kind of window may read.
constexpr Index kTrialCells = Index{1} << 22;
constexpr Index kMostTrials = 2048;

/// Windows of one kind give equal results for equal cells.
struct Kind {
  Index cells = 1;
  Index counted_by_a = 1;
  Index counted_by_b = 1;

  bool operator<(const Kind& other) const {
    return std::tie(cells, counted_by_a, counted_by_b) <
           std::tie(other.cells, other.counted_by_a, other.counted_by_b);
  }
  /// The kind of a window that has this one's axes and the other's.
  Kind operator*(const Kind& other) const {
    return {cells * other.cells, counted_by_a * other.counted_by_a,
            counted_by_b * other.counted_by_b};
  }
};

/// Each kind maps to one output that has it.
using Kinds = std::map<Kind, std::array<Index, kMaxRank>>;

Kinds kinds_of_window(const Pooling& a, const Pooling& b) {
  Kinds kinds = {{Kind{}, {}}};
  for (int slot = 0; slot < kMaxRank; ++slot) {
    const Axis axis = axis_of_three(a, slot);
    const Axis other = axis_of_three(b, slot);
    std::map<Kind, Index> along;
    for (Index j = 0; j < axis.output_size; ++j) {
      const Window window = window_at(axis, j);
      along.try_emplace(
          {window.count, counted_cells(a, window), counted_cells(b, window_at(other, j))}, j);
    }
    if (kinds.size() * along.size() > kMostKinds) {
      throw std::invalid_argument("kernel is too large to compare: over 2^20 kinds of edge window");
    }
    Kinds product;
    for (auto [kind, output] : kinds) {
      for (const auto& [factor, j] : along) {
        output[slot] = j;
        product.try_emplace(kind * factor, output);
      }
    }
    kinds.swap(product);
  }
  return kinds;
}

/// The rules of an integer window, without those that cannot show in it. Where two are equal, there
/// is no need to search their totals.
auto finishing(Rules rules, Counts counts) {
  Pooling& p = rules.pooling;
  const bool folds = is_ordered_fold(p.arithmetic) && is_mean(p.reduction);
  const Index divisor = is_extreme(p.reduction) ? 1 : divisor_for(p, counts.counted);
  const bool plain = !folds && !rescales(p) && p.reduction != Reduction::l2;
  const bool nearest = p.rounding != Rounding::truncate && rules.shift != Shift::floor;
  if (!folds && p.output_shift == 0) p.arithmetic = Arithmetic::exact;
  if (p.rounding == Rounding::half_even_centered && p.output.zero_point % 2 == 0 && plain) {
    p.rounding = Rounding::half_even;
  }
  const bool no_fraction = !is_mean(p.reduction) || divisor == 1;
  const bool no_tie = divisor % 2 == 1 && p.output_shift == 0;
  if (plain && (no_fraction || (nearest && no_tie))) {
    p.rounding = Rounding::half_away;
    rules.shift = Shift::none;
  }
  const bool sees_zero = rules.zero_padded && static_cast<double>(counts.cells) < whole_window(p);
  return std::tuple(p.reduction, divisor, p.rounding, p.arithmetic, p.output_shift, scale_ratio(p),
                    folds ? p.input.scale : 1, p.input.zero_point, p.output.zero_point,
                    output_range(p).low, output_range(p).high, rules.shift, sees_zero);
}

/// Compares two rules on one kind of window.
class WindowPair {
 public:
  WindowPair(const Rules& a, const Rules& b, const Kind& kind)
      : a_(a),
        b_(b),
        in_a_{kind.cells, kind.counted_by_a},
        in_b_{kind.cells, kind.counted_by_b},
        cells_(kind.cells) {}

  [[nodiscard]] bool needs_trial() const {
    if (cells_ == 0 || is_identical()) return false;
    return !follows_total(a_.pooling, in_a_) || !follows_total(b_.pooling, in_b_) ||
           (cells_ > 1 && family(a_.pooling) != family(b_.pooling));
  }

  /// Sets the values of `witness` if the two can part.
  bool part(Witness& witness) const {
    if (is_identical()) return false;
    if (needs_trial()) return by_trial(witness);
    return is_float(a_.pooling.type) ? by_constants(witness) : by_totals(witness);
  }

 private:
  [[nodiscard]] bool is_identical() const {
    return !is_float(a_.pooling.type) && finishing(a_, in_a_) == finishing(b_, in_b_);
  }

  bool by_constants(Witness& witness) const {
    const double largest = largest_finite(a_.pooling.type);
    for (const double size : {1.0, 8.0, 0.0, 0x1p-10, 0x1p10, 0x1p14, 0x1p50, largest}) {
      for (const double value : {smaller(size, largest), -smaller(size, largest)}) {
        const double x = result_of_constant(a_, in_a_, value);
        const double y = result_of_constant(b_, in_b_, value);
        // A total that overflows is outside what any runtime promises.
        const bool overflows = cells_ > 0 && std::abs(x) >= largest && std::abs(y) >= largest;
        const bool close = std::abs(x - y) <= 1e-12 * smaller(std::abs(x), std::abs(y));
        if (x == y || close || overflows || (std::isnan(x) && std::isnan(y))) continue;
        witness.fill = value;
        return true;
      }
    }
    return false;
  }

  bool by_totals(Witness& witness) const {
    const auto [low, high] = integer_range(a_.pooling.type);
    const int64_t terms = terms_of(a_);
    // Outwards from zero, so that the example has small numbers.
    auto total = first_parting(0, terms * high);
    if (!total) total = first_parting(0, terms * low);
    if (total && terms > 0) {
      const int64_t fill = low + (*total - terms * low) / terms;
      witness.fill = static_cast<double>(fill);
      witness.raised = *total - fill * terms;
    }
    return total.has_value();
  }

  [[nodiscard]] int64_t terms_of(const Rules& rules) const {
    return is_extreme(rules.pooling.reduction) ? smaller<Index>(cells_, 1) : cells_;
  }

  [[nodiscard]] int32_t result(const Rules& rules, Counts counts, int64_t stored_total) const {
    return result_of_total(rules, counts,
                           stored_total - terms_of(rules) * rules.pooling.input.zero_point);
  }

  /// A total of stored values, from `near` to `far`, at which the results differ.
  [[nodiscard]] std::optional<int64_t> first_parting(int64_t near, int64_t far) const {
    const auto parts = [this](int64_t total) {
      return result(a_, in_a_, total) != result(b_, in_b_, total);
    };
    if (parts(near)) return near;
    const int64_t middle = near + (far - near) / 2;
    if (parts(far)) {
      if (middle == near) return far;
      return parts(middle) ? first_parting(near, middle) : first_parting(middle, far);
    }
    const bool flat = result(a_, in_a_, near) == result(a_, in_a_, far);
    if (flat || middle == near) return std::nullopt;
    const auto found = first_parting(near, middle);
    return found ? found : first_parting(middle, far);
  }

  bool by_trial(Witness& witness) const {
    if (cells_ > kTrialCells) {
      throw std::invalid_argument("kernel is too large to compare by trial: over 2^22 cells");
    }
    Generator generator(static_cast<uint64_t>(cells_));
    const Index trials = clamped(kTrialCells / cells_, Range<Index>{8, kMostTrials});
    for (Index trial = 0; trial < trials; ++trial) {
      const bool first = trial % 2 == 0;
      Values cells = generator.window(first ? a_ : b_, first ? in_a_ : in_b_);
      if (result_of_cells(a_, in_a_, cells) != result_of_cells(b_, in_b_, cells)) {
        witness.cells = std::move(cells);
        return true;
      }
    }
    return false;
  }

  const Rules& a_;
  const Rules& b_;
  Counts in_a_;
  Counts in_b_;
  Index cells_;
};

bool same_indices(const Pooling& a, const Pooling& b) {
  if (a.indices == IndexOrder::none || b.indices == IndexOrder::none) return a.indices == b.indices;
  const auto numbering = [](const Pooling& pooling) {
    const Steps steps = index_steps(pooling);
    std::array<Index, kMaxRank + 2> used = {pooling.batch > 1 ? steps.batch : 0,
                                            pooling.channels > 1 ? steps.channel : 0};
    for (int slot = 0; slot < kMaxRank; ++slot) {
      used[2 + slot] = axis_of_three(pooling, slot).size > 1 ? steps.axes[slot] : 0;
    }
    return used;
  };
  return numbering(a) == numbering(b);
}

/// `rules`, with one aspect as `other` has it. Only equal windows can lend their padding.
Rules borrowing(Rules rules, Aspect aspect, const Rules& other, bool equal_windows) {
  Pooling& to = rules.pooling;
  const Pooling& from = other.pooling;
  if (aspect == Aspect::reduction) {
    to.reduction = from.reduction;
    to.p = from.p;
    if (is_float(to.type)) to.arithmetic = from.arithmetic;
  } else if (aspect == Aspect::divisor) {
    to.divisor = from.divisor;
    to.fixed_divisor = from.fixed_divisor;
    if (equal_windows) {
      to.rank = from.rank;
      std::copy(from.axes, from.axes + kMaxRank, to.axes);
      to.empty_window = from.empty_window;
    }
  } else if (aspect == Aspect::scale) {
    to.output = from.output;
    to.output_shift = from.output_shift;
  } else if (aspect == Aspect::rounding && !is_float(to.type) && to.reduction == from.reduction) {
    to.rounding = from.rounding;
    to.arithmetic = from.arithmetic;
    to.fraction_bits = from.fraction_bits;
    rules.shift = other.shift;
  } else if (aspect == Aspect::padding_value && to.reduction == from.reduction) {
    rules.zero_padded = other.zero_padded;
  } else if (aspect == Aspect::clamp) {
    to.integer_clamp = from.integer_clamp;
    to.float_clamp = from.float_clamp;
  }
  return rules;
}

/// Whether an integer mean would divide an empty window by zero.
bool divides_by_zero(const Pooling& pooling) {
  if (is_float(pooling.type) || !is_mean(pooling.reduction)) return false;
  const Kinds kinds = kinds_of_window(pooling, pooling);
  return std::any_of(kinds.begin(), kinds.end(), [&](const auto& kind) {
    return divisor_for(pooling, kind.first.counted_by_a) == 0;
  });
}

}  // namespace

bool is_comparable(const Pooling& pooling) {
  return std::all_of(pooling.axes, pooling.axes + pooling.rank, [](const Axis& axis) {
    return larger(axis.size, axis.output_size) <= kLongestAxis;
  });
}

std::optional<Difference> compare_windows(const Pooling& a, const Pooling& b) {
  if (!is_comparable(a)) {
    throw std::invalid_argument("an axis is too long to compare: over 2^24 cells");
  }
  for (int slot = 0; slot < kMaxRank; ++slot) {
    if (axis_of_three(a, slot).output_size != axis_of_three(b, slot).output_size) {
      return Difference{Aspect::output_size, {}, slot};
    }
  }
  for (int slot = kMaxRank - 1; slot >= 0; --slot) {
    const Axis axis = axis_of_three(a, slot);
    const Axis other = axis_of_three(b, slot);
    for (Index j = 0; j < axis.output_size; ++j) {
      const Window x = window_at(axis, j);
      const Window y = window_at(other, j);
      if (x.count != y.count || (x.count > 0 && x.first != y.first) ||
          (x.count > 1 && axis.dilation != other.dilation)) {
        Difference found = {Aspect::windows, {}, slot};
        found.witness.output[slot] = j;
        return found;
      }
    }
  }
  return std::nullopt;
}

std::optional<Witness> compare_values(const Rules& a, const Rules& b) {
  for (const auto& [kind, output] : kinds_of_window(a.pooling, b.pooling)) {
    Witness witness;
    std::copy(output.begin(), output.end(), witness.output);
    if (WindowPair(a, b, kind).part(witness)) return witness;
  }
  return std::nullopt;
}

bool equivalent(const Rules& a, const Rules& b) {
  return !compare_windows(a.pooling, b.pooling) && same_indices(a.pooling, b.pooling) &&
         !compare_values(a, b);
}

std::vector<Difference> differences(const Rules& a, const Rules& b) {
  std::vector<Difference> found;
  const auto misplaced = compare_windows(a.pooling, b.pooling);
  if (misplaced) found.push_back(*misplaced);
  const auto overall = misplaced ? std::nullopt : compare_values(a, b);
  if (misplaced || overall) {
    for (const Aspect aspect : {Aspect::reduction, Aspect::divisor, Aspect::scale, Aspect::rounding,
                                Aspect::padding_value, Aspect::clamp}) {
      const Rules mixed = borrowing(a, aspect, b, !misplaced);
      if (divides_by_zero(mixed.pooling)) continue;
      if (const auto witness = compare_values(a, mixed)) found.push_back({aspect, *witness});
    }
    // Two aspects can matter only together, as when a new divisor makes the first ties.
    if (found.empty()) found.push_back({Aspect::rounding, *overall});
  }
  if (!same_indices(a.pooling, b.pooling)) found.push_back({Aspect::indices, {}});
  return found;
}

bool has_ties(const Rules& rules) {
  Rules away = {rules.pooling};
  away.pooling.arithmetic = Arithmetic::exact;
  away.pooling.rounding = Rounding::half_away;
  Rules even = away;
  even.pooling.rounding = Rounding::half_even;
  return compare_values(away, even).has_value();
}

bool compared_by_trial(const Rules& a, const Rules& b) {
  const Kinds kinds = kinds_of_window(a.pooling, b.pooling);
  return std::any_of(kinds.begin(), kinds.end(),
                     [&](const auto& kind) { return WindowPair(a, b, kind.first).needs_trial(); });
}

Index position_of(const Pooling& pooling, const Witness& witness) {
  const Steps steps = output_steps(pooling);
  Index at = 0;
  for (int slot = 0; slot < kMaxRank; ++slot) at += witness.output[slot] * steps.axes[slot];
  return at;
}

}  // namespace nnpool::portability
