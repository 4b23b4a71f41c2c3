// Highway, and the few operations that it lacks, gets wrong in 1.0.3 or does slowly. Every
// instruction-set `#if` of the vector code is here.
//
// The files of this folder are compiled once for each instruction set, which CMake names as
// Highway's baseline. Only the code between HWY_BEFORE_NAMESPACE and HWY_AFTER_NAMESPACE uses it.
#ifndef NNPOOL_CPU_VECTOR_LANES_H_
#define NNPOOL_CPU_VECTOR_LANES_H_

#include <hwy/highway.h>

#include <limits>
#include <type_traits>

#include "core/float16.h"
#include "cpu/lookahead.h"
#include "nnpool/pooling.h"

/// Goes after a lambda's parameters.
#define NNPOOL_INLINE_LAMBDA HWY_ATTR __attribute__((always_inline))
/// Unrolls a loop of constant length, so that an array of vectors can live in registers.
#define NNPOOL_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;
template <typename T>
using Mask = hn::Mask<Tag<T>>;
template <typename T>
inline constexpr Index kLanesOf = hn::MaxLanes(Tag<T>());

inline constexpr bool kFusesMultiplyAdd = HWY_TARGET != HWY_SSE4;
inline constexpr bool kConvertsF16 = HWY_TARGET != HWY_SSE4;

template <typename T, typename From>
HWY_INLINE Vector<T> splat(From value) {
  return hn::Set(Tag<T>(), static_cast<T>(value));
}

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const uint8_t* from) {
  return hn::LoadU(d, reinterpret_cast<const hn::TFromD<D>*>(from));
}

template <class D>
HWY_INLINE void store(hn::Vec<D> v, D d, uint8_t* to) {
  hn::StoreU(v, d, reinterpret_cast<hn::TFromD<D>*>(to));
}

// `max_or_nan(a, b)` and `min_or_nan(a, b)` are NaN if `b` is. If only `a` is, Arm gives NaN, and
// x86 gives `b` and raises the invalid-operation flag.
#if HWY_ARCH_X86
inline constexpr bool kMaxPropagatesNan = false;

template <class V>
HWY_INLINE V max_or_nan(V a, V b) {
  return hn::Max(a, b);
}
template <class V>
HWY_INLINE V min_or_nan(V a, V b) {
  return hn::Min(a, b);
}
#else
inline constexpr bool kMaxPropagatesNan = true;

template <class V>
HWY_INLINE V max_or_nan(V a, V b) {
  if constexpr (std::is_same_v<V, Vector<float>>) return V(vmaxq_f32(a.raw, b.raw));
  if constexpr (std::is_same_v<V, Vector<double>>) return V(vmaxq_f64(a.raw, b.raw));
  return hn::Max(a, b);
}
template <class V>
HWY_INLINE V min_or_nan(V a, V b) {
  if constexpr (std::is_same_v<V, Vector<float>>) return V(vminq_f32(a.raw, b.raw));
  if constexpr (std::is_same_v<V, Vector<double>>) return V(vminq_f64(a.raw, b.raw));
  return hn::Min(a, b);
}
#endif

template <class V>
HWY_INLINE V clamp_or_nan(V v, V low, V high) {
  return min_or_nan(high, max_or_nan(low, v));
}

/// `magnitude`, negated where `sign` is negative. It must be zero where `sign` is.
template <typename T>
HWY_INLINE Vector<T> with_sign_of(Vector<T> magnitude, Vector<T> sign) {
#if HWY_TARGET == HWY_AVX2
  if constexpr (sizeof(T) == 2) return {_mm256_sign_epi16(magnitude.raw, sign.raw)};
  if constexpr (sizeof(T) == 4) return {_mm256_sign_epi32(magnitude.raw, sign.raw)};
#elif HWY_TARGET == HWY_SSE4
  if constexpr (sizeof(T) == 2) return {_mm_sign_epi16(magnitude.raw, sign.raw)};
  if constexpr (sizeof(T) == 4) return {_mm_sign_epi32(magnitude.raw, sign.raw)};
#endif
  return hn::IfThenElse(hn::Lt(sign, hn::Zero(Tag<T>())), hn::Neg(magnitude), magnitude);
}

