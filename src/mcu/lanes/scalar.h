// One lane in one register: what every core has, and the model of the lane interface.
//
// A lane file defines these for each element type. Every class of lanes derives from `LanesOf`, has
// a `Vector`, and is made from the number of lanes in use.
//
//   Order, Sums               a whole vector of integers, as `ScalarOrder` and `ScalarSums`
//   NarrowOrder, NarrowSums   less than a vector: one lane, or a partly filled vector
//   OrderPairs, SumPairs      one channel at stride 2: `odds` moves each odd element onto the even
//                             one before it, and the even ones are stored. They can be `NoLanes`.
//   Bits, Reals               a whole vector of floats, as `ScalarBits` and `ScalarReals`
#ifndef NNPOOL_MCU_LANES_SCALAR_H_
#define NNPOOL_MCU_LANES_SCALAR_H_

#include "core/float16.h"
#include "core/numbers.h"
#include "mcu/division.h"
#include "mcu/lanes/target.h"

namespace nnpool::mcu {

template <typename T, Index kAlignment = alignof(T)>
NNPOOL_INLINE T read(const uint8_t* from) {
  T value;
  __builtin_memcpy(&value, __builtin_assume_aligned(from, kAlignment), sizeof value);
  return value;
}

template <typename T, Index kAlignment = alignof(T)>
NNPOOL_INLINE void write(uint8_t* to, T value) {
  __builtin_memcpy(__builtin_assume_aligned(to, kAlignment), &value, sizeof value);
}

/// `std::conditional_t`, which firmware may have no header for.
template <bool kFirst, typename First, typename Second>
struct Conditional {
  using Type = First;
};
template <typename First, typename Second>
struct Conditional<false, First, Second> {
  using Type = Second;
};

/// `OneByte` for an element of one byte, and `Wider` for the others.
template <typename T, typename OneByte, typename Wider>
using BySize = typename Conditional<sizeof(T) == 1, OneByte, Wider>::Type;

/// The signed integer that holds the bits of a float.
template <typename T>
using BitsOf = typename Conditional<sizeof(T) == 2, int16_t, int32_t>::Type;

/// Stands for lanes that a core does not have.
struct NoLanes {
  static constexpr Index kLanes = 0;
};

/// What all classes of lanes share. Only those that can be partly filled keep the number in use.
template <typename T, Index kCount>
struct LanesOf {
  using Element = T;
  static constexpr Index kLanes = kCount;
  static constexpr Index kAlignment = 1;
  /// Twice as many lanes, that add faster and finish slower: for large windows.
  using LongLanes = NoLanes;
  /// Whether loads should take an offset register.
  static constexpr bool kIndexed = kCount == 1 || !(kThumb1 || kHardwareLoops);
  NNPOOL_INLINE explicit LanesOf(Index /*in_use*/) {}
};

/// The lanes of a maximum and of a clamp.
template <typename T>
struct ScalarOrder : LanesOf<T, 1> {
  using LanesOf<T, 1>::LanesOf;
  using Vector = int32_t;

  NNPOOL_INLINE static Vector splat(int32_t value) { return value; }
  NNPOOL_INLINE static Vector load(const uint8_t* from) {
    // Without `opaque`, GCC narrows the comparisons and then extends each operand again.
    return opaque<int32_t>(read<T>(from));
  }
  NNPOOL_INLINE static void store(uint8_t* to, Vector v) { write(to, static_cast<T>(v)); }
  NNPOOL_INLINE static Vector max(Vector a, Vector b) {
#if NNPOOL_THUMB1
    // GCC copies both operands first, which doubles the cost.
    asm("cmp %0, %1\n\tbge 1f\n\tmov %0, %1\n1:" : "+l"(a) : "l"(b) : "cc");
    return a;
#else
    return larger(a, b);
#endif
  }
  NNPOOL_INLINE static Vector min(Vector a, Vector b) { return smaller(a, b); }
  /// The largest lane.
  NNPOOL_INLINE static int32_t fold(Vector v) { return v; }
};

/// The lanes of an integer sum of up to `kMostCells<T>` cells.
template <typename T>
struct ScalarSums : LanesOf<T, 1> {
  using LanesOf<T, 1>::LanesOf;
  using Vector = int32_t;

  NNPOOL_INLINE static Vector zero() { return 0; }
  NNPOOL_INLINE static Vector load(const uint8_t* from) { return read<T>(from); }
  NNPOOL_INLINE static Vector add(Vector v, const uint8_t* from) { return opaque(v + load(from)); }
  NNPOOL_INLINE static Vector merge(Vector a, Vector b) { return a + b; }
  /// Writes each lane's sum of `cells` cells.
  NNPOOL_INLINE static void spill(int32_t* to, Vector v, Index /*cells*/) { *to = v; }
  /// The sum of all lanes.
  NNPOOL_INLINE static int32_t fold(Vector v, Index /*cells*/) { return v; }

  /// `kCells` is `cells` where that is known when compiling, and 0 elsewhere.
  template <int kCells>
  NNPOOL_INLINE static Divider divider(int32_t cells) {
    return {cells, opaque(reciprocal(24, cells))};
  }

  template <Rounding kRounding, int kCells>
  NNPOOL_INLINE static void store_mean(uint8_t* to, Vector v, Divider by) {
    if constexpr (kCells == 2 || kCells == 4) {
      write(to, static_cast<T>(mean_by_shift<kRounding, kCells>(v)));
    } else if constexpr (sizeof(T) == 1) {
      *to = static_cast<uint8_t>(mean_of_bytes<kRounding>(v, by));
    } else {
      write(to, static_cast<T>(mean_of_halfwords<kRounding>(v, by)));
    }
  }
};

/// The lanes of a float sum, which are f32 whatever the element. `Vector` has C's operators.
template <typename T>
struct ScalarReals : LanesOf<T, 1> {
  using LanesOf<T, 1>::LanesOf;
  using Vector = float;

  NNPOOL_INLINE static Vector splat(float value) { return value; }
  NNPOOL_INLINE static Vector load(const uint8_t* from) {
    return static_cast<float>(read<T>(from));
  }
  NNPOOL_INLINE static void store(uint8_t* to, Vector v) { write(to, static_cast<T>(v)); }
  NNPOOL_INLINE static Vector divide(Vector v, float divisor) { return v / divisor; }
  NNPOOL_INLINE static Vector root(Vector v) { return __builtin_sqrtf(v); }
  NNPOOL_INLINE static Vector clamp(Vector v, Range<float> range) { return clamped(v, range); }
  /// A square that the compiler cannot fuse with the addition after it.
  NNPOOL_INLINE static Vector square(Vector v) {
    return bit_cast<float>(opaque(bit_cast<uint32_t>(v * v)));
  }
};

/// The lanes of a float maximum: the floats' bits, as integers that wrap at the floats' width.
template <typename T>
struct ScalarBits : ScalarOrder<BitsOf<T>> {
  using Bits = BitsOf<T>;
  using ScalarOrder<Bits>::ScalarOrder;

  NNPOOL_INLINE static int32_t add(int32_t v, int32_t amount) {
    return static_cast<Bits>(static_cast<uint32_t>(v) + static_cast<uint32_t>(amount));
  }
  /// Inverts all but the sign bit of negative lanes.
  NNPOOL_INLINE static int32_t flip(int32_t v) {
    return v ^ static_cast<int32_t>(static_cast<uint32_t>(v >> 31) >> (33 - 8 * sizeof(T)));
  }
};

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_LANES_SCALAR_H_
