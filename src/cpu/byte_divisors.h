// Division of a sum of `n` bytes by `n`, as 16-bit multiplications.
#ifndef NNPOOL_CPU_BYTE_DIVISORS_H_
#define NNPOOL_CPU_BYTE_DIVISORS_H_

#include <array>

#include "cpu/routines.h"

namespace nnpool::cpu {

struct ByteDivisor {
  /// `x / n` is `((x + bias) * multiplier >> 16) >> shift` for every `x` below 2^15.
  uint16_t multiplier;
  uint8_t bias;
  uint8_t shift;
  /// `(sum * rounding_multiplier + 2^14) >> 15` rounds halves away from zero, as the multiplier is
  /// a little above 2^15 / n. That holds while the excess cannot move a sum by half a unit.
  uint16_t rounding_multiplier;
  bool rounds_signed;
  bool rounds_unsigned;
};

inline constexpr auto kByteDivisors = [] {
  std::array<ByteDivisor, kMostTaps + 1> divisors = {};
  divisors[1] = {UINT16_MAX, 1, 0, 0, false, false};
  for (int n = 2; n <= kMostTaps; ++n) {
    int shift = 0;
    while ((2 << shift) < n) ++shift;
    const int rounding = (1 << 15) / n + 1;
    const int excess = rounding * n - (1 << 15);
    divisors[n] = {static_cast<uint16_t>(((1 << (16 + shift)) + n - 1) / n),
                   0,
                   static_cast<uint8_t>(shift),
                   static_cast<uint16_t>(rounding),
                   128 * n * excess < (1 << 14),
                   255 * n * excess < (1 << 14)};
  }
  return divisors;
}();

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_BYTE_DIVISORS_H_
