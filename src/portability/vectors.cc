#include "portability/vectors.h"

#include <cmath>
#include <numeric>
#include <stdexcept>

#include "core/geometry.h"
#include "core/rounding.h"

namespace nnpool::portability {
namespace {

bool rounds_total(const Pooling& pooling) {
  return !is_float(pooling.type) && pooling.reduction == Reduction::average;
}

/// The largest float whose window keeps its sums and powers in f32, and its result in the type.
double largest_safe(const Pooling& pooling) {
  const double largest = largest_finite(pooling.type);
  if (is_extreme(pooling.reduction)) return largest;
  const double cells = larger(static_cast<double>(most_cells(pooling)), whole_window(pooling));
  const bool powers = pooling.reduction == Reduction::l2 || pooling.reduction == Reduction::lp;
  const double p = pooling.reduction == Reduction::lp ? pooling.p : powers ? 2 : 1;
  const bool grows = !is_mean(pooling.reduction) || pooling.divisor == Divisor::fixed;
  const double bound = smaller(std::pow(0x1p126 / cells, smaller(1 / p, 1.0)),
                               grows ? largest / std::pow(cells, 1 / p) : largest);
  return bound == largest ? largest : std::exp2(std::floor(std::log2(bound)));
}

}  // namespace

std::vector<Pattern> patterns_for(Type type) {
  std::vector<Pattern> patterns = {Pattern::random,  Pattern::ties,     Pattern::lowest,
                                   Pattern::highest, Pattern::extremes, Pattern::negative};
  if (is_float(type)) patterns.push_back(Pattern::non_finite);
  return patterns;
}

int64_t Generator::between(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(engine_() % static_cast<uint64_t>(high - low + 1));
}

double Generator::float_cell(const Pooling& pooling, Pattern pattern) {
  if (pattern == Pattern::ties) return static_cast<double>(between(-2, 2));
  if (pattern == Pattern::lowest) return -1;
  if (pattern == Pattern::highest) return 1;
  if (pattern == Pattern::extremes) return static_cast<double>(between(-2, 2)) / 2;
  if (pattern == Pattern::non_finite && between(0, 2 * most_cells(pooling)) == 0) {
    const double specials[] = {NAN, kInfinity, -kInfinity};
    return specials[between(0, 2)];
  }
  const auto digits = static_cast<double>(between(1, 1 << 24));
  const double size = std::ldexp(digits, static_cast<int>(between(-25, -20)));
  return rounded_to(pooling.type,
                    pattern == Pattern::negative || between(0, 1) == 0 ? -size : size);
}

int64_t Generator::integer_cell(const Pooling& pooling, Pattern pattern, int64_t center) {
  const auto [low, high] = integer_range(pooling.type);
  switch (pattern) {
    case Pattern::lowest: return low;
    case Pattern::highest: return high;
    case Pattern::extremes:
      return between(0, 1) == 0 ? between(low, low + 1) : between(high - 1, high);
    case Pattern::negative: return between(low, larger(low, pooling.input.zero_point - 1));
    case Pattern::ties:
      if (!rounds_total(pooling)) {
        return clamped(center + between(-1, 1), Range<int64_t>{low, high});
      }
      [[fallthrough]];
    default: return between(low, high);
  }
}

Values Generator::fill(const Pooling& pooling, Pattern pattern, Index count) {
  Values values(count);
  if (is_float(pooling.type)) {
    const bool huge = pattern >= Pattern::lowest && pattern <= Pattern::extremes;
    const double unit = huge ? largest_safe(pooling) : 1;
    for (double& value : values) {
      value = rounded_to(pooling.type, unit * float_cell(pooling, pattern));
    }
  } else {
    const Range<int32_t> range = integer_range(pooling.type);
    const int64_t center = between(range.low, range.high);
    for (double& value : values) {
      value = static_cast<double>(integer_cell(pooling, pattern, center));
    }
  }
  return values;
}

/// Moves the cells that are not `settled` until the window's total is on one side or the other of
/// a step in its result. Where a tie is possible, one of those two totals is the tie.
void Generator::nudge(const Rules& rules, Counts counts, const std::vector<Index>& cells,
                      const std::vector<bool>& settled, Values& values) {
  const auto [low, high] = integer_range(rules.pooling.type);
  const int64_t direction = between(0, 1) == 0 ? 1 : -1;
  const auto room_in = [&, low = low, high = high](Index cell) {
    const auto value = static_cast<int64_t>(values[cell]);
    return settled[cell] ? 0 : direction > 0 ? high - value : value - low;
  };
  int64_t total = 0;
  int64_t room = 0;
  for (const Index cell : cells) {
    total += static_cast<int64_t>(values[cell]) - rules.pooling.input.zero_point;
    room += room_in(cell);
  }
  // Truncation steps at whole quotients, so half the windows aim at the halves instead.
  Rules aim = rules;
  if (between(0, 1) == 0) {
    aim.pooling.rounding = Rounding::half_away;
    aim.shift = Shift::none;
  }
  const int32_t result = result_of_total(aim, counts, total);
  const auto steps = [&](int64_t move) {
    return result_of_total(aim, counts, total + direction * move) != result;
  };
  if (!steps(room)) return;
  int64_t before = 0;
  while (room - before > 1) {
    const int64_t middle = (before + room) / 2;
    (steps(middle) ? room : before) = middle;
  }
  int64_t move = before + between(0, 1);
  for (const Index cell : cells) {
    const int64_t part = smaller(move, room_in(cell));
    values[cell] += static_cast<double>(direction * part);
    move -= part;
  }
}

/// For an L2: gives the last cell a value, if there is one, that makes the root a half.
void Generator::nudge_root(const Pooling& pooling, Counts counts, Values& cells) {
  const int64_t zero_point = pooling.input.zero_point;
  int64_t others = 0;
  for (size_t i = 0; i + 1 < cells.size(); ++i) {
    const int64_t centered = static_cast<int64_t>(cells[i]) - zero_point;
    others += centered * centered;
  }
  const auto [low, high] = integer_range(pooling.type);
  const int64_t divisor = divisor_for(pooling, counts.counted);
  const int64_t near = static_cast<int64_t>(cells.back()) - zero_point;
  // With the root at m + 1/2, the squares add up to divisor * (2m + 1)^2 / 4.
  const int64_t whole = root_in_quarters(others + near * near, divisor) / 4;
  for (int64_t m = larger<int64_t>(whole - 8, 0); m < whole + 8 && divisor % 4 == 0; ++m) {
    const int64_t square = divisor / 4 * (2 * m + 1) * (2 * m + 1) - others;
    const int64_t root = std::llround(std::sqrt(std::abs(static_cast<double>(square))));
    const int64_t value = zero_point + (near < 0 ? -root : root);
    if (root * root == square && value >= low && value <= high) {
      cells.back() = static_cast<double>(value);
    }
  }
}

Values Generator::input(const Rules& rules, Pattern pattern) {
  const Pooling& pooling = rules.pooling;
  if (larger(input_count(pooling), output_count(pooling)) > kMostGenerated) {
    throw std::invalid_argument("shape is too large for a test vector: over 2^26 elements");
  }
  Values values = fill(pooling, pattern, input_count(pooling));
  if (pattern != Pattern::ties || !rounds_total(pooling)) return values;
  // Windows overlap, so each one moves only the cells that no earlier window has read.
  std::vector<bool> settled(values.size());
  for (Index at = 0, count = output_count(pooling); at < count; ++at) {
    const std::vector<Index> cells = cells_of(pooling, at);
    nudge(rules, counts_of(pooling, at), cells, settled, values);
    for (const Index cell : cells) settled[cell] = true;
  }
  return values;
}

Values Generator::window(const Rules& rules, Counts counts) {
  const auto pattern = static_cast<Pattern>(between(0, static_cast<int>(Pattern::negative)));
  Values values = fill(rules.pooling, between(0, 1) == 0 ? Pattern::random : pattern, counts.cells);
  if (rounds_total(rules.pooling) && between(0, 7) != 0) {
    std::vector<Index> cells(counts.cells);
    std::iota(cells.begin(), cells.end(), 0);
    nudge(rules, counts, cells, std::vector<bool>(counts.cells), values);
  } else if (!is_float(rules.pooling.type) && rules.pooling.reduction == Reduction::l2) {
    nudge_root(rules.pooling, counts, values);
  }
  return values;
}

}  // namespace nnpool::portability
