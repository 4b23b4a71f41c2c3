#include "portability/rules.h"

#include <cmath>
#include <cstring>
#include <utility>

#include "core/arithmetic.h"
#include "core/float16.h"
#include "core/geometry.h"
#include "nnpool/plan.h"
#include "reference/reference.h"

namespace nnpool::portability {
namespace {

template <typename Visit>
auto with_type(Type type, Visit visit) {
  switch (type) {
    case Type::f32: return visit(float{});
    case Type::f16: return visit(Float16{});
    case Type::bf16: return visit(BFloat16{});
    case Type::u8: return visit(uint8_t{});
    case Type::s8: return visit(int8_t{});
    case Type::s16: return visit(int16_t{});
    case Type::s32: return visit(int32_t{});
    default: return visit(double{});
  }
}

void store(Type type, std::byte* tensor, size_t at, double value) {
  with_type(type, [&](auto element) {
    using T = decltype(element);
    element = T(static_cast<reference::Builtin<T>>(value));
    std::memcpy(tensor + at * sizeof element, &element, sizeof element);
  });
}

double load(Type type, const std::byte* tensor, size_t at) {
  return with_type(type, [&](auto element) -> double {
    std::memcpy(&element, tensor + at * sizeof element, sizeof element);
    return static_cast<reference::Builtin<decltype(element)>>(element);
  });
}

bool is_clipped(const Pooling& pooling, Counts counts) {
  return static_cast<double>(counts.cells) < whole_window(pooling);
}

/// The maximum or minimum of a window, given that of its cells less the zero point.
double with_padding(const Rules& rules, Counts counts, double best) {
  const Pooling& pooling = rules.pooling;
  const double sign = pooling.reduction == Reduction::max ? 1 : -1;
  if (counts.cells == 0) {
    const Range<int32_t> range = integer_range(pooling.type);
    best = is_float(pooling.type) ? -sign * kInfinity
                                  : (sign > 0 ? range.low : range.high) - pooling.input.zero_point;
  }
  return rules.zero_padded && is_clipped(pooling, counts) && sign * best < 0 ? 0 : best;
}

int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

double epsilon(Type type) {
  return type == Type::bf16 ? 0x1p-8 : type == Type::f16 ? 0x1p-11 : 0x1p-24;
}

/// Calls `visit(position)` for each cell of the output at `at`.
template <typename Visit>
void for_each_cell(const Pooling& pooling, Index at, Visit visit) {
  const Steps in = input_steps(pooling, pooling.layout);
  const Steps out = output_steps(pooling);
  Window windows[kMaxRank];
  Index steps[kMaxRank];
  Index first = at / out.batch * in.batch + at / out.channel % pooling.channels * in.channel;
  for (int a = 0; a < kMaxRank; ++a) {
    const Axis axis = axis_of_three(pooling, a);
    windows[a] = window_at(axis, at / out.axes[a] % axis.output_size);
    first += windows[a].first * in.axes[a];
    steps[a] = windows[a].count > 1 ? axis.dilation * in.axes[a] : 0;
  }
  for (Index d = 0; d < windows[0].count; ++d) {
    for (Index h = 0; h < windows[1].count; ++h) {
      for (Index w = 0; w < windows[2].count; ++w) {
        visit(first + d * steps[0] + h * steps[1] + w * steps[2]);
      }
    }
  }
}

}  // namespace

Family family(const Pooling& pooling) {
  switch (pooling.reduction) {
    case Reduction::average: return {Reduction::sum, 1};
    case Reduction::l2: return {Reduction::lp, 2};
    case Reduction::lp: return {Reduction::lp, pooling.p};
    default: return {pooling.reduction, 1};
  }
}

Range<double> bounds_of(const Pooling& pooling) {
  if (!is_float(pooling.type)) {
    const Range<int32_t> range = output_range(pooling);
    const Range<int32_t> all = integer_range(output_type(pooling));
    return {range.low == all.low ? -kInfinity : range.low,
            range.high == all.high ? kInfinity : range.high};
  }
  const auto [low, high] = pooling.float_clamp;
  const double largest = largest_finite(pooling.type);
  return {low <= -largest ? -kInfinity : low, high >= largest ? kInfinity : high};
}

bool is_clamped(const Pooling& pooling) {
  const auto [low, high] = bounds_of(pooling);
  return low != -kInfinity || high != kInfinity;
}

bool follows_total(const Pooling& pooling, Counts counts) {
  if (is_float(pooling.type)) return true;
  if (pooling.reduction == Reduction::l2 || pooling.arithmetic == Arithmetic::fixed_fold) {
    return false;
  }
  if (pooling.arithmetic != Arithmetic::float_fold) return true;
  // The fold's roundings, each within 2^-24 of the largest total, cannot carry a mean across a half
  // that is 1 / (2 * divisor) away. A mean that is a half stays one only if the sum is exact.
  const auto [low, high] = integer_range(pooling.type);
  const double largest = static_cast<double>(counts.cells) * (high - low);
  const float scale = pooling.input.scale;
  int exponent = 0;
  const bool exact_sum = std::frexp(scale, &exponent) == 0.5F;
  if (std::abs(exponent) > 64) return false;
  if (exact_sum) return largest < 0x1p23;
  return divisor_for(pooling, counts.counted) % 2 == 1 &&
         static_cast<double>(counts.cells + 3) * largest < 0x1p23;
}

int32_t result_of_total(const Rules& rules, Counts counts, int64_t total) {
  const Pooling& pooling = rules.pooling;
  if (is_extreme(pooling.reduction)) {
    const double best = with_padding(rules, counts, static_cast<double>(total));
    return finish_extreme(pooling, static_cast<int32_t>(best) + pooling.input.zero_point);
  }
  const Index divisor = divisor_for(pooling, counts.counted);
  if (pooling.reduction == Reduction::sum) return finish_sum(pooling, total, divisor);
  if (pooling.arithmetic == Arithmetic::float_fold) {
    return clamp_output(pooling, divide_half_away(total, divisor) + pooling.output.zero_point);
  }
  if (rules.shift == Shift::none) return finish_average(pooling, total, divisor);
  const int64_t bias = rules.shift == Shift::half_up ? divisor / 2 : 0;
  return clamp_output(pooling, floor_div(total + bias, divisor) + pooling.output.zero_point);
}

double result_of_constant(const Rules& rules, Counts counts, double value) {
  const Pooling& pooling = rules.pooling;
  const auto cells = static_cast<double>(counts.cells);
  const auto divisor = static_cast<double>(divisor_for(pooling, counts.counted));
  double result = 0;
  switch (pooling.reduction) {
    case Reduction::max:
    case Reduction::min: result = with_padding(rules, counts, value); break;
    case Reduction::sum: result = value * cells; break;
    case Reduction::average: result = value * (cells / divisor); break;
    case Reduction::l2: result = std::abs(value) * std::sqrt(cells / divisor); break;
    case Reduction::lp:
      const double sign = std::pow(value < 0 ? -1 : 1, pooling.p);
      const bool scaled = pooling.arithmetic == Arithmetic::signed_powers;
      const double gain = scaled ? sign * cells * whole_window(pooling) / divisor : cells;
      result = std::abs(value) * std::pow(gain, 1 / pooling.p);
  }
  return clamped(result, pooling.float_clamp);
}

double result_of_cells(const Rules& rules, Counts counts, const Values& cells) {
  Rules row = rules;
  row.pooling.batch = row.pooling.channels = row.pooling.rank = 1;
  row.pooling.indices = IndexOrder::none;
  Axis& axis = row.pooling.axes[0] = Axis{};
  axis.size = counts.cells;
  axis.window =
      larger(counts.counted, static_cast<Index>(smaller(whole_window(rules.pooling), 0x1p60)));
  axis.pad_after = counts.counted - counts.cells;
  return Sample(rules.pooling.type, cells).output(row, 0);
}

std::vector<Index> cells_of(const Pooling& pooling, Index at) {
  std::vector<Index> positions;
  for_each_cell(pooling, at, [&](Index position) { positions.push_back(position); });
  return positions;
}

Counts counts_of(const Pooling& pooling, Index at) {
  const Steps out = output_steps(pooling);
  Counts counts = {1, 1};
  for (int a = 0; a < kMaxRank; ++a) {
    const Axis axis = axis_of_three(pooling, a);
    const Window window = window_at(axis, at / out.axes[a] % axis.output_size);
    counts.cells *= window.count;
    counts.counted *= counted_cells(pooling, window);
  }
  return counts;
}

double rounded_to(Type type, double value) {
  std::byte element[sizeof(double)];
  store(type, element, 0, value);
  return load(type, element, 0);
}

Sample::Sample(Type type, Values values)
    : values_(std::move(values)), stored_(values_.size() * size_of(type)) {
  for (size_t i = 0; i < values_.size(); ++i) store(type, stored_.data(), i, values_[i]);
}

double Sample::output(const Rules& rules, Index at) const {
  const Pooling& pooling = rules.pooling;
  if (rules.shift != Shift::none) {
    int64_t total = 0;
    for_each_cell(pooling, at, [&](Index position) {
      total += static_cast<int64_t>(values_[position]) - pooling.input.zero_point;
    });
    return result_of_total(rules, counts_of(pooling, at), total);
  }
  Pooling plain = pooling;
  plain.indices = IndexOrder::none;
  const Type type = output_type(pooling);
  scratch_.resize(larger<size_t>(scratch_.size(), (at + 1) * size_of(type)));
  reference::pool(plain, stored_.data(), scratch_.data(), nullptr, at, at + 1);
  const double result = load(type, scratch_.data(), at);
  if (!rules.zero_padded || !is_clipped(pooling, counts_of(pooling, at))) return result;
  const double zero = is_float(type) ? clamped(0.0, pooling.float_clamp)
                                     : clamp_output(pooling, pooling.output.zero_point);
  return pooling.reduction == Reduction::max ? larger(result, zero) : smaller(result, zero);
}

Values Sample::outputs(const Rules& rules, std::vector<int64_t>* indices) const {
  Values results(output_count(rules.pooling));
  if (rules.shift != Shift::none || rules.zero_padded) {
    for (size_t at = 0; at < results.size(); ++at) results[at] = output(rules, at);
    return results;
  }
  Pooling pooling = rules.pooling;
  if (indices == nullptr) pooling.indices = IndexOrder::none;
  const Type type = output_type(pooling);
  scratch_.resize(results.size() * size_of(type));
  Buffer positions;
  if (pooling.indices != IndexOrder::none) {
    indices->resize(results.size());
    positions = *indices;
  }
  // The fast kernels give the reference's bits for all but float totals.
  Execution execution;
  execution.threads = 1;
  if (is_float(type) && !is_extreme(pooling.reduction)) execution.backend = Backend::reference;
  Plan(pooling, execution).run(stored_, scratch_, positions);
  for (size_t at = 0; at < results.size(); ++at) results[at] = load(type, scratch_.data(), at);
  return results;
}

bool Sample::agrees(const Pooling& pooling, Index at, double expected, double observed) const {
  if (expected == observed || (std::isnan(expected) && std::isnan(observed))) return true;
  const double error = std::abs(expected - observed);
  if (!is_float(pooling.type) || is_extreme(pooling.reduction) || !std::isfinite(error)) {
    return false;
  }
  const Counts counts = counts_of(pooling, at);
  const double slack = 1e-5 + 2 * epsilon(pooling.type) +
                       smaller(static_cast<double>(counts.cells) * epsilon(Type::f32), 1e-3);
  const double least = pooling.type == Type::f16 ? 0x1p-24 : FLT_MIN;
  if (error <= slack * std::abs(expected) + least) return true;
  // Cells of both signs cancel, and leave the error of their magnitudes.
  double magnitude = 0;
  for_each_cell(pooling, at, [&](Index position) { magnitude += std::abs(values_[position]); });
  if (is_mean(pooling.reduction)) {
    magnitude /= static_cast<double>(divisor_for(pooling, counts.counted));
  }
  return error <= slack * magnitude;
}

}  // namespace nnpool::portability