/// A sign and a magnitude, as two's complement.
template <typename T>
HWY_INLINE Vector<T> twos_complement(Vector<T> bits) {
  // AVX-512 cannot copy a sign, but does the last two of these steps in one instruction.
  if constexpr (HWY_TARGET == HWY_AVX3) {
    return hn::Xor(hn::Abs(bits), hn::And(bits, splat<T>(std::numeric_limits<T>::min())));
  }
  return with_sign_of<T>(hn::And(bits, splat<T>(std::numeric_limits<T>::max())), bits);
}

/// Rounds toward zero. The values must fit, which spares x86 Highway's saturation.
HWY_INLINE Vector<int32_t> truncated(Vector<float> v) {
#if HWY_TARGET == HWY_AVX3
  return {_mm512_cvttps_epi32(v.raw)};
#elif HWY_TARGET == HWY_AVX2
  return {_mm256_cvttps_epi32(v.raw)};
#elif HWY_TARGET == HWY_SSE4
  return {_mm_cvttps_epi32(v.raw)};
#else
  return hn::ConvertTo(Tag<int32_t>(), v);
#endif
}

// The even or odd lanes of `low` and then of `high`, in an order that `reorder` both makes and
// undoes. AVX2 shuffles cheaply only within halves, so it crosses them once, at the end.
#if HWY_TARGET == HWY_AVX2
/// The lower or upper half of each `Pair`, zero-extended.
template <bool kUpper, typename Pair, class V>
HWY_INLINE Vector<Pair> half_of(V v) {
  constexpr int kBits = 4 * sizeof(Pair);
  const Vector<Pair> pairs = hn::BitCast(Tag<Pair>(), v);
  return kUpper ? hn::ShiftRight<kBits>(pairs) : hn::And(pairs, splat<Pair>((1 << kBits) - 1));
}

template <bool kOdd, class V>
HWY_INLINE V alternate_lanes(V low, V high) {
  using T = hn::TFromV<V>;
  const Tag<T> d;
  if constexpr (sizeof(T) == 8) {
    return kOdd ? hn::InterleaveUpper(d, low, high) : hn::InterleaveLower(d, low, high);
  } else if constexpr (sizeof(T) == 4) {
    const Vector<float> a = hn::BitCast(Tag<float>(), low);
    const Vector<float> b = hn::BitCast(Tag<float>(), high);
    return hn::BitCast(d, Vector<float>{_mm256_shuffle_ps(a.raw, b.raw, kOdd ? 0xDD : 0x88)});
  } else if constexpr (sizeof(T) == 2) {
    return {
        _mm256_packus_epi32(half_of<kOdd, uint32_t>(low).raw, half_of<kOdd, uint32_t>(high).raw)};
  } else {
    return {
        _mm256_packus_epi16(half_of<kOdd, uint16_t>(low).raw, half_of<kOdd, uint16_t>(high).raw)};
  }
}

template <class V>
HWY_INLINE V reorder(V v) {
  const Vector<double> quarters = {_mm256_permute4x64_pd(hn::BitCast(Tag<double>(), v).raw, 0xD8)};
  return hn::BitCast(hn::DFromV<V>(), quarters);
}

/// Takes the place of `alternate_lanes` in the last step of a tree of them that folds a vector's
/// lanes to one, so that no step needs `reorder`.
template <bool kOdd, class V>
HWY_INLINE V alternate_last(V low, V high) {
  const hn::DFromV<V> d;
  return kOdd ? hn::ConcatUpperUpper(d, high, low) : hn::ConcatLowerLower(d, high, low);
}
#else
template <bool kOdd, class V>
HWY_INLINE V alternate_lanes(V low, V high) {
  const hn::DFromV<V> d;
  return kOdd ? hn::ConcatOdd(d, high, low) : hn::ConcatEven(d, high, low);
}

template <class V>
HWY_INLINE V reorder(V v) {
  return v;
}

template <bool kOdd, class V>
HWY_INLINE V alternate_last(V low, V high) {
  return alternate_lanes<kOdd>(low, high);
}
#endif

