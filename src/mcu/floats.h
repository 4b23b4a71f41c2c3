// The reductions of f32 and f16. They have the interface of reductions.h, and clamp as they store.
#ifndef NNPOOL_MCU_FLOATS_H_
#define NNPOOL_MCU_FLOATS_H_

#include "mcu/reductions.h"

namespace nnpool::mcu {

/// A maximum of the floats' bits. It needs no floating-point unit, and unlike Helium's own maximum
/// it keeps subnormals.
///
/// Flipped, the bits order as signed integers, with NaNs at both ends. Adding the mantissa's mask
/// wraps the NaNs above round to the bottom, where they lose; taking it away makes them all win.
template <typename T, typename Lanes>
struct FloatMaximum : Lanes {
  using Vector = typename Lanes::Vector;
  using Scalar = ScalarBits<T>;
  static constexpr bool kIsMaximum = true;
  static constexpr int32_t kMantissa = sizeof(T) == 4 ? 0x7FFFFF : 0x3FF;
  int32_t turn;
  int32_t low;
  int32_t high;

  NNPOOL_INLINE explicit FloatMaximum(const Block& block)
      : Lanes(block.lanes),
        turn(block.layer->rules->nan == NanRule::ignore ? kMantissa : -kMantissa),
        low(key(block.layer->rules->float_clamp.low, turn)),
        high(key(block.layer->rules->float_clamp.high, kMantissa)) {}

  static int32_t key(float bound, int32_t turn) noexcept {
    return Scalar::add(Scalar::flip(bit_cast<typename Scalar::Bits>(static_cast<T>(bound))), turn);
  }

  NNPOOL_INLINE Vector none() const { return Lanes::splat(low); }
  NNPOOL_INLINE Vector load(const uint8_t* from) const { return add(none(), from); }
  NNPOOL_INLINE Vector add(Vector v, const uint8_t* from) const {
    return Lanes::max(v, Lanes::add(Lanes::flip(Lanes::load(from)), turn));
  }
  template <int kCells>
  NNPOOL_INLINE static int32_t finisher(const Block& block) {
    return block.layer->rules->nan == NanRule::ignore ? 0 : 2 * kMantissa;
  }
  /// With NaNs turned to the bottom, the upper bound lets them through.
  template <int kCells>
  NNPOOL_INLINE void store(uint8_t* to, Vector v, int32_t to_bottom) const {
    v = Lanes::min(Lanes::add(v, to_bottom), Lanes::splat(high));
    Lanes::store(to, Lanes::flip(Lanes::add(v, -kMantissa)));
  }
};

/// A sum, average or L2, added in f32 cell by cell, as the runtimes' own loops do.
template <typename Lanes, Reduction kReduction>
struct FloatTotal : Lanes {
  using Vector = typename Lanes::Vector;
  using Part = float;
  static constexpr bool kIsMaximum = false;
  /// This many f32 additions lose less than 1e-5 of the magnitude.
  static constexpr Index kMostCellsInPart = 128;
  Range<float> bounds;

  NNPOOL_INLINE explicit FloatTotal(const Block& block)
      : Lanes(block.lanes), bounds(block.layer->rules->float_clamp) {}

  NNPOOL_INLINE Vector none() const { return Lanes::splat(0); }
  NNPOOL_INLINE Vector load(const uint8_t* from) const { return add(none(), from); }
  NNPOOL_INLINE Vector add(Vector v, const uint8_t* from) const {
    const Vector cell = Lanes::load(from);
    return v + (kReduction == Reduction::l2 ? Lanes::square(cell) : cell);
  }
  NNPOOL_INLINE void spill(float* to, Vector v, Index /*cells*/) const {
    __builtin_memcpy(to, &v, sizeof v);
  }
  template <int kCells>
  NNPOOL_INLINE static float finisher(const Block& block) {
    return static_cast<float>(block.area);
  }
  template <int kCells>
  NNPOOL_INLINE void store(uint8_t* to, Vector v, float divisor) const {
    if constexpr (kReduction != Reduction::sum) {
      v = kCells == 4 ? v * Lanes::splat(0.25F) : Lanes::divide(v, divisor);
    }
    if constexpr (kReduction == Reduction::l2) v = Lanes::root(v);
    Lanes::store(to, Lanes::clamp(v, bounds));
  }
};

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_FLOATS_H_
