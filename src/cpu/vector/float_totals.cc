#include "cpu/vector/float_totals.h"

#include "cpu/vector/bf16_totals.h"
#include "cpu/vector/families.h"
#include "cpu/vector/tables.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {
namespace {

template <typename T, typename Real, Term kTerm, template <typename, typename> class Finish>
constexpr Routines table() {
  using Fold = std::conditional_t<std::is_same_v<T, Real> && kTerm == Term::plain,
                                  Partials<Adding<Real>>, TermFold<T, Real, kTerm>>;
  using Partial = Partials<Adding<Real>>;
  if constexpr (!std::is_same_v<Real, RealFor<T>> || kTerm == Term::power) {
    return general<Fold, Partial, Finish<T, Real>>();
  } else if constexpr (std::is_same_v<Finish<T, Real>, MeanFinish<BFloat16, float>>) {
    return with_small_pixels<Bf16PairFold, Bf16PairFinish>(
        with_planes<Fold, Finish<T, Real>>(separable<Fold, Partial, Finish<T, Real>>()));
  } else if constexpr (std::is_same_v<Finish<T, Real>, MeanFinish<T, float>> &&
                       (kConvertsF16 || !std::is_same_v<T, Float16>)) {
    return unrolled<Fold, Partial, Finish<T, Real>>();
  } else {
    return fused<Fold, Partial, Finish<T, Real>>();
  }
}

template <typename T, typename Real, Term kTerm, template <typename, typename> class Finish>
constexpr Routines kTable = table<T, Real, kTerm, Finish>();

template <typename T>
const Routines& for_type(const Pooling& pooling, bool wide) {
  using Real = RealFor<T>;
  const bool lp = pooling.reduction == Reduction::lp;
  if (pooling.reduction == Reduction::l2 || (lp && pooling.p == 2)) {
    return wide ? kTable<T, double, Term::square, NormFinish>
                : kTable<T, Real, Term::square, NormFinish>;
  }
  if (!lp) {
    return wide ? kTable<T, double, Term::plain, MeanFinish>
                : kTable<T, Real, Term::plain, MeanFinish>;
  }
  if (pooling.p != 1 || wide) return kTable<T, double, Term::power, NormFinish>;
  return pooling.arithmetic == Arithmetic::signed_powers
             ? kTable<T, Real, Term::plain, NormFinish>
             : kTable<T, Real, Term::magnitude, NormFinish>;
}

}  // namespace

const Routines& float_routines(const Pooling& pooling, bool wide) {
  switch (pooling.type) {
    case Type::f32: return for_type<float>(pooling, wide);
    case Type::f16: return for_type<Float16>(pooling, wide);
    case Type::bf16: return for_type<BFloat16>(pooling, wide);
    default: return for_type<double>(pooling, wide);
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();
