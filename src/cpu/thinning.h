// Keeps every `stride`-th pixel of rows that were pooled at stride 1.
#ifndef NNPOOL_CPU_THINNING_H_
#define NNPOOL_CPU_THINNING_H_

#include "cpu/loop.h"

namespace nnpool::cpu {

/// Takes pixels of `bytes`, `step` apart, with one shuffle for all of them in `kBlock` bytes.
struct Thinning {
  static constexpr Index kBlock = 16;
  static constexpr Index kMostBytes = 8;

  Thinning() = default;
  Thinning(Index pixel_bytes, Index stride)
      : bytes(pixel_bytes), step(stride * bytes), pixels((kBlock - bytes) / step + 1) {
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      for (Index i = 0; i < bytes; ++i) {
        shuffle[pixel * bytes + i] = static_cast<uint8_t>(pixel * step + i);
      }
    }
  }

  Index bytes = 0;
  Index step = 0;
  Index pixels = 0;
  uint8_t shuffle[kBlock] = {};
};

/// Writes exactly `pixels` of each row. It reads up to `Thinning::kBlock` bytes past a row.
using Thin = void (*)(const Thinning& thinning, const uint8_t* in, uint8_t* out, Loop rows,
                      Index pixels);

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_THINNING_H_
