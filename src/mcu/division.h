// Division of a window's total, in 32 bits. Each form equals core/rounding.h within its stated
// range, which tests/mcu/division_test.cc checks.
//
// With m = floor(2^k / n) + 1, `total * m / 2^k` lies just beyond `total / n`, on the side away
// from zero. So rounding it to the nearest rounds halves away from zero, with no test of the sign,
// and flooring it truncates, less one for a negative total. Both hold while
// `2 * |total| * (m * n - 2^k) < 2^k`.
#ifndef NNPOOL_MCU_DIVISION_H_
#define NNPOOL_MCU_DIVISION_H_

#include "mcu/layer.h"

namespace nnpool::mcu {

template <typename T>
inline constexpr bool kSigned = T(-1) < 0;

/// The lowest value of an integer of 8 or 16 bits.
template <typename T>
inline constexpr int32_t kLowest = kSigned<T> ? -(1 << (8 * sizeof(T) - 1)) : 0;

/// The most cells that lanes add and divide on their own. Eight-bit totals then fit `int16_t`, and
/// k = 24 is exact for them; k = 32 is exact for 16-bit cells.
template <typename T>
inline constexpr Index kMostCells = kSigned<T> ? 256 : 128;

/// A divisor of 1 to `kMostCells`, and its `m`.
struct Divider {
  int32_t cells;
  int32_t multiplier;
  /// Half of 2^24, for `mean_of_bytes` to round with.
  uint32_t addend = 1U << 23;
  /// How far a total is shifted left before a multiply that keeps the high word.
  int32_t shift = 0;
};

NNPOOL_INLINE constexpr int32_t reciprocal(int k, int32_t cells) {
  return static_cast<int32_t>((uint32_t{1} << k) / static_cast<uint32_t>(cells) + 1);
}

/// For a signed multiply that keeps the high word, so k = 32. The `m` of one or two cells does not
/// fit that: they have k = 30, and four times the total.
NNPOOL_INLINE constexpr Divider high_word_divider(int32_t cells) {
  if (cells < 3) return {cells, (1 << 30 >> (cells - 1)) + 1, 0, 2};
  const auto divisor = static_cast<uint32_t>(cells);
  return {cells, static_cast<int32_t>(-divisor / divisor + 2)};
}

/// Whether `k` is exact for every total of `cells` cells of type `T`. A tie in the condition above
/// is harmless: it needs the lowest total, which divides evenly.
template <typename T>
constexpr bool is_exact(int k, int32_t cells) {
  const int64_t largest = int64_t{cells} * (kSigned<T> ? -kLowest<T> : T(-1));
  const int64_t unit = int64_t{1} << k;
  return 2 * largest * (cells - unit % cells) <= unit;
}

/// The mean of two or four cells.
template <Rounding kRounding, int kCells>
NNPOOL_INLINE int32_t mean_by_shift(int32_t total) {
  constexpr int kShift = kCells / 2;
  if (kRounding == Rounding::truncate) return total / kCells;
  return (total + (total >> 31) + kCells / 2) >> kShift;
}

/// The low byte of the mean of 8-bit cells, with k = 24.
template <Rounding kRounding>
NNPOOL_INLINE uint32_t mean_of_bytes(int32_t total, Divider by) {
  const uint32_t product = static_cast<uint32_t>(total) * static_cast<uint32_t>(by.multiplier);
  if (kRounding == Rounding::truncate) {
    return (product >> 24) + (static_cast<uint32_t>(total) >> 31);
  }
  return (product + by.addend) >> 24;
}

/// The mean of 16-bit cells, with k = 24 and no long multiply, which ARMv6-M lacks: a low estimate
/// of the quotient leaves a remainder that is small enough to divide exactly. For up to 256 cells
/// it is below 2^16, and `m * n - 2^24` is at most 2^8.
template <Rounding kRounding>
NNPOOL_INLINE int32_t mean_of_halfwords(int32_t total, Divider by) {
  const int32_t sign = total >> 31;
  const auto cells = static_cast<uint32_t>(by.cells);
  const auto multiplier = static_cast<uint32_t>(by.multiplier);
  const uint32_t magnitude = static_cast<uint32_t>((total ^ sign) - sign) +
                             (kRounding == Rounding::truncate ? 0 : cells / 2);
  const uint32_t estimate = magnitude * (multiplier >> 8) >> 16;
  const uint32_t quotient = estimate + ((magnitude - estimate * cells) * multiplier >> 24);
  return (static_cast<int32_t>(quotient) ^ sign) - sign;
}

/// `total / divisor` under any rule, for `0 < divisor < 2^31` and `|total| < 2^62`. Quotients stop
/// at 2^20, beyond every stored value. It spares a firmware the 64-bit division of libgcc.
inline int32_t divide_saturating(int64_t total, uint32_t divisor, Rounding rounding) {
  const auto magnitude = static_cast<uint64_t>(total < 0 ? -total : total);
  auto quotient = static_cast<uint32_t>(magnitude);
  auto rest = static_cast<uint32_t>(magnitude >> 32);
  if (rest == 0) {
    rest = quotient % divisor;
    quotient /= divisor;
  } else if (rest >= divisor) {
    quotient = UINT32_MAX;
  } else {
    for (int bit = 0; bit < 32; ++bit) {
      rest = rest << 1 | quotient >> 31;
      quotient = quotient << 1 | (rest >= divisor ? 1 : 0);
      if (rest >= divisor) rest -= divisor;
    }
  }
  if (quotient >> 20 != 0) return total < 0 ? -(1 << 20) : 1 << 20;
  const uint32_t tie_goes_up = rounding == Rounding::half_away ? 1 : quotient & 1;
  if (rounding != Rounding::truncate && 2 * rest + tie_goes_up > divisor) ++quotient;
  return total < 0 ? -static_cast<int32_t>(quotient) : static_cast<int32_t>(quotient);
}

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_DIVISION_H_
