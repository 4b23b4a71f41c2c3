// Transposes that turn rows into lanes, so that an axis too narrow for a vector is folded with
// whole vectors whatever its windows are.
#ifndef NNPOOL_CPU_VECTOR_TRANSPOSE_H_
#define NNPOOL_CPU_VECTOR_TRANSPOSE_H_

#include "cpu/vector/lines.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// Transposes a square in each 16-byte block of the vectors.
template <typename T, int kSide>
HWY_INLINE void transpose_blocks(Vector<T> (&vectors)[kSide]) {
  NNPOOL_UNROLL
  for (int round = 1; round < kSide; round *= 2) {
    Vector<T> mixed[kSide];
    NNPOOL_UNROLL
    for (int i = 0; i < kSide / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(Tag<T>(), vectors[i], vectors[i + kSide / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(Tag<T>(), vectors[i], vectors[i + kSide / 2]);
    }
    NNPOOL_UNROLL
    for (int i = 0; i < kSide; ++i) vectors[i] = mixed[i];
  }
}

/// Loads a vector's 16-byte blocks from `step` bytes apart.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D d, const uint8_t* from, Index step) {
  constexpr Index kBlocks = hn::MaxLanes(D()) * sizeof(hn::TFromD<D>) / 16;
  if constexpr (kBlocks == 1) {
    return load(d, from);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_blocks(half, from + kBlocks / 2 * step, step),
                       load_blocks(half, from, step));
  }
}

template <class D>
HWY_INLINE void store_blocks(hn::Vec<D> v, D d, uint8_t* to, Index step) {
  constexpr Index kBlocks = hn::MaxLanes(D()) * sizeof(hn::TFromD<D>) / 16;
  if constexpr (kBlocks == 1) {
    store(v, d, to);
  } else {
    const hn::Half<D> half;
    store_blocks(hn::LowerHalf(half, v), half, to, step);
    store_blocks(hn::UpperHalf(half, v), half, to + kBlocks / 2 * step, step);
  }
}

template <typename T, bool kToLanes>
void transpose(const uint8_t* in, uint8_t* out, Matrix matrix) {
  constexpr int kSide = 16 / sizeof(T);
  constexpr Index kBytes = sizeof(T);
  const Tag<T> d;
  const Index lane_pitch = matrix.rows * kBytes;
  for (Index row = 0; row < matrix.rows; row += kLanesOf<T>) {
    for_each_step<kSide>(0, matrix.columns, [&](Index column) NNPOOL_INLINE_LAMBDA {
      const Index in_rows = row * matrix.pitch + column * kBytes;
      const Index in_lanes = column * lane_pitch + row * kBytes;
      const uint8_t* const from = opaque(in + (kToLanes ? in_rows : in_lanes));
      uint8_t* const to = opaque(out + (kToLanes ? in_lanes : in_rows));
      Vector<T> vectors[kSide];
      NNPOOL_UNROLL
      for (int i = 0; i < kSide; ++i) {
        vectors[i] = kToLanes ? load_blocks(d, from + i * matrix.pitch, kSide * matrix.pitch)
                              : load(d, from + i * lane_pitch);
      }
      transpose_blocks<T>(vectors);
      NNPOOL_UNROLL
      for (int i = 0; i < kSide; ++i) {
        if (kToLanes) {
          store(vectors[i], d, to + i * lane_pitch);
        } else {
          store_blocks(vectors[i], d, to + i * matrix.pitch, kSide * matrix.pitch);
        }
      }
    });
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_TRANSPOSE_H_
