// Sums, averages and norms of floats.
#ifndef NNPOOL_CPU_VECTOR_FLOAT_TOTALS_H_
#define NNPOOL_CPU_VECTOR_FLOAT_TOTALS_H_

#include "cpu/vector/power.h"
#include "cpu/vector/reals.h"
#include "cpu/vector/reduction.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// What a cell adds to the total.
enum class Term { plain, magnitude, square, power };

template <typename T>
using PowerFor = Power<std::is_same_v<T, double>>;

template <typename T, typename Real, Term kTerm>
class TermFold : public Adding<Real> {
 public:
  static constexpr Index kCellBytes = sizeof(T);

  HWY_INLINE explicit TermFold(const Context& context)
      : power_(context.constants->pooling.p),
        keeps_sign_(context.constants->pooling.arithmetic == Arithmetic::signed_powers) {}

  HWY_INLINE Vector<Real> load(const uint8_t* cells) const {
    const Vector<Real> x = load_real<T>(Tag<Real>(), cells);
    if constexpr (kTerm == Term::power) return power_(keeps_sign_ ? x : hn::Abs(x));
    if constexpr (kTerm == Term::square) return hn::Mul(x, x);
    return kTerm == Term::magnitude ? hn::Abs(x) : x;
  }

 private:
  PowerFor<T> power_;
  bool keeps_sign_;
};

/// The finish of a sum, whose divisor is 1, or of an average.
template <typename T, typename Real>
class MeanFinish {
 public:
  using Scale = Reciprocal<Real>;
  static constexpr Index kOutputBytes = sizeof(T);

  HWY_INLINE explicit MeanFinish(const Context& context)
      : divisors_(*context.constants), clamp_(*context.constants) {}

  template <typename Counted>
  [[nodiscard]] HWY_INLINE Scale prepare(Counted counted) const {
    return Scale::of(divisors_(counted));
  }
  HWY_INLINE void store(Vector<Real> total, Scale scale, uint8_t* to) const {
    store_mean(scale.times(total), to);
  }

 protected:
  [[nodiscard]] HWY_INLINE Vector<Real> clamped(Vector<Real> mean) const { return clamp_(mean); }
  HWY_INLINE void store_mean(Vector<Real> mean, uint8_t* to) const {
    store_real<T>(clamp_(mean), Tag<Real>(), to);
  }

 private:
  Divisors<Real> divisors_;
  Clamp<Real> clamp_;
};

/// The finish of L2 and Lp. With totals in f32, the power is 1 or 2.
template <typename T, typename Real>
class NormFinish : public MeanFinish<T, Real> {
 public:
  HWY_INLINE explicit NormFinish(const Context& context)
      : MeanFinish<T, Real>(context),
        gain_(splat<Real>(context.constants->gain)),
        root_(1 / context.constants->pooling.p),
        squares_(context.constants->pooling.reduction == Reduction::l2 ||
                 context.constants->pooling.p == 2) {}

  HWY_INLINE void store(Vector<Real> total, Reciprocal<Real> scale, uint8_t* to) const {
    Vector<Real> mean = hn::Mul(scale.times(total), gain_);
    if (squares_) {
      mean = hn::Sqrt(mean);
    } else if constexpr (std::is_same_v<Real, double>) {
      mean = root_(mean);
    }
    this->store_mean(mean, to);
  }

 private:
  Vector<Real> gain_;
  PowerFor<T> root_;
  bool squares_;
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_FLOAT_TOTALS_H_
