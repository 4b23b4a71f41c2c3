// Maximum and minimum with indices. Every type is folded as floats, a minimum as the maximum of the
// negated cells, beside each winner's position in the input.
#ifndef NNPOOL_CPU_VECTOR_INDICES_H_
#define NNPOOL_CPU_VECTOR_INDICES_H_

#include "cpu/vector/reals.h"
#include "cpu/vector/reduction.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

template <typename Real>
struct Winners {
  using Lane = Real;
  using Position = hwy::MakeSigned<Real>;
  struct Value {
    Vector<Real> value;
    Vector<Position> position;
  };
  static constexpr Index kLanes = kLanesOf<Real>;

  static HWY_INLINE Value identity() { return {splat<Real>(-kInfinity), splat<Position>(-1)}; }

  static HWY_INLINE Value select(Mask<Real> take_second, Value first, Value second) {
    return {hn::IfThenElse(take_second, second.value, first.value),
            hn::IfThenElse(hn::RebindMask(Tag<Position>(), take_second), second.position,
                           first.position)};
  }

  static HWY_INLINE Vector<Real> sign_of(const Context& context) {
    return splat<Real>(context.constants->pooling.reduction == Reduction::min ? -0.0 : 0.0);
  }
};

/// Cells come in the order of their positions, so the first maximum and the last NaN win unaided.
template <typename T>
class WinnerFold : public Winners<RealFor<T>> {
  using Real = RealFor<T>;
  using Base = Winners<Real>;
  using Position = typename Base::Position;

 public:
  using Value = typename Base::Value;
  static constexpr Index kCellBytes = sizeof(T);

  HWY_INLINE explicit WinnerFold(const Context& context)
      : sign_(Base::sign_of(context)),
        origin_(context.origin),
        ignores_(context.constants->pooling.nan == NanRule::ignore) {}

  HWY_INLINE Value load(const uint8_t* cells) const {
    Vector<Real> value = hn::Xor(load_real<T>(Tag<Real>(), cells), sign_);
    if (kFloats && HWY_UNLIKELY(ignores_)) {
      value = hn::IfThenElse(hn::IsNaN(value), splat<Real>(-kInfinity), value);
    }
    const size_t first = static_cast<size_t>(cells - origin_) / sizeof(T);
    return {value, hn::Add(splat<Position>(first), hn::Iota(Tag<Position>(), 0))};
  }

  static HWY_INLINE Value combine(Value earlier, Value later) {
    const Mask<Real> greater = hn::Gt(later.value, earlier.value);
    return Base::select(kFloats ? hn::Or(greater, hn::IsNaN(later.value)) : greater, earlier,
                        later);
  }

 private:
  static constexpr bool kFloats = !std::is_integral_v<T>;

  Vector<Real> sign_;
  const uint8_t* origin_;
  bool ignores_;
};

/// Partials come in any order, so their positions break ties.
template <typename Real>
class WinnerPartials : public Winners<Real>, public Unscaled, public Carrying {
  using Base = Winners<Real>;
  using Positions = Tag<typename Base::Position>;

 public:
  using Value = typename Base::Value;
  static constexpr Index kCellBytes = sizeof(Real);
  static constexpr Index kOutputBytes = sizeof(Real);

  HWY_INLINE explicit WinnerPartials(const Context& context) : offset_(context.position_offset) {}

  HWY_INLINE Value load(const uint8_t* from) const {
    return {NNPOOL_TARGET::load(Tag<Real>(), from),
            NNPOOL_TARGET::load(Positions(), from + offset_)};
  }

  HWY_INLINE void store(Value v, Scale /*scale*/, uint8_t* to) const {
    NNPOOL_TARGET::store(v.value, Tag<Real>(), to);
    NNPOOL_TARGET::store(v.position, Positions(), to + offset_);
  }

  HWY_INLINE void store_after(const uint8_t* earlier, Value v, Scale scale, uint8_t* to) const {
    store(combine(load(earlier), v), scale, to);
  }

  static HWY_INLINE Value combine(Value a, Value b) {
    const Mask<Real> earlier = hn::RebindMask(Tag<Real>(), hn::Lt(b.position, a.position));
    const Mask<Real> as_number =
        hn::Or(hn::Gt(b.value, a.value), hn::And(hn::Eq(b.value, a.value), earlier));
    const Mask<Real> as_nan = hn::AndNot(hn::And(hn::IsNaN(a.value), earlier), hn::IsNaN(b.value));
    return Base::select(hn::Or(as_number, as_nan), a, b);
  }

 private:
  Index offset_;
};

template <typename T>
class WinnerFinish : public Unscaled {
  using Real = RealFor<T>;

 public:
  static constexpr Index kOutputBytes = sizeof(T);

  // An integer type's clamp also turns an empty window's infinity into its limit.
  HWY_INLINE explicit WinnerFinish(const Context& context)
      : sign_(Winners<Real>::sign_of(context)),
        clamp_(context.constants->clamps || std::is_integral_v<T>, context.constants->clamp),
        context_(context) {}

  HWY_INLINE void store(typename Winners<Real>::Value winner, Scale /*scale*/, uint8_t* to) const {
    store_real<T>(clamp_(hn::Xor(winner.value, sign_)), Tag<Real>(), to);
    uint8_t* indices =
        context_.indices + static_cast<size_t>(to - context_.output) / sizeof(T) * sizeof(int64_t);
    const Tag<double> d;
    if constexpr (sizeof(Real) == 8) {
      store_indices(hn::ConvertTo(d, winner.position), indices);
    } else {
      const hn::Half<Tag<int32_t>> half;
      store_indices(hn::PromoteTo(d, hn::LowerHalf(half, winner.position)), indices);
      store_indices(hn::PromoteTo(d, hn::UpperHalf(half, winner.position)),
                    indices + sizeof(Vector<double>));
    }
  }

 private:
  /// Applies `Numbering` in doubles, which is exact for tensors below 2^50 elements.
  HWY_INLINE void store_indices(Vector<double> position, uint8_t* to) const {
    const Numbering& numbering = context_.constants->numbering;
    const Vector<double> offset = hn::Add(position, splat<double>(context_.origin_index));
    const Vector<double> middle = hn::Add(offset, splat<double>(0.5));
    Vector<double> index = hn::Mul(offset, splat<double>(numbering.weight));
    for (int i = 0; i < numbering.count; ++i) {
      const Numbering::Term& term = numbering.terms[i];
      const Vector<double> steps = hn::Floor(hn::Mul(middle, splat<double>(term.inverse_step)));
      index = hn::MulAdd(steps, splat<double>(term.weight), index);
    }
    index = hn::IfThenElse(hn::Lt(position, hn::Zero(Tag<double>())), position, index);
    // Beside 1.5 * 2^52, a whole number is the low bits of the mantissa.
    const Tag<int64_t> d;
    const Vector<double> magic = splat<double>(0x1.8p52);
    NNPOOL_TARGET::store(hn::Sub(hn::BitCast(d, hn::Add(index, magic)), hn::BitCast(d, magic)), d,
                         to);
  }

  Vector<Real> sign_;
  Clamp<Real> clamp_;
  const Context& context_;
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_INDICES_H_
