// The firmware's 32-bit divisions against core/rounding.h.
#include "mcu/division.h"

#include <gtest/gtest.h>

#include "core/arithmetic.h"
#include "support/random.h"

namespace nnpool::mcu {
namespace {

template <typename T, Rounding kRounding>
void try_totals() {
  constexpr int32_t kLow = std::numeric_limits<T>::min();
  constexpr int32_t kHigh = std::numeric_limits<T>::max();
  for (int32_t cells = 1; cells <= kMostCells<T>; ++cells) {
    ASSERT_TRUE(is_exact<T>(sizeof(T) == 1 ? 24 : 32 - high_word_divider(cells).shift, cells))
        << cells;
    const Divider by = {cells, reciprocal(24, cells)};
    const auto mean = [&](int32_t total) {
      if (cells == 2 || cells == 4) {
        const int32_t shifted =
            cells == 2 ? mean_by_shift<kRounding, 2>(total) : mean_by_shift<kRounding, 4>(total);
        EXPECT_EQ(shifted, divide(total, cells, kRounding));
      }
      if constexpr (sizeof(T) == 1) return static_cast<T>(mean_of_bytes<kRounding>(total, by));
      return static_cast<T>(mean_of_halfwords<kRounding>(total, by));
    };
    // Halfwords have too many totals to try; a prime step meets every remainder.
    const int32_t step = sizeof(T) == 1 || cells <= 4 ? 1 : 521;
    for (int32_t total = cells * kLow; total <= cells * kHigh; total += step) {
      if (mean(total) != divide(total, cells, kRounding)) FAIL() << total << " / " << cells;
    }
  }
}

TEST(Division, ReciprocalsAreExactUpToTheMostCells) {
  try_totals<int8_t, Rounding::half_away>();
  try_totals<int8_t, Rounding::truncate>();
  try_totals<uint8_t, Rounding::half_away>();
  try_totals<uint8_t, Rounding::truncate>();
  try_totals<int16_t, Rounding::half_away>();
  try_totals<int16_t, Rounding::truncate>();
}

TEST(Division, TheSaturatingFormEqualsTheCores) {
  testing::Random random(1);
  for (int i = 0; i < 1000000; ++i) {
    const int64_t divisor = random.between(1, (int64_t{1} << random.between(1, 31)) - 1);
    const int64_t reach = int64_t{1} << random.between(0, 30);
    const int64_t rest =
        random.one_in(2) ? divisor / 2 + random.between(-1, 1) : random.between(0, divisor);
    const int64_t total = random.between(-reach, reach) * divisor + rest;
    const Rounding rounding =
        random.pick({Rounding::half_away, Rounding::half_even, Rounding::truncate});
    ASSERT_EQ(divide_saturating(total, static_cast<uint32_t>(divisor), rounding),
              clamped<int64_t>(divide(total, divisor, rounding), {-(1 << 20), 1 << 20}))
        << total << " / " << divisor;
  }
}

}  // namespace
}  // namespace nnpool::mcu
