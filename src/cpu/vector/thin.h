// The routine of cpu/thinning.h.
#ifndef NNPOOL_CPU_VECTOR_THIN_H_
#define NNPOOL_CPU_VECTOR_THIN_H_

#include "cpu/thinning.h"
#include "cpu/vector/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// Copies from `kBytes` to twice as many.
template <int kBytes>
HWY_INLINE void copy_ends(const uint8_t* from, uint8_t* to, Index bytes) {
  __builtin_memcpy(to, from, kBytes);
  __builtin_memcpy(to + bytes - kBytes, from + bytes - kBytes, kBytes);
}

inline void thin(const Thinning& thinning, const uint8_t* in, uint8_t* out, Loop rows,
                 Index pixels) {
  const hn::FixedTag<uint8_t, Thinning::kBlock> d;
  const auto shuffle = hn::LoadU(d, thinning.shuffle);
  const Index in_step = thinning.pixels * thinning.step;
  const Index out_step = thinning.pixels * thinning.bytes;
  const Index size = thinning.bytes;
  const Index bytes = pixels * size;
  for (; rows.count > 0; --rows.count, in += rows.in_step, out += rows.out_step) {
    const uint8_t* from = in;
    Index at = 0;
#pragma GCC unroll 4
    for (; at <= bytes - Thinning::kBlock; at += out_step, from += in_step) {
      store(hn::TableLookupBytes(load(d, from), shuffle), d, out + at);
    }
    for (; at < bytes; at += size, from += thinning.step) {
      if (size >= 4) {
        copy_ends<4>(from, out + at, size);
      } else if (size >= 2) {
        copy_ends<2>(from, out + at, size);
      } else {
        out[at] = *from;
      }
    }
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_THIN_H_
