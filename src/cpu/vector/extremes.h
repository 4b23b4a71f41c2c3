// Maximum and minimum.
#ifndef NNPOOL_CPU_VECTOR_EXTREMES_H_
#define NNPOOL_CPU_VECTOR_EXTREMES_H_

#include "cpu/vector/reduction.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// The finish of an integer or float that was folded as it is stored.
template <typename T>
class PlainFinish : public Unscaled {
 public:
  static constexpr Index kOutputBytes = sizeof(T);

  HWY_INLINE explicit PlainFinish(const Context& context) : clamp_(*context.constants) {}
  HWY_INLINE void store(Vector<T> v, Scale /*scale*/, uint8_t* to) const {
    NNPOOL_TARGET::store(clamp_(v), Tag<T>(), to);
  }

 private:
  Clamp<T> clamp_;
};

/// Floats of `Key`'s width, folded as the ordered integers of `Keys`. That obeys either NaN rule
/// with no select, and spares f16 and bf16 a conversion.
template <typename Key, Reduction kReduction>
class KeyFold : public Picking<Key, kReduction> {
 public:
  static constexpr Index kCellBytes = sizeof(Key);

  HWY_INLINE explicit KeyFold(const Context& context)
      : bias_(splat<Key>(context.constants->keys.bias)) {}
  HWY_INLINE Vector<Key> load(const uint8_t* cells) const {
    return hn::Add(twos_complement<Key>(NNPOOL_TARGET::load(Tag<Key>(), cells)), bias_);
  }

 private:
  Vector<Key> bias_;
};

template <typename Key>
class KeyFinish : public Unscaled {
 public:
  static constexpr Index kOutputBytes = sizeof(Key);

  HWY_INLINE explicit KeyFinish(const Context& context)
      : bias_(splat<Key>(context.constants->keys.bias)),
        clamp_(true, context.constants->keys.clamp),
        clamped_(true, context.constants->keys.clamped),
        clamps_(context.constants->clamps) {}

  HWY_INLINE void store(Vector<Key> key, Scale /*scale*/, uint8_t* to) const {
    if (HWY_UNLIKELY(clamps_)) key = hn::IfThenElse(hn::Eq(clamped_(key), key), clamp_(key), key);
    const Vector<Key> value = hn::Sub(key, bias_);
    const Vector<Key> sign = hn::And(value, splat<Key>(std::numeric_limits<Key>::min()));
    NNPOOL_TARGET::store(hn::Or(hn::Abs(value), sign), Tag<Key>(), to);
  }

 private:
  Vector<Key> bias_;
  Clamp<Key> clamp_;
  Clamp<Key> clamped_;
  bool clamps_;
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_EXTREMES_H_