/// The blocks of 16 bytes that start `kBlocks` blocks into `low` and go on into `high`.
template <int kBlocks, class V>
HWY_INLINE V blocks_from(V low, V high) {
  if constexpr (kBlocks == 0) return low;
  if constexpr (kBlocks * 16 == sizeof(V)) return high;
  const hn::DFromV<V> d;
#if HWY_TARGET == HWY_AVX3
  const Tag<uint64_t> words;
  const Vector<uint64_t> joined = {
      _mm512_alignr_epi64(hn::BitCast(words, high).raw, hn::BitCast(words, low).raw, 2 * kBlocks)};
  return hn::BitCast(d, joined);
#else
  return hn::ConcatLowerUpper(d, high, low);
#endif
}

/// The lanes that start `kLanes` into `low` and go on into `high`.
template <int kLanes, class V>
HWY_INLINE V lanes_from(V low, V high) {
  constexpr int kBytes = kLanes * sizeof(hn::TFromV<V>);
  return hn::CombineShiftRightBytes<kBytes % 16>(hn::DFromV<V>(),
                                                 blocks_from<kBytes / 16 + 1>(low, high),
                                                 blocks_from<kBytes / 16>(low, high));
}

// Only AVX-512 picks lanes from two vectors, and loads and stores under a mask, as cheaply as it
// does anything else.
inline constexpr bool kPicksLanes = HWY_TARGET == HWY_AVX3;

/// The lanes at `indices` in `low` and `high`, taken as lanes of the indices' size.
template <class V, class Indices>
#if HWY_TARGET == HWY_AVX3
HWY_INLINE V pick_lanes(V low, V high, Indices indices) {
  constexpr size_t kBytes = sizeof(hn::TFromV<Indices>);
  const auto a = hn::BitCast(hn::DFromV<Indices>(), low).raw;
  const auto b = hn::BitCast(hn::DFromV<Indices>(), high).raw;
  const Indices picked = {kBytes == 2   ? _mm512_permutex2var_epi16(a, indices.raw, b)
                          : kBytes == 4 ? _mm512_permutex2var_epi32(a, indices.raw, b)
                                        : _mm512_permutex2var_epi64(a, indices.raw, b)};
  return hn::BitCast(hn::DFromV<V>(), picked);
}
#else
V pick_lanes(V low, V high, Indices indices) = delete;
#endif

/// The lower or upper half of `even[0], odd[0], even[1], odd[1]...`, in words.
template <bool kUpper>
HWY_INLINE Vector<int16_t> zip_words(Vector<int16_t> even, Vector<int16_t> odd) {
  const Tag<int16_t> d;
#if HWY_TARGET == HWY_AVX3
  constexpr int kFirst = kUpper ? 4 : 0;
  const auto blocks =
      _mm512_add_epi64(_mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), _mm512_set1_epi64(kFirst));
  return {_mm512_permutex2var_epi64(hn::InterleaveLower(d, even, odd).raw, blocks,
                                    hn::InterleaveUpper(d, even, odd).raw)};
#elif HWY_TARGET == HWY_AVX2
  return alternate_last<kUpper>(hn::InterleaveLower(d, even, odd),
                                hn::InterleaveUpper(d, even, odd));
#else
  return kUpper ? hn::InterleaveUpper(d, even, odd) : hn::InterleaveLower(d, even, odd);
#endif
}

/// Calls `act` with each index below `kCount`, as a constant. It also serves as the whole body of a
/// loop, where GCC would apply `NNPOOL_UNROLL` to that loop instead.
template <int kCount, class Act>
HWY_INLINE void for_each_index(const Act& act) {
  if constexpr (kCount > 1) for_each_index<kCount - 1>(act);
  act(std::integral_constant<int, kCount - 1>());
}

/// Calls `act` with `value`, which is from `kLeast` to `kMost`, as a constant.
template <int kLeast, int kMost, class Act>
HWY_INLINE void with_constant(Index value, const Act& act) {
  if constexpr (kLeast < kMost) {
    if (value != kLeast) return with_constant<kLeast + 1, kMost>(value, act);
  }
  act(std::integral_constant<int, kLeast>());
}

/// Asks for `kBytes` from `ahead` bytes past `from`, which need not be in a tensor.
template <Index kBytes>
HWY_INLINE void prefetch(const uint8_t* from, Index ahead) {
  for_each_index<(kBytes + kLineBytes - 1) / kLineBytes>([&](int i) NNPOOL_INLINE_LAMBDA {
    prefetch_line(reinterpret_cast<uintptr_t>(from) + ahead + i * kLineBytes);
  });
}

