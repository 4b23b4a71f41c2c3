// What the traversals ask of a reduction, and the parts that reductions share.
//
// A fold has `Value`, `kLanes`, `kCellBytes`, `load(cells)`, `combine(earlier, later)` and
// `identity()`. A finish has `kOutputBytes`, `prepare(counted)`, which gives the scale for windows
// that count so many cells (a number, or a vector of them), and `store(value, scale, output)`. Both
// are made from a `Context`.
#ifndef NNPOOL_CPU_VECTOR_REDUCTION_H_
#define NNPOOL_CPU_VECTOR_REDUCTION_H_

#include "cpu/routines.h"
#include "cpu/vector/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// The base of a fold whose value is one vector of `T`.
template <typename T>
struct OnLanes {
  using Lane = T;
  using Value = Vector<T>;
  static constexpr Index kLanes = kLanesOf<T>;
};

template <class Fold>
inline constexpr bool kFoldsLanes = std::is_base_of_v<OnLanes<typename Fold::Lane>, Fold>;

template <typename T>
struct Adding : OnLanes<T> {
  using Value = Vector<T>;
  static HWY_INLINE Value combine(Value a, Value b) { return hn::Add(a, b); }
  static HWY_INLINE Value identity() { return hn::Zero(Tag<T>()); }
  /// The identity where `mask` is false.
  static HWY_INLINE Value keep(Mask<T> mask, Value v) { return hn::IfThenElseZero(mask, v); }
};

template <typename T, Reduction kReduction>
struct Picking : OnLanes<T> {
  using Value = Vector<T>;
  static constexpr bool kMax = kReduction == Reduction::max;

  static HWY_INLINE Value combine(Value a, Value b) {
    return kMax ? max_or_nan(a, b) : min_or_nan(a, b);
  }
  static HWY_INLINE Value identity() {
    if constexpr (std::is_floating_point_v<T>) return splat<T>(kMax ? -kInfinity : kInfinity);
    return splat<T>(kMax ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max());
  }
  static HWY_INLINE Value keep(Mask<T> mask, Value v) {
    return hn::IfThenElse(mask, v, identity());
  }
};

/// The base of a finish that has no divisor.
struct Unscaled {
  struct Scale {};
  template <typename Counted>
  static HWY_INLINE Scale prepare(Counted /*counted*/) {
    return {};
  }
};

/// The scale of windows that each count `counted` times their lane of `columns`.
template <typename Lane, class Finish>
HWY_INLINE auto scale_by_lane(const Finish& finish, const uint8_t* columns, Index counted) {
  if constexpr (std::is_base_of_v<Unscaled, Finish>) {
    return finish.prepare(counted);
  } else {
    return finish.prepare(hn::Mul(load(Tag<Lane>(), columns), splat<Lane>(counted)));
  }
}

/// The base of a finish that writes partials. `store_after(earlier, value, scale, output)` folds in
/// the partials at `earlier` as it does so.
struct Carrying {};

/// Values in memory just as they are in registers: both the fold over partials and the finish that
/// writes them.
template <class Combining>
struct Partials : Combining, Unscaled, Carrying {
  using Lane = typename Combining::Lane;
  static constexpr Index kCellBytes = sizeof(Lane);
  static constexpr Index kOutputBytes = sizeof(Lane);

  HWY_INLINE explicit Partials(const Context& /*context*/) {}
  static HWY_INLINE Vector<Lane> load(const uint8_t* from) {
    return NNPOOL_TARGET::load(Tag<Lane>(), from);
  }
  static HWY_INLINE void store(Vector<Lane> v, Scale /*scale*/, uint8_t* to) {
    NNPOOL_TARGET::store(v, Tag<Lane>(), to);
  }
  static HWY_INLINE void store_after(const uint8_t* earlier, Vector<Lane> v, Scale scale,
                                     uint8_t* to) {
    store(Combining::combine(load(earlier), v), scale, to);
  }
};

/// The layer's clamp, skipped where it can change nothing.
template <typename T>
class Clamp {
 public:
  template <typename Bound>
  HWY_INLINE Clamp(bool needed, Range<Bound> range)
      : low_(splat<T>(range.low)), high_(splat<T>(range.high)), needed_(needed) {}
  HWY_INLINE explicit Clamp(const Constants& constants)
      : Clamp(constants.clamps, constants.clamp) {}

  HWY_INLINE Vector<T> operator()(Vector<T> v) const {
    return HWY_UNLIKELY(needed_) ? clamp_or_nan(v, low_, high_) : v;
  }

 private:
  Vector<T> low_;
  Vector<T> high_;
  bool needed_;
};

/// Division by a whole number, or by one scaled by a power of two. A division is slow, and a plain
/// reciprocal would make the mean of 1, 2 and 2 one unit too large. A reciprocal in two parts is
/// good to 2^-45 in f32, and so gives the correctly rounded quotient for divisors below 2^20.
template <typename Real>
struct Reciprocal {
  /// Both parts are positive, so that an infinite total stays infinite. Without fused
  /// multiply-add, `high` is the divisor itself.
  Vector<Real> high;
  Vector<Real> low;

  static HWY_INLINE Reciprocal of(Vector<Real> divisor) {
    if constexpr (!kFusesMultiplyAdd) return {divisor, divisor};
    const Vector<Real> one = splat<Real>(1);
    const Vector<Real> near = hn::Div(one, divisor);
    const Vector<Real> below =
        hn::Mul(near, splat<Real>(1 - 2 * std::numeric_limits<Real>::epsilon()));
    return {below, hn::Mul(hn::NegMulAdd(below, divisor, one), near)};
  }

  [[nodiscard]] HWY_INLINE Vector<Real> times(Vector<Real> total) const {
    return kFusesMultiplyAdd ? hn::MulAdd(total, high, hn::Mul(total, low)) : hn::Div(total, high);
  }
};

/// `divisor_for`, on lanes of float or double.
template <typename Real>
class Divisors {
 public:
  HWY_INLINE explicit Divisors(const Constants& constants) : limit_(true, constants.divisors) {}
  HWY_INLINE Vector<Real> operator()(Vector<Real> counted) const { return limit_(counted); }
  HWY_INLINE Vector<Real> operator()(Index counted) const { return limit_(splat<Real>(counted)); }

 private:
  Clamp<Real> limit_;
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_REDUCTION_H_
