// Lanes for the Arm DSP extension (Cortex-M4, M7, M33): four bytes or two halfwords in a register.
//
// Some instructions are assembly because ACLE has no rotated forms, and because the compiler does
// not know that SEL must stay next to the subtraction that sets its flags.
#ifndef NNPOOL_MCU_LANES_DSP_H_
#define NNPOOL_MCU_LANES_DSP_H_

#include <arm_acle.h>

#include "mcu/lanes/scalar.h"

namespace nnpool::mcu {

/// Lane by lane: `x` where `a >= b`, and `y` elsewhere.
template <typename T>
NNPOOL_INLINE uint32_t select(uint32_t a, uint32_t b, uint32_t x, uint32_t y) {
  uint32_t result;
#define NNPOOL_SELECT(subtract)                         \
  asm volatile(subtract " %0, %1, %2\n\tsel %0, %3, %4" \
               : "=&r"(result)                          \
               : "r"(a), "r"(b), "r"(x), "r"(y)         \
               : "cc")
  if constexpr (sizeof(T) == 2) {
    NNPOOL_SELECT("ssub16");
  } else if constexpr (kSigned<T>) {
    NNPOOL_SELECT("ssub8");
  } else {
    NNPOOL_SELECT("usub8");
  }
#undef NNPOOL_SELECT
  return result;
}

template <typename T>
struct DspOrder : LanesOf<T, 4 / sizeof(T)> {
  using LanesOf<T, 4 / sizeof(T)>::LanesOf;
  using Vector = uint32_t;

  NNPOOL_INLINE static Vector splat(int32_t value) {
    return sizeof(T) == 1 ? (value & 0xFF) * 0x01010101U : (value & 0xFFFF) * 0x00010001U;
  }
  NNPOOL_INLINE static Vector load(const uint8_t* from) { return read<uint32_t, 1>(from); }
  NNPOOL_INLINE static void store(uint8_t* to, Vector v) { write<uint32_t, 1>(to, v); }
  NNPOOL_INLINE static Vector max(Vector a, Vector b) { return select<T>(a, b, a, b); }
  NNPOOL_INLINE static Vector min(Vector a, Vector b) { return select<T>(a, b, b, a); }
  NNPOOL_INLINE static int32_t fold(Vector v) {
    v = max(v, v >> 16);
    return static_cast<T>(sizeof(T) == 1 ? max(v, v >> 8) : v);
  }
};

/// Bytes 0 and 2 of a word (or 1 and 3, rotated by 8), as two halfwords.
template <typename T, int kRotation>
NNPOOL_INLINE int32_t widen(uint32_t word) {
  int32_t result;
  if constexpr (kSigned<T>) {
    asm volatile("sxtb16 %0, %1, ror %2" : "=r"(result) : "r"(word), "i"(kRotation));
  } else {
    asm volatile("uxtb16 %0, %1, ror %2" : "=r"(result) : "r"(word), "i"(kRotation));
  }
  return result;
}

template <typename T, int kRotation>
NNPOOL_INLINE int32_t add_widened(int32_t sums, uint32_t word) {
  if constexpr (kSigned<T>) {
    asm volatile("sxtab16 %0, %0, %1, ror %2" : "+r"(sums) : "r"(word), "i"(kRotation));
  } else {
    asm volatile("uxtab16 %0, %0, %1, ror %2" : "+r"(sums) : "r"(word), "i"(kRotation));
  }
  return sums;
}

/// The means of two halfword sums, in bytes 1 and 3. SMLAW drops 16 of the 24 bits of k.
template <Rounding kRounding>
NNPOOL_INLINE uint32_t means_in_odd_bytes(int32_t sums, Divider by) {
  const int32_t half = kRounding == Rounding::truncate ? 0 : 128;
  uint32_t low;
  uint32_t high;
  asm("smlawb %0, %1, %2, %3" : "=r"(low) : "r"(by.multiplier), "r"(sums), "r"(half));
  asm("smlawt %0, %1, %2, %3" : "=r"(high) : "r"(by.multiplier), "r"(sums), "r"(half));
  asm("pkhbt %0, %0, %1, lsl #16" : "+r"(low) : "r"(high));
  if (kRounding != Rounding::truncate) return low;
  return __uadd8(low, static_cast<uint32_t>(sums) >> 7 & 0x01000100U);
}

template <typename T>
struct DspSums : LanesOf<T, 4> {
  using LanesOf<T, 4>::LanesOf;
  struct Vector {
    int32_t even;
    int32_t odd;
  };

  NNPOOL_INLINE static Vector zero() { return {0, 0}; }
  NNPOOL_INLINE static Vector load(const uint8_t* from) {
    const auto word = read<uint32_t, 1>(from);
    return {widen<T, 0>(word), widen<T, 8>(word)};
  }
  NNPOOL_INLINE static Vector add(Vector v, const uint8_t* from) {
    const auto word = read<uint32_t, 1>(from);
    return {add_widened<T, 0>(v.even, word), add_widened<T, 8>(v.odd, word)};
  }
  NNPOOL_INLINE static Vector merge(Vector a, Vector b) {
    return {__sadd16(a.even, b.even), __sadd16(a.odd, b.odd)};
  }
  NNPOOL_INLINE static void spill(int32_t* to, Vector v, Index /*cells*/) {
    to[0] = static_cast<int16_t>(v.even);
    to[1] = static_cast<int16_t>(v.odd);
    to[2] = v.even >> 16;
    to[3] = v.odd >> 16;
  }
  NNPOOL_INLINE static int32_t fold(Vector v, Index /*cells*/) {
    return __smlad(v.even, 0x00010001, __smuad(v.odd, 0x00010001));
  }