/// Takes a step of a lookahead, if there is one. Its many copies are not worth their size on SSE4,
/// which a newer processor uses only for narrow layers.
HWY_INLINE void look_ahead(Lookahead* lookahead) {
  if (HWY_TARGET != HWY_SSE4 && HWY_UNLIKELY(lookahead != nullptr)) lookahead->step();
}

/// Hides where a pointer came from. The compiler then addresses a grid of cells as row pointers
/// plus column offsets, instead of keeping an offset for each cell on the stack.
template <typename T>
HWY_INLINE T* opaque(T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

// Conversions between f32 and the bits of f16. Without F16C, Highway 1.0.3 mishandles infinities
// and truncates.
#if HWY_TARGET == HWY_SSE4
template <class D, class Bits>
HWY_INLINE hn::Vec<D> widen_f16(D d, Bits bits) {
  const hn::RebindToSigned<D> di;
  const auto wide = hn::PromoteTo(di, bits);
  const auto magnitude = hn::And(wide, hn::Set(di, 0x7FFF));
  const auto rebias = hn::IfThenElse(hn::Gt(magnitude, hn::Set(di, 0x7BFF)), hn::Set(di, 224 << 23),
                                     hn::Set(di, 112 << 23));
  const auto normal = hn::Add(hn::ShiftLeft<13>(magnitude), rebias);
  const auto tiny = hn::BitCast(di, hn::Mul(hn::ConvertTo(d, magnitude), hn::Set(d, 0x1p-24F)));
  return hn::BitCast(d, hn::Or(hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 0x400)), tiny, normal),
                               hn::ShiftLeft<16>(hn::Xor(wide, magnitude))));
}

template <class D>
HWY_INLINE auto narrow_f16(D d, hn::Vec<D> v) {
  const hn::RebindToSigned<D> di;
  const auto magnitude = hn::BitCast(di, hn::Abs(v));
  const auto odd = hn::And(hn::ShiftRight<13>(magnitude), hn::Set(di, 1));
  const auto rounded = hn::Add(hn::Add(magnitude, hn::Set(di, 0xFFF - (112 << 23))), odd);
  // Adding one half leaves a subnormal's bits, rounded, at the bottom of the mantissa.
  const auto half = hn::Set(d, 0.5F);
  const auto tiny = hn::Sub(hn::BitCast(di, hn::Add(hn::Abs(v), half)), hn::BitCast(di, half));
  auto bits = hn::Min(hn::ShiftRight<13>(rounded), hn::Set(di, 0x7C00));
  bits = hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 113 << 23)), tiny, bits);
  bits = hn::IfThenElse(hn::Gt(magnitude, hn::Set(di, 0x7F800000)), hn::Set(di, 0x7E00), bits);
  const auto sign = hn::And(hn::ShiftRight<16>(hn::BitCast(di, v)), hn::Set(di, 0x8000));
  return hn::DemoteTo(hn::Rebind<uint16_t, D>(), hn::Or(bits, sign));
}
#elif HWY_ARCH_X86
template <class D, class Bits>
HWY_INLINE hn::Vec<D> widen_f16(D d, Bits bits) {
  return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), bits));
}

template <class D>
HWY_INLINE auto narrow_f16(D /*d*/, hn::Vec<D> v) {
  return hn::BitCast(hn::Rebind<uint16_t, D>(), hn::DemoteTo(hn::Rebind<hwy::float16_t, D>(), v));
}
#else
template <class D, class Bits>
HWY_INLINE hn::Vec<D> widen_f16(D d, Bits bits) {
  const Vector<float> wide(vcvt_f32_f16(vreinterpret_f16_u16(bits.raw)));
  if constexpr (hn::MaxLanes(D()) == 4) {
    return wide;
  } else {
    return hn::LowerHalf(d, wide);
  }
}

template <class D>
HWY_INLINE auto narrow_f16(D /*d*/, hn::Vec<D> v) {
  using Bits = hn::Vec<hn::Rebind<uint16_t, D>>;
  if constexpr (hn::MaxLanes(D()) == 4) {
    return Bits(vreinterpret_u16_f16(vcvt_f16_f32(v.raw)));
  } else {
    return Bits(vreinterpret_u16_f16(vcvt_f16_f32(vcombine_f32(v.raw, v.raw))));
  }
}
#endif

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_LANES_H_
