// Lanes for Helium (Cortex-M55, M85): 16 bytes in a vector. A partly filled vector is predicated.
#ifndef NNPOOL_MCU_LANES_HELIUM_H_
#define NNPOOL_MCU_LANES_HELIUM_H_

#include <arm_mve.h>

#include "mcu/lanes/scalar.h"

namespace nnpool::mcu {

/// The intrinsics that differ by element type. `Wide` has signed lanes of twice the width.
template <typename T>
struct Mve;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NNPOOL_MVE(T, Full, WideT, size, suffix, wide_suffix, wide_signed, bits, wide_bits)       \
  template <>                                                                                     \
  struct Mve<T> {                                                                                 \
    using Vector = Full;                                                                          \
    using Wide = WideT;                                                                           \
    using Loaded = decltype(vldr##size##q_##wide_suffix(static_cast<const T*>(nullptr)));         \
    NNPOOL_INLINE static Vector splat(int32_t v) { return vdupq_n_##suffix(static_cast<T>(v)); }  \
    NNPOOL_INLINE static mve_pred16_t first(Index count) { return vctp##bits##q(count); }         \
    NNPOOL_INLINE static mve_pred16_t first_wide(Index count) {                                   \
      return vctp##wide_bits##q(count);                                                           \
    }                                                                                             \
    NNPOOL_INLINE static Wide zero() { return vdupq_n_##wide_signed(0); }                         \
    NNPOOL_INLINE static Loaded load(const T* from) { return vldr##size##q_##wide_suffix(from); } \
    NNPOOL_INLINE static Loaded load(const T* from, mve_pred16_t lanes) {                         \
      return vldr##size##q_z_##wide_suffix(from, lanes);                                          \
    }                                                                                             \
    NNPOOL_INLINE static void store(T* to, Wide v) { vstr##size##q(to, Loaded(v)); }              \
    NNPOOL_INLINE static void store(T* to, Wide v, mve_pred16_t lanes) {                          \
      vstr##size##q_p(to, Loaded(v), lanes);                                                      \
    }                                                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)
NNPOOL_MVE(int8_t, int8x16_t, int16x8_t, b, s8, s16, s16, 8, 16);
NNPOOL_MVE(uint8_t, uint8x16_t, int16x8_t, b, u8, u16, s16, 8, 16);
NNPOOL_MVE(int16_t, int16x8_t, int32x4_t, h, s16, s32, s32, 16, 32);
#undef NNPOOL_MVE

template <>
struct Mve<int32_t> {
  using Vector = int32x4_t;
  NNPOOL_INLINE static Vector splat(int32_t v) { return vdupq_n_s32(v); }
  NNPOOL_INLINE static mve_pred16_t first(Index count) { return vctp32q(count); }
};

/// Keeps a vector in a register and in program order. GCC would hoist every load of a window, and
/// then spill.
template <typename Vector>
NNPOOL_INLINE Vector pinned(Vector v) {
  asm volatile("" : "+w"(v));
  return v;
}

template <typename T, bool kPartial>
struct HeliumOrder : LanesOf<T, 16 / sizeof(T)> {
  using Vector = typename Mve<T>::Vector;
  mve_pred16_t in_use;

  NNPOOL_INLINE explicit HeliumOrder(Index count)
      : LanesOf<T, 16 / sizeof(T)>(count), in_use(kPartial ? Mve<T>::first(count) : 0) {}

  NNPOOL_INLINE static Vector splat(int32_t value) { return Mve<T>::splat(value); }
  NNPOOL_INLINE Vector load(const uint8_t* from) const {
    const auto* elements = reinterpret_cast<const T*>(from);
    return kPartial ? vld1q_z(elements, in_use) : vld1q(elements);
  }
  NNPOOL_INLINE void store(uint8_t* to, Vector v) const {
    auto* elements = reinterpret_cast<T*>(to);
    kPartial ? vst1q_p(elements, v, in_use) : vst1q(elements, v);
  }
  NNPOOL_INLINE static Vector max(Vector a, Vector b) { return pinned(vmaxq(a, b)); }
  NNPOOL_INLINE static Vector min(Vector a, Vector b) { return vminq(a, b); }
  NNPOOL_INLINE static int32_t fold(Vector v) { return vmaxvq(static_cast<T>(kLowest<T>), v); }
};

/// The means of four totals of halfwords, by a `high_word_divider`.
template <Rounding kRounding>
NNPOOL_INLINE int32x4_t means_of_words(int32x4_t totals, Divider by) {
  const int32x4_t scaled = vshlq_r_s32(totals, by.shift);
  const int32x4_t multiplier = vdupq_n_s32(by.multiplier);
  if (kRounding == Rounding::truncate) return vsubq(vmulhq(scaled, multiplier), scaled >> 31);
  return vrmulhq(scaled, multiplier);
}

/// Eight halfwords, summed without widening. The sum of their high bytes is exact, and the sum that
/// wraps then gives that of their low bytes.
struct HeliumLongSums : LanesOf<int16_t, 8> {
  using LanesOf::LanesOf;
  struct Vector {
    int16x8_t wrapped;
    int16x8_t high;
  };

  NNPOOL_INLINE static Vector zero() { return {vdupq_n_s16(0), vdupq_n_s16(0)}; }
  NNPOOL_INLINE static Vector add(Vector v, const uint8_t* from) {
    const int16x8_t cells = vld1q(reinterpret_cast<const int16_t*>(from));
    return {pinned(vaddq(v.wrapped, cells)), pinned(vqdmlahq_n_s16(v.high, cells, 128))};
  }
  template <int kCells>
  NNPOOL_INLINE static Divider divider(int32_t cells) {
    return high_word_divider(cells);
  }
  template <Rounding kRounding, int kCells>
  NNPOOL_INLINE static void store_mean(uint8_t* to, Vector v, Divider by) {
    const auto low = uint16x8_t(vsubq(v.wrapped, vshlq_n_s16(v.high, 8)));
    const auto mean = [&](int32x4_t high, uint32x4_t rest) __attribute__((always_inline)) {
      return means_of_words<kRounding>(vaddq(high, int32x4_t(rest)), by);
    };
    const auto even = int16x8_t(mean(vshllbq_n_s16(v.high, 8), vmovlbq(low)));
    vst1q(reinterpret_cast<int16_t*>(to),
          vmovntq(even, mean(vshlltq_n_s16(v.high, 8), vmovltq(low))));
  }
};

/// Loads widen and stores narrow, so a vector has half as many lanes as for a maximum.
template <typename T, bool kPartial>
struct HeliumSums : LanesOf<T, 8 / sizeof(T)> {
  using Vector = typename Mve<T>::Wide;
  using LongLanes = BySize<T, NoLanes, HeliumLongSums>;
  mve_pred16_t in_use;

  NNPOOL_INLINE explicit HeliumSums(Index count)
      : LanesOf<T, 8 / sizeof(T)>(count), in_use(kPartial ? Mve<T>::first_wide(count) : 0) {}

  NNPOOL_INLINE static Vector zero() { return Mve<T>::zero(); }
  NNPOOL_INLINE Vector load(const uint8_t* from) const {
    const auto* elements = reinterpret_cast<const T*>(from);
    return Vector(kPartial ? Mve<T>::load(elements, in_use) : Mve<T>::load(elements));
  }
  NNPOOL_INLINE void store(uint8_t* to, Vector v) const {
    auto* elements = reinterpret_cast<T*>(to);
    kPartial ? Mve<T>::store(elements, v, in_use) : Mve<T>::store(elements, v);
  }
  NNPOOL_INLINE static Vector merge(Vector a, Vector b) { return pinned(vaddq(a, b)); }
  NNPOOL_INLINE Vector add(Vector v, const uint8_t* from) const { return merge(v, load(from)); }
  NNPOOL_INLINE static void spill(int32_t* to, Vector v, Index /*cells*/) {
    if constexpr (sizeof(T) == 2) {
      vst1q(to, v);
    } else {
      int16_t sums[8];
      vst1q(sums, v);
      vst1q(to, vldrhq_s32(sums));
      vst1q(to + 4, vldrhq_s32(sums + 4));
    }
  }
  NNPOOL_INLINE static int32_t fold(Vector v, Index /*cells*/) { return vaddvq(v); }

  /// The fixed windows are exact in the lanes that hold their sums, with k = 15 or 31. The other
  /// windows of bytes have k = 30 and a doubled sum, so that the `m` of a single cell fits.
  template <int kCells>
  NNPOOL_INLINE static Divider divider(int32_t cells) {
    if constexpr (kCells != 0) static_assert(is_exact<T>(16 * sizeof(T) - 1, kCells));
    if constexpr (kCells == 0 && sizeof(T) == 2) return high_word_divider(cells);
    return {cells, reciprocal(kCells == 0 ? 30 : 16 * sizeof(T) - 1, cells)};
  }
  template <Rounding kRounding, int kCells>
  NNPOOL_INLINE void store_mean(uint8_t* to, Vector v, Divider by) const {
    const auto scale = [](auto sums, auto multiplier) __attribute__((always_inline)) {
      return kRounding == Rounding::truncate ? vqdmulhq(sums, multiplier)
                                             : vqrdmulhq(sums, multiplier);
    };
    Vector mean;
    if constexpr (sizeof(T) == 2) {
      if (kCells == 0) return store(to, means_of_words<kRounding>(v, by));
      mean = scale(v, by.multiplier);
    } else if constexpr (kCells != 0) {
      mean = scale(v, static_cast<int16_t>(by.multiplier));
    } else {
      mean = vmovntq(Vector(scale(vshllbq_n_s16(v, 1), by.multiplier)),
                     scale(vshlltq_n_s16(v, 1), by.multiplier));
    }
    if (kRounding == Rounding::truncate) mean = vsubq(mean, v >> (16 * sizeof(T) - 1));
    store(to, mean);
  }
};

/// Two elements make one wide lane, and the narrowing store takes the even one.
template <typename T>
struct HeliumOrderPairs : HeliumOrder<T, true> {
  using Vector = typename Mve<T>::Vector;
  using Wide = typename Mve<T>::Wide;
  static constexpr Index kLanes = 8 / sizeof(T);

  NNPOOL_INLINE explicit HeliumOrderPairs(Index count) : HeliumOrder<T, true>(2 * count) {}

  NNPOOL_INLINE static Vector odds(Vector v) { return Vector(Wide(v) >> (8 * sizeof(T))); }
  NNPOOL_INLINE void store(uint8_t* to, Vector v) const {
    Mve<T>::store(reinterpret_cast<T*>(to), Wide(v), this->in_use);
  }
};

template <typename T>
struct HeliumSumPairs : HeliumSums<T, true> {
  using Sums = HeliumSums<T, true>;
  using Sums::Sums;
  using Wide = typename Mve<T>::Wide;
  struct Vector {
    Wide even;
    Wide odd;
  };

  NNPOOL_INLINE static Vector zero() { return {Sums::zero(), Sums::zero()}; }
  NNPOOL_INLINE Vector load(const uint8_t* from) const {
    const auto cells = vld1q_z(reinterpret_cast<const T*>(from), this->in_use);
    return {Wide(vmovlbq(cells)), Wide(vmovltq(cells))};
  }
  NNPOOL_INLINE static Vector merge(Vector a, Vector b) {
    return {vaddq(a.even, b.even), vaddq(a.odd, b.odd)};
  }
  NNPOOL_INLINE Vector add(Vector v, const uint8_t* from) const { return merge(v, load(from)); }
  NNPOOL_INLINE static Vector odds(Vector v) { return {v.odd, v.odd}; }
  template <Rounding kRounding, int kCells>
  NNPOOL_INLINE void store_mean(uint8_t* to, Vector v, Divider by) const {
    Sums::template store_mean<kRounding, kCells>(to, v.even, by);
  }
};

template <typename T>
struct HeliumBits : HeliumOrder<BitsOf<T>, false> {
  using Bits = BitsOf<T>;
  using HeliumOrder<Bits, false>::HeliumOrder;
  using Vector = typename Mve<Bits>::Vector;

  NNPOOL_INLINE static Vector add(Vector v, int32_t amount) {
    return vaddq(v, static_cast<Bits>(amount));
  }
  NNPOOL_INLINE static Vector flip(Vector v) {
    constexpr int kSign = 8 * sizeof(T) - 1;
    return veorq(v, vandq(v >> kSign, Mve<Bits>::splat(static_cast<int32_t>((1U << kSign) - 1))));
  }
};

#if __ARM_FEATURE_MVE & 2
/// Helium has no division or root, and a reciprocal would change the last bit: those go by lane.
template <typename T>
struct HeliumReals : LanesOf<T, 4> {
  using LanesOf<T, 4>::LanesOf;
  using Vector = float32x4_t;

  /// Between f32 and the f16 in a lane's low half. It stays in q0, the one register that the
  /// assembler of binutils 2.40 encodes rightly for these instructions.
  template <bool kWidens>
  NNPOOL_INLINE static Vector convert(Vector v) {
    register Vector q0 asm("q0") = v;
    if constexpr (kWidens) {
      asm("vcvtb.f32.f16 q0, q0" : "+w"(q0));
    } else {
      asm("vcvtb.f16.f32 q0, q0" : "+w"(q0));
    }
    return q0;
  }

  NNPOOL_INLINE static Vector splat(float value) { return vdupq_n_f32(value); }
  NNPOOL_INLINE static Vector load(const uint8_t* from) {
    if (sizeof(T) == 4) return vld1q(reinterpret_cast<const float*>(from));
    return convert<true>(Vector(vldrhq_u32(reinterpret_cast<const uint16_t*>(from))));
  }
  NNPOOL_INLINE static void store(uint8_t* to, Vector v) {
    if (sizeof(T) == 4) return vst1q(reinterpret_cast<float*>(to), v);
    vstrhq_u32(reinterpret_cast<uint16_t*>(to), uint32x4_t(convert<false>(v)));
  }
  NNPOOL_INLINE static Vector divide(Vector v, float divisor) {
    return Vector{v[0] / divisor, v[1] / divisor, v[2] / divisor, v[3] / divisor};
  }
  NNPOOL_INLINE static Vector root(Vector v) {
    return Vector{__builtin_sqrtf(v[0]), __builtin_sqrtf(v[1]), __builtin_sqrtf(v[2]),
                  __builtin_sqrtf(v[3])};
  }
  /// Helium's "less than" holds for NaN, so both tests are "greater than".
  NNPOOL_INLINE static Vector clamp(Vector v, Range<float> range) {
    const Vector low = splat(range.low);
    const Vector high = splat(range.high);
    v = vpselq(low, v, vcmpgtq(low, v));
    return vpselq(high, v, vcmpgtq(v, high));
  }
  NNPOOL_INLINE static Vector square(Vector v) { return pinned(v * v); }
};
#else
template <typename T>
using HeliumReals = ScalarReals<T>;
#endif

// clang-format off
template <typename T> using Order = HeliumOrder<T, false>;
template <typename T> using NarrowOrder = HeliumOrder<T, true>;
template <typename T> using Sums = HeliumSums<T, false>;
template <typename T> using NarrowSums = HeliumSums<T, true>;
template <typename T> using OrderPairs = HeliumOrderPairs<T>;
template <typename T> using SumPairs = HeliumSumPairs<T>;
template <typename T> using Bits = HeliumBits<T>;
template <typename T> using Reals = HeliumReals<T>;
// clang-format on

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_LANES_HELIUM_H_
