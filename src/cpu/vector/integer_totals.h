// Sums, averages and norms of integers, and requantised extremes: core/arithmetic.h on lanes of
// float or double. choose.cc says where each is exact.
#ifndef NNPOOL_CPU_VECTOR_INTEGER_TOTALS_H_
#define NNPOOL_CPU_VECTOR_INTEGER_TOTALS_H_

#include "core/arithmetic.h"
#include "cpu/vector/reals.h"
#include "cpu/vector/reduction.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// Cells less the zero point, or their squares.
template <typename T, class Combining, bool kSquares = false>
class CenteredFold : public Combining {
 public:
  using Real = typename Combining::Lane;
  static constexpr Index kCellBytes = sizeof(T);

  HWY_INLINE explicit CenteredFold(const Context& context)
      : zero_point_(splat<Real>(context.constants->pooling.input.zero_point)) {}

  HWY_INLINE Vector<Real> load(const uint8_t* cells) const {
    const Vector<Real> x = hn::Sub(load_real<T>(Tag<Real>(), cells), zero_point_);
    return kSquares ? hn::Mul(x, x) : x;
  }

 private:
  Vector<Real> zero_point_;
};

/// `store_rescaled`, which at a gain of 1 is also `store_fraction`: a correctly rounded quotient is
/// a half only if the exact one is.
template <typename T, typename Real>
class Requantizer {
 public:
  struct Scale {
    Reciprocal<Real> reciprocal;
    Vector<Real> origins;
  };

  HWY_INLINE explicit Requantizer(const Constants& constants)
      : gain_(splat<Real>(constants.gain)),
        origin_(splat<Real>(rounding_origin(constants.pooling))),
        rest_(hn::Sub(splat<Real>(constants.pooling.output.zero_point), origin_)),
        // The largest value below a half carries a half away from zero, and nothing smaller.
        nudge_(splat<Real>(constants.pooling.rounding == Rounding::half_away
                               ? Real{0.5} - std::numeric_limits<Real>::epsilon() / 4
                               : 0)),
        clamp_(true, constants.clamp),
        to_even_(constants.pooling.rounding == Rounding::half_even ||
                 constants.pooling.rounding == Rounding::half_even_centered) {}

  [[nodiscard]] HWY_INLINE Scale prepare(Vector<Real> divisor) const {
    return {Reciprocal<Real>::of(divisor), hn::Mul(divisor, origin_)};
  }

  HWY_INLINE void store(Vector<Real> total, const Scale& scale, uint8_t* to) const {
    store_value(scale.reciprocal.times(hn::Add(rescaled(total), scale.origins)), to);
  }

  /// For a divisor of 1.
  HWY_INLINE void store(Vector<Real> centered, uint8_t* to) const {
    store_value(hn::Add(rescaled(centered), origin_), to);
  }

 private:
  /// Only doubles serve layers that rescale.
  [[nodiscard]] HWY_INLINE Vector<Real> rescaled(Vector<Real> total) const {
    return sizeof(Real) == 8 ? hn::Mul(total, gain_) : total;
  }

  HWY_INLINE void store_value(Vector<Real> value, uint8_t* to) const {
    const Vector<Real> ready = to_even_ ? hn::Add(hn::Round(value), rest_)
                                        : hn::Add(value, hn::CopySignToAbs(nudge_, value));
    store_real<T>(clamp_(ready), Tag<Real>(), to);
  }

  Vector<Real> gain_;
  Vector<Real> origin_;
  Vector<Real> rest_;
  Vector<Real> nudge_;
  Clamp<Real> clamp_;
  bool to_even_;
};

template <typename T, typename Real>
class AverageFinish {
 public:
  using Scale = typename Requantizer<T, Real>::Scale;
  static constexpr Index kOutputBytes = sizeof(T);

  HWY_INLINE explicit AverageFinish(const Context& context)
      : divisors_(*context.constants),
        requantizer_(*context.constants),
        constants_(*context.constants),
        shifts_(constants_.pooling.output_shift != 0) {}

  /// `shifted_divisor`, with the shift of the total moved into the divisor.
  template <typename Counted>
  [[nodiscard]] HWY_INLINE Scale prepare(Counted counted) const {
    Vector<Real> divisor = divisors_(counted);
    if (HWY_UNLIKELY(shifts_)) {
      divisor = hn::Mul(divisor, splat<Real>(constants_.shift_down));
      if (constants_.pooling.arithmetic == Arithmetic::shifted_divisor) {
        divisor = hn::IfThenElse(hn::Lt(divisor, splat<Real>(1)), divisor, hn::Floor(divisor));
      }
    }
    return requantizer_.prepare(divisor);
  }

