#include "cpu/vector/integer_totals.h"

#include "core/geometry.h"
#include "cpu/vector/byte_totals.h"
#include "cpu/vector/families.h"
#include "cpu/vector/tables.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {
namespace {

template <typename T, typename Real, class Finish, bool kSquares = false>
constexpr Routines kGeneral =
    general<CenteredFold<T, Adding<Real>, kSquares>, Partials<Adding<Real>>, Finish>();

template <typename T, Reduction kReduction>
constexpr Routines kExtreme =
    general<CenteredFold<T, Picking<double, kReduction>>, Partials<Picking<double, kReduction>>,
            RequantizedExtremeFinish<T>>();

template <typename T>
using NarrowFold = CenteredFold<T, Adding<float>>;

template <typename T>
void add_bytes(const Context& context, const Block& block) {
  if (block.line >= ByteFold<T>::kLanes)
    return fold_direct<ByteFold<T>, ByteWidening<T>>(context, block);
  fold_direct<NarrowFold<T>, Partials<Adding<float>>>(context, block);
}

/// Bytes are added in 16-bit lanes in the first pass, which reads the most.
template <typename T>
constexpr Routines adding_bytes(Routines routines) {
  if constexpr (sizeof(T) == 1) routines.from_cells.direct = add_bytes<T>;
  return routines;
}

template <typename T>
constexpr Routines kAverage =
    adding_bytes<T>(unrolled<NarrowFold<T>, Partials<Adding<float>>, AverageFinish<T, float>>());

template <typename T>
constexpr Routines kSum =
    adding_bytes<T>(fused<NarrowFold<T>, Partials<Adding<float>>, SumFinish<float>>());

/// Whether `ByteAverageFinish` has the layer's rules.
bool is_plain_average(const Pooling& pooling) {
  return (pooling.rounding == Rounding::half_away || pooling.rounding == Rounding::truncate) &&
         pooling.divisor != Divisor::fixed && pooling.output_shift == 0 && !requantizes(pooling) &&
         pooling.empty_window != EmptyWindow::zero && largest_divisor(pooling) <= kMostTaps;
}

template <typename T>
const Routines& for_average(const Pooling& pooling, bool wide) {
  if (wide) return kGeneral<T, double, AverageFinish<T, double>>;
  if constexpr (sizeof(T) == 1) {
    static constexpr Routines kBytes =
        with_small_pixels<ByteFold<T>, ByteAverageFinish<T>>(kAverage<T>, SmallWindows());
    if (is_plain_average(pooling)) return kBytes;
  }
  return kAverage<T>;
}

template <typename T>
const Routines& for_type(const Pooling& pooling, bool wide) {
  switch (pooling.reduction) {
    case Reduction::max: return kExtreme<T, Reduction::max>;
    case Reduction::min: return kExtreme<T, Reduction::min>;
    case Reduction::average: return for_average<T>(pooling, wide);
    case Reduction::sum: return wide ? kGeneral<T, double, SumFinish<double>> : kSum<T>;
    default: return kGeneral<T, double, RootFinish<T>, true>;
  }
}

}  // namespace

const Routines& integer_routines(const Pooling& pooling, bool wide) {
  switch (pooling.type) {
    case Type::u8: return for_type<uint8_t>(pooling, wide);
    case Type::s8: return for_type<int8_t>(pooling, wide);
    default: return for_type<int16_t>(pooling, wide);
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();
