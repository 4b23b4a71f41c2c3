// Rounded division of a sum of `n` bytes by `n`, as one 16-bit multiplication.
#ifndef NNPOOL_CPU_BYTE_DIVISORS_H_
#define NNPOOL_CPU_BYTE_DIVISORS_H_

#include <array>

#include "cpu/routines.h"

namespace nnpool::cpu {

/// `(sum * multiplier + 2^14) >> 15` rounds halves away from zero, as the multiplier is a little
/// above 2^15 / n. That holds while the excess cannot move a sum by half a unit.
struct ByteDivisor {
  int16_t multiplier;
  bool rounds_signed;
  bool rounds_unsigned;
};

inline constexpr auto kByteDivisors = [] {
  std::array<ByteDivisor, kMostTaps + 1> divisors = {};
  for (int n = 2; n <= kMostTaps; ++n) {
    const int multiplier = (1 << 15) / n + 1;
    const int excess = multiplier * n - (1 << 15);
    divisors[n] = {static_cast<int16_t>(multiplier), 128 * n * excess < (1 << 14),
                   255 * n * excess < (1 << 14)};
  }
  return divisors;
}();

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_BYTE_DIVISORS_H_
