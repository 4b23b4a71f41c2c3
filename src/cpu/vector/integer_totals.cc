#include "cpu/vector/integer_totals.h"

#include "core/geometry.h"
#include "cpu/vector/byte_averages.h"
#include "cpu/vector/families.h"
#include "cpu/vector/tables.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {
namespace {

template <typename T, Reduction kReduction>
constexpr Routines kExtreme =
    general<CenteredFold<T, Picking<double, kReduction>>, Partials<Picking<double, kReduction>>,
            RequantizedExtremeFinish<T>>();

template <typename T, class Fold>
void add_bytes(const Context& context, const Block& block) {
  using Lane = typename Fold::Lane;
  if (block.line >= ByteFold<T>::kLanes) {
    return fold_streams<ByteFold<T>, ByteWidening<T, Lane>>(context, block);
  }
  fold_direct<Fold, Partials<Adding<Lane>>>(context, block);
}

/// Bytes are added in pairs in the first pass, which reads the most.
template <typename T, class Fold>
constexpr Routines adding_bytes(Routines routines) {
  if constexpr (sizeof(T) == 1) routines.from_cells.direct = add_bytes<T, Fold>;
  return routines;
}

template <typename T, typename Real>
using Totals = CenteredFold<T, Adding<Real>>;

template <typename T, class Finish>
constexpr Routines kNarrow =
    adding_bytes<T, Totals<T, float>>(fused<Totals<T, float>, Partials<Adding<float>>, Finish>());

template <typename T, class Finish>
constexpr Routines kWide = adding_bytes<T, Totals<T, double>>(
    general<Totals<T, double>, Partials<Adding<double>>, Finish>());

template <typename T>
constexpr Routines kRoot =
    general<CenteredFold<T, Adding<double>, true>, Partials<Adding<double>>, RootFinish<T>>();

template <typename T>
constexpr Routines kAverage =
    with_strips<Totals<T, float>, AverageFinish<T, float>>(kNarrow<T, AverageFinish<T, float>>);

template <typename T>
constexpr Routines byte_average() {
  Routines routines = separable<WordFold<T>, Partials<Adding<int16_t>>, WordAverageFinish<T>>();
  routines = adding_bytes<T, WordFold<T>>(routines);
  routines = with_planes<WordFold<T>, WordAverageFinish<T>>(routines);
  return with_small_pixels<ByteFold<T>, ByteAverageFinish<T>>(routines);
}

template <typename T>
constexpr Routines kByteAverage = byte_average<T>();

template <typename T>
constexpr Routines kRescaledBytes = adding_bytes<T, WordFold<T>>(
    fused<WordFold<T>, Partials<Adding<int16_t>>, WordsAs<AverageFinish<T, double>, double>>());

/// Whether `kByteAverage` has the layer's rules.
bool is_plain_average(const Pooling& pooling) {
  return (pooling.rounding == Rounding::half_away || pooling.rounding == Rounding::truncate) &&
         pooling.divisor != Divisor::fixed && pooling.output_shift == 0 && !requantizes(pooling) &&
         pooling.empty_window != EmptyWindow::zero && largest_divisor(pooling) <= kMostTaps;
}

template <typename T>
const Routines& for_average(const Pooling& pooling, bool wide) {
  if constexpr (sizeof(T) == 1) {
    if (!wide && is_plain_average(pooling)) return kByteAverage<T>;
    if (wide && pooling.divisor != Divisor::fixed && largest_divisor(pooling) <= kMostTaps)
      return kRescaledBytes<T>;
  }
  return wide ? kWide<T, AverageFinish<T, double>> : kAverage<T>;
}

template <typename T>
const Routines& for_type(const Pooling& pooling, bool wide) {
  switch (pooling.reduction) {
    case Reduction::max: return kExtreme<T, Reduction::max>;
    case Reduction::min: return kExtreme<T, Reduction::min>;
    case Reduction::average: return for_average<T>(pooling, wide);
    case Reduction::sum: return wide ? kWide<T, SumFinish<double>> : kNarrow<T, SumFinish<float>>;
    default: return kRoot<T>;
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