  HWY_INLINE void store(Vector<Real> total, const Scale& scale, uint8_t* to) const {
    requantizer_.store(total, scale, to);
  }

 private:
  Divisors<Real> divisors_;
  Requantizer<T, Real> requantizer_;
  const Constants& constants_;
  bool shifts_;
};

template <typename Real>
class SumFinish {
 public:
  static constexpr Index kOutputBytes = sizeof(int32_t);

  HWY_INLINE explicit SumFinish(const Context& context)
      : zero_point_(splat<Real>(context.constants->pooling.input.zero_point)),
        shift_down_(splat<Real>(context.constants->shift_down)),
        range_(output_range(context.constants->pooling)) {}

  static HWY_INLINE Vector<Real> prepare(Vector<Real> counted) { return counted; }
  static HWY_INLINE Vector<Real> prepare(Index counted) { return splat<Real>(counted); }

  HWY_INLINE void store(Vector<Real> total, Vector<Real> counted, uint8_t* to) const {
    const hn::Rebind<int32_t, Tag<Real>> d;
    const Vector<Real> stored = hn::MulAdd(counted, zero_point_, total);
    const auto sum = to_int32(Tag<Real>(), hn::Floor(hn::Mul(stored, shift_down_)));
    NNPOOL_TARGET::store(hn::Clamp(sum, hn::Set(d, range_.low), hn::Set(d, range_.high)), d, to);
  }

 private:
  Vector<Real> zero_point_;
  Vector<Real> shift_down_;
  Range<int32_t> range_;
};

template <typename T>
class RootFinish {
 public:
  using Scale = Vector<double>;
  static constexpr Index kOutputBytes = sizeof(T);

  HWY_INLINE explicit RootFinish(const Context& context)
      : divisors_(*context.constants),
        requantizer_(*context.constants),
        pooling_(context.constants->pooling) {}

  template <typename Counted>
  [[nodiscard]] HWY_INLINE Scale prepare(Counted counted) const {
    return divisors_(counted);
  }

  HWY_INLINE void store(Vector<double> squares, Scale divisor, uint8_t* to) const {
    // A root is at least 1 / (8 * divisor * root) from a half, which a double tells apart only up
    // to this divisor. Windows that large are few, so they are finished one by one.
    constexpr double kMostDivisor = sizeof(T) == 1 ? 0x1p31 : 0x1p15;
    if (HWY_UNLIKELY(!hn::AllTrue(Tag<double>(), hn::Lt(divisor, splat<double>(kMostDivisor))))) {
      return store_each(squares, divisor, to);
    }
    requantizer_.store(hn::Sqrt(hn::Div(squares, divisor)), to);
  }

 private:
  HWY_NOINLINE void store_each(Vector<double> squares, Scale divisor, uint8_t* to) const {
    double totals[kLanesOf<double>];
    double divisors[kLanesOf<double>];
    hn::StoreU(squares, Tag<double>(), totals);
    hn::StoreU(divisor, Tag<double>(), divisors);
    for (Index i = 0; i < kLanesOf<double>; ++i) {
      // Lanes past the end of a line hold anything.
      const bool real =
          totals[i] >= 0 && totals[i] <= 0x1p53 && divisors[i] >= 1 && divisors[i] <= 0x1p53;
      const auto root = static_cast<T>(real ? finish_l2(pooling_, static_cast<int64_t>(totals[i]),
                                                        static_cast<int64_t>(divisors[i]))
                                            : 0);
      __builtin_memcpy(to + i * sizeof root, &root, sizeof root);
    }
  }

  Divisors<double> divisors_;
  Requantizer<T, double> requantizer_;
  const Pooling& pooling_;
};

template <typename T>
class RequantizedExtremeFinish : public Unscaled {
 public:
  static constexpr Index kOutputBytes = sizeof(T);

  HWY_INLINE explicit RequantizedExtremeFinish(const Context& context)
      : requantizer_(*context.constants),
        to_type_(true, Range<int32_t>{std::numeric_limits<T>::min() - zero_point(context),
                                      std::numeric_limits<T>::max() - zero_point(context)}) {}

  HWY_INLINE void store(Vector<double> centered, Scale /*scale*/, uint8_t* to) const {
    requantizer_.store(to_type_(centered), to);
  }

 private:
  static int32_t zero_point(const Context& context) {
    return context.constants->pooling.input.zero_point;
  }

  Requantizer<T, double> requantizer_;
  /// Turns an empty window's infinity into the type's limit.
  Clamp<double> to_type_;
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_INTEGER_TOTALS_H_
