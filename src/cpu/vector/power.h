// Powers for Lp norms, on lanes of double so that no f32 cell overflows. Highway's Log and Exp take
// twice as long, for digits that an f32 result does not have.
#ifndef NNPOOL_CPU_VECTOR_POWER_H_
#define NNPOOL_CPU_VECTOR_POWER_H_

#include "cpu/vector/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// `std::pow(base, exponent)` for a positive exponent, while the base and the result are normal,
/// zero or infinite. It is good to about 1e-9 or, if `kFull`, 1e-13.
template <bool kFull>
class Power {
  using V = Vector<double>;

 public:
  HWY_INLINE explicit Power(double exponent)
      : exponent_(exponent),
        whole_(exponent >= 1 && exponent <= 1024 && static_cast<int>(exponent) == exponent
                   ? static_cast<int>(exponent)
                   : 0) {}

  HWY_INLINE V operator()(V base) const {
    if (whole_ == 0) return fractional(base);
    V product = whole_ % 2 != 0 ? base : splat<double>(1);
    for (int rest = whole_ >> 1; rest != 0; rest >>= 1) {
      base = hn::Mul(base, base);
      if (rest % 2 != 0) product = hn::Mul(product, base);
    }
    return product;
  }

 private:
  static constexpr double kLn2 = 0.6931471805599453;
  /// Beside this, a whole number is the low bits of the mantissa.
  static constexpr double kMagic = 0x1.8p52;

  /// Out of line, as its copies would be a tenth of the library.
  [[nodiscard]] HWY_NOINLINE V fractional(V base) const {
    const V zero = splat<double>(0);
    const V magnitude = hn::Abs(base);
    const V power = exp2(hn::Mul(log2(magnitude), splat<double>(exponent_)));
    const auto own = hn::Or(hn::Eq(magnitude, zero), hn::Eq(magnitude, splat<double>(kInfinity)));
    const V nan = splat<double>(std::numeric_limits<double>::quiet_NaN());
    return hn::IfThenElse(own, magnitude, hn::IfThenElse(hn::Gt(base, zero), power, nan));
  }

  /// With `x = m * 2^e` and `m` within a factor of sqrt(2) of 1,
  /// `ln m = 2 atanh((m - 1) / (m + 1))`.
  static HWY_INLINE V log2(V x) {
    const Tag<uint64_t> bits;
    const V one = splat<double>(1);
    const auto biased =
        hn::ShiftRight<52>(hn::Add(hn::BitCast(bits, x), splat<uint64_t>(0x00095F619980C433)));
    const V e = hn::Sub(hn::Or(hn::BitCast(Tag<double>(), biased), splat<double>(kMagic)),
                        splat<double>(kMagic + 1023));
    const V m = hn::BitCast(
        Tag<double>(),
        hn::Sub(hn::Add(hn::BitCast(bits, x), hn::BitCast(bits, one)), hn::ShiftLeft<52>(biased)));
    const V t = hn::Div(hn::Sub(m, one), hn::Add(m, one));
    const V square = hn::Mul(t, t);
    constexpr int kLast = kFull ? 17 : 9;
    V sum = splat<double>(2 / kLn2 / kLast);
    NNPOOL_UNROLL
    for (int n = kLast - 2; n > 0; n -= 2)
      sum = hn::MulAdd(sum, square, splat<double>(2 / kLn2 / n));
    return hn::MulAdd(sum, t, e);
  }

  /// `2^x = 2^n * e^f`, for the nearest whole `n`. At the limits of `x`, `2^n` is zero or infinite.
  static HWY_INLINE V exp2(V x) {
    x = hn::Clamp(x, splat<double>(-1023), splat<double>(1024));
    const V biased = hn::Add(x, splat<double>(kMagic + 1023));
    const V f =
        hn::Mul(hn::Sub(x, hn::Sub(biased, splat<double>(kMagic + 1023))), splat<double>(kLn2));
    constexpr int kLast = kFull ? 12 : 8;
    double coefficient = 1;
    NNPOOL_UNROLL
    for (int n = 2; n <= kLast; ++n) coefficient /= n;
    V sum = splat<double>(coefficient);
    NNPOOL_UNROLL
    for (int n = kLast; n > 0; --n) {
      coefficient *= n;
      sum = hn::MulAdd(sum, f, splat<double>(coefficient));
    }
    return hn::Mul(
        sum, hn::BitCast(Tag<double>(), hn::ShiftLeft<52>(hn::BitCast(Tag<uint64_t>(), biased))));
  }

  double exponent_;
  /// The exponent if it is a small whole number, or 0.
  int whole_;
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_POWER_H_
