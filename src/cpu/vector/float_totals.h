// Sums, averages and norms of floats.
#ifndef NNPOOL_CPU_VECTOR_FLOAT_TOTALS_H_
#define NNPOOL_CPU_VECTOR_FLOAT_TOTALS_H_

#include <hwy/contrib/math/math-inl.h>

#include "cpu/vector/reals.h"
#include "cpu/vector/reduction.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// `std::pow(base, exponent)` for a positive exponent, to about 1e-13.
HWY_NOINLINE inline Vector<double> power(Vector<double> base, double exponent) {
  const Tag<double> d;
  if (exponent <= 1024 && static_cast<int>(exponent) == exponent) {
    Vector<double> product = splat<double>(1);
    for (int rest = static_cast<int>(exponent); rest != 0; rest /= 2) {
      if (rest % 2 != 0) product = hn::Mul(product, base);
      base = hn::Mul(base, base);
    }
    return product;
  }
  const Vector<double> magnitude = hn::Abs(base);
  const Vector<double> logarithm = hn::Mul(hn::Log(d, magnitude), splat<double>(exponent));
  // Highway's Exp holds up to 706, so take the square of the root.
  const Vector<double> half = hn::Mul(logarithm, splat<double>(0.5));
  const Vector<double> root = hn::Exp(d, hn::Min(half, splat<double>(700)));
  const Vector<double> result =
      hn::IfThenElse(hn::Gt(base, hn::Zero(d)), hn::Mul(root, root),
                     splat<double>(std::numeric_limits<double>::quiet_NaN()));
  const auto own_power =
      hn::Or(hn::Eq(magnitude, hn::Zero(d)), hn::Eq(magnitude, splat<double>(kInfinity)));
  return hn::IfThenElse(own_power, magnitude, result);
}

/// What a cell adds to the total.
enum class Term { plain, magnitude, square, power };

template <typename T, typename Real, Term kTerm>
class TermFold : public Adding<Real> {
 public:
  static constexpr Index kCellBytes = sizeof(T);

  HWY_INLINE explicit TermFold(const Context& context) : pooling_(context.constants->pooling) {}

  HWY_INLINE Vector<Real> load(const uint8_t* cells) const {
    const Vector<Real> x = load_real<T>(Tag<Real>(), cells);
    if constexpr (kTerm == Term::power) {
      return power(pooling_.arithmetic == Arithmetic::signed_powers ? x : hn::Abs(x), pooling_.p);
    }
    if constexpr (kTerm == Term::square) return hn::Mul(x, x);
    return kTerm == Term::magnitude ? hn::Abs(x) : x;
  }

 private:
  const Pooling& pooling_;
};

/// The finish of a sum or an average. It truly divides: a reciprocal would make the mean of 1, 2
/// and 2 one unit too large.
template <typename T, typename Real>
class MeanFinish : public Dividing<Real> {
 public:
  static constexpr Index kOutputBytes = sizeof(T);

  HWY_INLINE explicit MeanFinish(const Context& context)
      : Dividing<Real>(*context.constants),
        clamp_(*context.constants),
        divides_(context.constants->counts) {}

  [[nodiscard]] HWY_INLINE Vector<Real> result(Vector<Real> total, Vector<Real> divisor) const {
    return clamp_(HWY_LIKELY(divides_) ? hn::Div(total, divisor) : total);
  }
  HWY_INLINE void store(Vector<Real> total, Vector<Real> divisor, uint8_t* to) const {
    store_real<T>(result(total, divisor), Tag<Real>(), to);
  }

 private:
  Clamp<Real> clamp_;
  bool divides_;
};

/// The finish of L2 and Lp.
template <typename T, typename Real>
class NormFinish : public Dividing<Real> {
 public:
  static constexpr Index kOutputBytes = sizeof(T);

  HWY_INLINE explicit NormFinish(const Context& context)
      : Dividing<Real>(*context.constants),
        gain_(splat<Real>(context.constants->gain)),
        clamp_(*context.constants),
        p_(context.constants->pooling.reduction == Reduction::l2 ? 2
                                                                 : context.constants->pooling.p),
        divides_(context.constants->counts) {}

  HWY_INLINE void store(Vector<Real> total, Vector<Real> divisor, uint8_t* to) const {
    if (divides_) total = hn::Div(hn::Mul(total, gain_), divisor);
    if (p_ == 2) {
      total = hn::Sqrt(total);
    } else if constexpr (std::is_same_v<Real, double>) {
      total = power(total, 1 / p_);
    }
    store_real<T>(clamp_(total), Tag<Real>(), to);
  }

 private:
  Vector<Real> gain_;
  Clamp<Real> clamp_;
  double p_;
  bool divides_;
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_FLOAT_TOTALS_H_
