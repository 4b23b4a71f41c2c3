// Scalar conversions for the two 16-bit float formats, which C++17 does not have.
#ifndef NNPOOL_CORE_FLOAT16_H_
#define NNPOOL_CORE_FLOAT16_H_

#include <stdint.h>

namespace nnpool {

template <typename To, typename From>
inline To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

/// `bits >> shift`, rounded to nearest even.
constexpr uint32_t shift_to_even(uint32_t bits, uint32_t shift) {
  return (bits + (1U << (shift - 1)) - 1 + ((bits >> shift) & 1U)) >> shift;
}

/// IEEE binary16.
struct Float16 {
  static constexpr uint16_t kInfinityBits = 0x7C00;
  uint16_t bits;

  Float16() = default;
  /// Rounds to nearest even.
  explicit Float16(float value) {
    const auto wide = bit_cast<uint32_t>(value);
    const uint32_t magnitude = wide & 0x7FFFFFFFU;
    const uint32_t exponent = magnitude >> 23;
    uint32_t narrow = 0;
    if (exponent >= 143) {
      narrow = magnitude > 0x7F800000U ? 0x7E00U : kInfinityBits;
    } else if (exponent >= 113) {
      narrow = shift_to_even(magnitude - (112U << 23), 13);
    } else if (exponent >= 102) {
      narrow = shift_to_even((magnitude & 0x7FFFFFU) | 0x800000U, 126 - exponent);
    }
    bits = static_cast<uint16_t>(((wide >> 16) & 0x8000U) | narrow);
  }

  explicit operator float() const {
    const uint32_t magnitude = bits & 0x7FFFU;
    uint32_t wide = (magnitude << 13) + (112U << 23);
    if (magnitude >= kInfinityBits) wide |= 0x7F800000U;
    if (magnitude < 0x400U) wide = bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    return bit_cast<float>(((bits & 0x8000U) << 16) | wide);
  }
};

/// The upper half of an f32.
struct BFloat16 {
  static constexpr uint16_t kInfinityBits = 0x7F80;
  uint16_t bits;

  BFloat16() = default;
  /// Rounds to nearest even.
  explicit BFloat16(float value) {
    const auto wide = bit_cast<uint32_t>(value);
    const bool nan = (wide & 0x7FFFFFFFU) > 0x7F800000U;
    bits = static_cast<uint16_t>(nan ? 0x7FC0U : shift_to_even(wide, 16));
  }

  explicit operator float() const { return bit_cast<float>(uint32_t{bits} << 16); }
};

}  // namespace nnpool

#endif  // NNPOOL_CORE_FLOAT16_H_
