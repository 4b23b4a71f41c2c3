// Portable lanes, for ARMv6-M and any other core with no vector instructions.
//
// Bytes go four to a word, from aligned addresses. Halfwords stay scalar: two to a word would take
// more instructions than it saves.
#ifndef NNPOOL_MCU_LANES_WORDS_H_
#define NNPOOL_MCU_LANES_WORDS_H_

#include "mcu/lanes/scalar.h"

namespace nnpool::mcu {

/// Four bytes. One subtraction compares them all: a borrow from the byte below changes the answer
/// only where the two are equal, and there it does not matter.
template <typename T>
struct ByteOrder : LanesOf<T, 4> {
  using LanesOf<T, 4>::LanesOf;
  static constexpr Index kAlignment = 4;
  using Vector = uint32_t;

  NNPOOL_INLINE static Vector splat(int32_t value) { return (value & 0xFF) * 0x01010101U; }
  NNPOOL_INLINE static Vector load(const uint8_t* from) { return read<uint32_t>(from); }
  NNPOOL_INLINE static void store(uint8_t* to, Vector v) { write(to, v); }
  NNPOOL_INLINE static Vector max(Vector a, Vector b) {
    // Each `opaque` keeps a step in the two-operand form that Thumb-1 has.
    const uint32_t difference = opaque(opaque(a - b) ^ a);
    const uint32_t differing = opaque(a ^ b);
    // Where the top bits differ they decide; elsewhere the difference's top bit does.
    const uint32_t less = opaque(kSigned<T> ? difference & ~differing : difference | differing) ^ a;
    const uint32_t ones = opaque(less >> 7 & 0x01010101U);
    return opaque(a ^ opaque(differing & (opaque(ones << 8) - ones)));
  }
  NNPOOL_INLINE static Vector min(Vector a, Vector b) { return a ^ b ^ max(a, b); }
};

/// Four bytes, made unsigned. `odd` sums bytes 1 and 3 in its halves; `all` sums whole words, which
/// gives bytes 0 and 2 once `odd` is taken out.
template <typename T>
struct ByteSums : LanesOf<T, 4> {
  using LanesOf<T, 4>::LanesOf;
  static constexpr Index kAlignment = 4;
  static constexpr uint32_t kBias = -kLowest<T>;
  struct Vector {
    uint32_t all;
    uint32_t odd;
  };

  NNPOOL_INLINE static Vector zero() { return {0, 0}; }
  NNPOOL_INLINE static Vector load(const uint8_t* from) {
    uint32_t word = read<uint32_t>(from) ^ (kBias * 0x01010101U);
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) word = __builtin_bswap32(word);
    return {word, word >> 8 & 0x00FF00FFU};
  }
  NNPOOL_INLINE static Vector merge(Vector a, Vector b) {
    return {opaque(a.all + b.all), opaque(a.odd + b.odd)};
  }
  NNPOOL_INLINE static Vector add(Vector v, const uint8_t* from) { return merge(v, load(from)); }

  NNPOOL_INLINE static int32_t lane(Vector v, int index, Index cells) {
    const uint32_t pair = index % 2 == 1 ? v.odd : v.all - (v.odd << 8);
    return static_cast<int32_t>((index < 2 ? pair & 0xFFFFU : pair >> 16) -
                                kBias * static_cast<uint32_t>(cells));
  }
  NNPOOL_INLINE static void spill(int32_t* to, Vector v, Index cells) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) to[i] = lane(v, i, cells);
  }

  /// The bias comes off with the rounding's half, in one addition.
  template <int kCells>
  NNPOOL_INLINE static Divider divider(int32_t cells) {
    Divider by = ScalarSums<T>::template divider<0>(cells);
    by.addend = opaque((1U << 23) - kBias * cells * by.multiplier);
    return by;
  }
  template <Rounding kRounding, int kCells>
  NNPOOL_INLINE static void store_mean(uint8_t* to, Vector v, Divider by) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      const uint32_t mean = kRounding == Rounding::truncate
                                ? mean_of_bytes<kRounding>(lane(v, i, by.cells), by)
                                : mean_of_bytes<kRounding>(lane(v, i, 0), by);
      to[i] = static_cast<uint8_t>(mean);
    }
  }
};

// The names that every lane file defines. scalar.h says what each is for.
// clang-format off
template <typename T> using Order = BySize<T, ByteOrder<T>, ScalarOrder<T>>;
template <typename T> using NarrowOrder = ScalarOrder<T>;
template <typename T> using Sums = BySize<T, ByteSums<T>, ScalarSums<T>>;
template <typename T> using NarrowSums = ScalarSums<T>;
template <typename T> using OrderPairs = NoLanes;
template <typename T> using SumPairs = NoLanes;
template <typename T> using Bits = ScalarBits<T>;
template <typename T> using Reals = ScalarReals<T>;
// clang-format on

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_LANES_WORDS_H_
