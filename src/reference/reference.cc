#include "reference/reference.h"

#include <cmath>
#include <cstring>
#include <type_traits>

#include "core/arithmetic.h"
#include "core/float16.h"
#include "core/ordered_folds.h"
#include "reference/cells.h"

namespace nnpool::reference {
namespace {

template <typename T>
double real(T value) {
  return static_cast<Builtin<T>>(value);
}

/// The first of the best cells or, where NaN propagates, the last NaN. Gives `none` and index -1
/// for an empty window, and `none` with the first index where every cell is an ignored NaN.
template <typename T>
double extreme(const Pooling& pooling, const Cells<T>& cells, double none, int64_t& index) {
  double best = none;
  index = -1;
  cells.for_each([&](T cell, Index position) {
    const double value = real(cell);
    const bool better = pooling.reduction == Reduction::max ? value > best : value < best;
    const bool wins = better || (std::isnan(value) && pooling.nan == NanRule::propagate);
    if (wins) best = value;
    if (wins || index < 0) index = position;
  });
  return best;
}

template <typename T>
double lp_norm(const Pooling& pooling, const Cells<T>& cells) {
  const bool signed_powers = pooling.arithmetic == Arithmetic::signed_powers;
  double total = 0;
  cells.for_each([&](T cell, Index) {
    total += std::pow(signed_powers ? real(cell) : std::abs(real(cell)), pooling.p);
  });
  if (signed_powers) total = total * whole_window(pooling) / static_cast<double>(cells.divisor());
  return std::pow(total, 1 / pooling.p);
}

template <typename T>
double float_result(const Pooling& pooling, const Cells<T>& cells, int64_t& index) {
  if (pooling.reduction == Reduction::max) return extreme(pooling, cells, -kInfinity, index);
  if (pooling.reduction == Reduction::min) return extreme(pooling, cells, kInfinity, index);
  if (pooling.reduction == Reduction::lp) return lp_norm(pooling, cells);

  const bool squares = pooling.reduction == Reduction::l2;
  double total = 0;
  cells.for_each([&](T cell, Index) { total += squares ? real(cell) * real(cell) : real(cell); });
  if (pooling.reduction == Reduction::sum) return total;
  const double mean = total / static_cast<double>(cells.divisor());
  return squares ? std::sqrt(mean) : mean;
}

template <typename T>
int32_t integer_result(const Pooling& pooling, const Cells<T>& cells, int64_t& index) {
  if (is_extreme(pooling.reduction)) {
    const Range<int32_t> range = integer_range(pooling.type);
    const int32_t none = pooling.reduction == Reduction::max ? range.low : range.high;
    return finish_extreme(pooling, static_cast<int32_t>(extreme(pooling, cells, none, index)));
  }
  const bool squares = pooling.reduction == Reduction::l2;
  const Index divisor = cells.divisor();
  const float scale = pooling.input.scale;
  const int32_t zero_point = pooling.input.zero_point;

  if (pooling.arithmetic == Arithmetic::float_fold) {
    float total = 0;
    cells.for_each(
        [&](T cell, Index) { total = float_fold_step(scale, squares, total, cell - zero_point); });
    const float mean = total / static_cast<float>(divisor);
    return clamp_output(pooling,
                        round_half_away((squares ? std::sqrt(mean) : mean) / scale) + zero_point);
  }
  const FixedFormat format = {8 * sizeof(T), pooling.fraction_bits};
  if (pooling.arithmetic == Arithmetic::fixed_fold &&
      fixed_fold_is_defined(format, squares, divisor)) {
    int total = 0;
    cells.for_each([&](T cell, Index) { total = fixed_fold_step(format, squares, total, cell); });
    return clamp_output(pooling, fixed_fold_finish(format, squares, total, divisor));
  }

  int64_t total = 0;
  cells.for_each([&](T cell, Index) {
    const int64_t centered = cell - zero_point;
    total += squares ? centered * centered : centered;
  });
  if (pooling.reduction == Reduction::sum) return finish_sum(pooling, total, divisor);
  return squares ? finish_l2(pooling, total, divisor) : finish_average(pooling, total, divisor);
}

template <typename T>
void store(void* tensor, Index at, T value) {
  std::memcpy(static_cast<uint8_t*>(tensor) + at * sizeof(T), &value, sizeof(T));
}

template <typename T>
void pool_as(const Pooling& pooling, const void* input, void* output, void* indices, Index begin,
             Index end) {
  Cells<T> cells(pooling, input);
  for (Index at = begin; at < end; ++at) {
    cells.seek(at);
    int64_t index = -1;
    if constexpr (std::is_integral_v<T>) {
      const int32_t result = integer_result(pooling, cells, index);
      if (pooling.reduction == Reduction::sum) {
        store(output, at, result);
      } else {
        store(output, at, static_cast<T>(result));
      }
    } else {
      const double result = clamped(float_result(pooling, cells, index), pooling.float_clamp);
      store(output, at, T(static_cast<Builtin<T>>(result)));
    }
    if (pooling.indices != IndexOrder::none) store(indices, at, index);
  }
}

}  // namespace

void pool(const Pooling& pooling, const void* input, void* output, void* indices, Index begin,
          Index end) {
  // In the order of `Type`.
  constexpr decltype(&pool_as<float>) kByType[] = {
      pool_as<float>,   pool_as<Float16>, pool_as<BFloat16>, pool_as<double>,
      pool_as<uint8_t>, pool_as<int8_t>,  pool_as<int16_t>};
  kByType[static_cast<int>(pooling.type)](pooling, input, output, indices, begin, end);
}

}  // namespace nnpool::reference