  template <int kCells>
  NNPOOL_INLINE static Divider divider(int32_t cells) {
    return ScalarSums<T>::template divider<0>(cells);
  }
  template <Rounding kRounding, int kCells>
  NNPOOL_INLINE static void store_mean(uint8_t* to, Vector v, Divider by) {
    const uint32_t even = means_in_odd_bytes<kRounding>(v.even, by);
    const uint32_t odd = means_in_odd_bytes<kRounding>(v.odd, by) & 0xFF00FF00U;
    write<int32_t, 1>(to, add_widened<uint8_t, 8>(static_cast<int32_t>(odd), even));
  }
};

/// Two halfwords, summed in a word each.
template <>
struct DspSums<int16_t> : LanesOf<int16_t, 2> {
  using LanesOf::LanesOf;
  struct Vector {
    int32_t low;
    int32_t high;
  };

  NNPOOL_INLINE static Vector zero() { return {0, 0}; }
  NNPOOL_INLINE static Vector load(const uint8_t* from) {
    const auto word = opaque(read<int32_t, 1>(from));
    return {static_cast<int16_t>(word), word >> 16};
  }
  NNPOOL_INLINE static Vector add(Vector v, const uint8_t* from) {
    asm volatile("sxtah %0, %0, %2\n\tadd %1, %1, %2, asr #16"
                 : "+&r"(v.low), "+r"(v.high)
                 : "r"(read<int32_t, 1>(from)));
    return v;
  }
  NNPOOL_INLINE static Vector merge(Vector a, Vector b) { return {a.low + b.low, a.high + b.high}; }
  NNPOOL_INLINE static void spill(int32_t* to, Vector v, Index /*cells*/) {
    to[0] = v.low;
    to[1] = v.high;
  }
  NNPOOL_INLINE static int32_t fold(Vector v, Index /*cells*/) { return v.low + v.high; }

  template <int kCells>
  NNPOOL_INLINE static Divider divider(int32_t cells) {
    return high_word_divider(cells);
  }
  template <Rounding kRounding, int kCells>
  NNPOOL_INLINE static int16_t mean(int32_t total, Divider by) {
    const auto scaled = static_cast<uint32_t>(total) << by.shift;
    int32_t result;
    if constexpr (kRounding == Rounding::truncate) {
      asm("smmul %0, %1, %2" : "=r"(result) : "r"(scaled), "r"(by.multiplier));
      result -= total >> 31;
    } else {
      asm("smmulr %0, %1, %2" : "=r"(result) : "r"(scaled), "r"(by.multiplier));
    }
    return static_cast<int16_t>(result);
  }
  template <Rounding kRounding, int kCells>
  NNPOOL_INLINE static void store_mean(uint8_t* to, Vector v, Divider by) {
    write(to, mean<kRounding, kCells>(v.low, by));
    write(to + 2, mean<kRounding, kCells>(v.high, by));
  }
};

/// Stores bytes 0 and 2 of a word, side by side.
NNPOOL_INLINE void store_even_bytes(uint8_t* to, uint32_t word) {
  to[0] = static_cast<uint8_t>(word);
  to[1] = static_cast<uint8_t>(opaque(word >> 16));
}

template <typename T>
struct DspOrderPairs : DspOrder<T> {
  using DspOrder<T>::DspOrder;
  static constexpr Index kLanes = sizeof(T) == 1 ? 2 : 0;

  NNPOOL_INLINE static uint32_t odds(uint32_t v) { return v >> 8; }
  NNPOOL_INLINE static void store(uint8_t* to, uint32_t v) { store_even_bytes(to, v); }
};

template <typename T>
struct DspSumPairs : DspSums<T> {
  using DspSums<T>::DspSums;
  using Vector = typename DspSums<T>::Vector;
  static constexpr Index kLanes = sizeof(T) == 1 ? 2 : 0;

  NNPOOL_INLINE static Vector odds(Vector v) { return {v.odd, 0}; }
  NNPOOL_INLINE static Vector merge(Vector a, Vector b) { return {__sadd16(a.even, b.even), 0}; }
  template <Rounding kRounding, int kCells>
  NNPOOL_INLINE static void store_mean(uint8_t* to, Vector v, Divider by) {
    store_even_bytes(to, means_in_odd_bytes<kRounding>(v.even, by) >> 8);
  }
};

// clang-format off
template <typename T> using Order = DspOrder<T>;
template <typename T> using NarrowOrder = ScalarOrder<T>;
template <typename T> using Sums = DspSums<T>;
template <typename T> using NarrowSums = ScalarSums<T>;
template <typename T> using OrderPairs = DspOrderPairs<T>;
template <typename T> using SumPairs = DspSumPairs<T>;
template <typename T> using Bits = ScalarBits<T>;
template <typename T> using Reals = ScalarReals<T>;
// clang-format on

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_LANES_DSP_H_
