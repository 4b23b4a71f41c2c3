// The rounding rules against the C library's, and the 16-bit floats at every value and boundary.
#include <gtest/gtest.h>

#include <cmath>

#include "core/check.h"
#include "core/float16.h"
#include "core/ordered_folds.h"
#include "core/rounding.h"

namespace nnpool {
namespace {

TEST(Rounding, QuotientsRoundAsTheCLibraryDoes) {
  for (int64_t divisor = 1; divisor <= 64; ++divisor) {
    for (int64_t total = -2000; total <= 2000; ++total) {
      const double quotient = static_cast<double>(total) / static_cast<double>(divisor);
      ASSERT_EQ(divide_half_away(total, divisor), std::llround(quotient));
      ASSERT_EQ(divide_half_even(total, divisor), std::llrint(quotient));
      ASSERT_EQ(divide_truncate(total, divisor), static_cast<int64_t>(quotient));
    }
  }
}

TEST(Rounding, TiesAreExactAtTheLargestDivisor) {
  const int64_t divisor = kMaxIntegerCells;
  for (const int64_t sign : {1, -1}) {
    const int64_t tie = 32766 * divisor + divisor / 2;
    EXPECT_EQ(divide_half_away(sign * (tie - 1), divisor), sign * 32766);
    EXPECT_EQ(divide_half_away(sign * tie, divisor), sign * 32767);
    EXPECT_EQ(divide_half_even(sign * tie, divisor), sign * 32766);
    EXPECT_EQ(divide_half_even(sign * (tie + 1), divisor), sign * 32767);
  }
}

TEST(Rounding, RootsKnowWhichSideOfEachHalfTheyAreOn) {
  for (const int64_t divisor : {int64_t{4}, int64_t{36}, int64_t{1000}, kMaxSquaredCells}) {
    for (int64_t halves = 2; halves < 131071; halves += 1 + halves / 64) {
      const int64_t squares = halves * halves * (divisor / 4);
      ASSERT_EQ(root_in_quarters(squares - 1, divisor), 2 * halves - 1);
      ASSERT_EQ(root_in_quarters(squares, divisor), 2 * halves);
      ASSERT_EQ(root_in_quarters(squares + 1, divisor), 2 * halves + 1);
    }
  }
  EXPECT_EQ(root_in_quarters(0, 9), 0);
}

TEST(Rounding, FloatsRoundAwayAtHalvesAndSaturate) {
  for (int halves = -70000; halves <= 70000; ++halves) {
    const float value = static_cast<float>(halves) / 2;
    for (const float near : {std::nextafter(value, -1e9F), value, std::nextafter(value, 1e9F)}) {
      ASSERT_EQ(round_half_away(near), std::lround(near)) << near;
    }
  }
  EXPECT_EQ(round_half_away(1e30F), 1 << 30);
  EXPECT_EQ(round_half_away(-INFINITY), -(1 << 30));
}

TEST(FixedPoint, ReciprocalsEqualThoseRoundedThroughF32) {
  for (int fraction = 1; fraction <= 14; ++fraction) {
    for (int divisor = 1; divisor <= 70000; ++divisor) {
      const double scaled = std::ldexp(1 / static_cast<float>(divisor), fraction);
      ASSERT_EQ(fixed_reciprocal({16, fraction}, divisor), std::floor(scaled + 0.5));
    }
  }
}

template <typename Half>
class HalfFloat : public ::testing::Test {
 protected:
  static constexpr int kFractionBits = std::is_same_v<Half, Float16> ? 10 : 7;
  static constexpr int kBias = std::is_same_v<Half, Float16> ? 15 : 127;
  static constexpr unsigned kSign = 0x8000;

  /// IEEE 754's formula. It takes infinity's bits as the next step after the largest value.
  static double magnitude(unsigned bits) {
    const int exponent = static_cast<int>(bits >> kFractionBits);
    const double fraction = std::ldexp(bits % (1U << kFractionBits), -kFractionBits);
    return exponent == 0 ? std::ldexp(fraction, 1 - kBias)
                         : std::ldexp(1 + fraction, exponent - kBias);
  }

  static float widen(unsigned bits) {
    return static_cast<float>(bit_cast<Half>(static_cast<uint16_t>(bits)));
  }

  static bool narrows_to(float value, unsigned bits) {
    return Half(value).bits == bits && Half(-value).bits == (bits | kSign);
  }
};

using HalfTypes = ::testing::Types<Float16, BFloat16>;
TYPED_TEST_SUITE(HalfFloat, HalfTypes, );

TYPED_TEST(HalfFloat, WidensEveryValueExactly) {
  for (unsigned bits = 0; bits < this->kSign; ++bits) {
    const float positive = this->widen(bits);
    const float negative = this->widen(bits | this->kSign);
    if (bits > TypeParam::kInfinityBits) {
      ASSERT_TRUE(std::isnan(positive) && std::isnan(negative)) << bits;
      continue;
    }
    ASSERT_EQ(positive, bits == TypeParam::kInfinityBits ? kInfinity : this->magnitude(bits));
    ASSERT_EQ(bit_cast<uint32_t>(negative), bit_cast<uint32_t>(-positive)) << bits;
  }
}

TYPED_TEST(HalfFloat, NarrowsToTheNearestAndTiesToEven) {
  for (unsigned bits = 0; bits < TypeParam::kInfinityBits; ++bits) {
    const auto value = static_cast<float>(this->magnitude(bits));
    const auto tie = static_cast<float>((this->magnitude(bits) + this->magnitude(bits + 1)) / 2);
    ASSERT_TRUE(this->narrows_to(value, bits)) << bits;
    ASSERT_TRUE(this->narrows_to(std::nextafter(value, INFINITY), bits)) << bits;
    ASSERT_TRUE(this->narrows_to(std::nextafter(tie, 0.0F), bits)) << bits;
    ASSERT_TRUE(this->narrows_to(tie, bits + bits % 2)) << bits;
    ASSERT_TRUE(this->narrows_to(std::nextafter(tie, INFINITY), bits + 1)) << bits;
  }
}

TYPED_TEST(HalfFloat, NarrowingKeepsInfinityAndNan) {
  for (float beyond = FLT_MAX; beyond > this->magnitude(TypeParam::kInfinityBits); beyond /= 1.5F) {
    ASSERT_TRUE(this->narrows_to(beyond, TypeParam::kInfinityBits)) << beyond;
  }
  EXPECT_TRUE(this->narrows_to(INFINITY, TypeParam::kInfinityBits));
  for (const uint32_t nan : {0x7F800001U, 0x7FC00000U, 0x7FFFFFFFU, 0xFF800001U, 0xFFFFFFFFU}) {
    EXPECT_TRUE(std::isnan(static_cast<float>(TypeParam(bit_cast<float>(nan))))) << nan;
  }
}

}  // namespace
}  // namespace nnpool
