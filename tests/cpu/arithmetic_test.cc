// The ranges in which the vector shortcuts claim to be exact, up to their edges and past them.
#include <cmath>
#include <vector>

#include "core/numbers.h"
#include "cpu/harness.h"

namespace nnpool::testing {
namespace {

NNPOOL_ON_EACH_INSTRUCTION_SET(Shortcuts);

/// `channels` separate windows of `cells` cells each.
Pooling one_window(Type type, Reduction reduction, Index cells, Index channels) {
  Pooling pooling;
  pooling.type = type;
  pooling.reduction = reduction;
  pooling.channels = channels;
  pooling.rank = 1;
  pooling.axes[0].size = pooling.axes[0].window = cells;
  return pooling;
}

/// Cells that add up to each of the sums, one to a channel.
Bytes with_sums(Type type, Index cells, const std::vector<int64_t>& sums) {
  const int64_t low = integer_range(type).low;
  std::vector<double> values;
  for (Index cell = 0; cell < cells; ++cell) {
    for (const int64_t sum : sums) {
      const int64_t share = (sum - low * cells + cell) / cells + low;
      values.push_back(static_cast<double>(share));
    }
  }
  return encode(type, values);
}

/// The sums at and beside each step of the rounded or truncated mean, at both ends of the type and
/// round zero. A quotient never falls as its sum rises, so these decide all sums between them.
std::vector<int64_t> critical_sums(Type type, Index cells, int reach) {
  const Range<int32_t> range = integer_range(type);
  std::vector<int64_t> sums;
  for (int64_t mean = range.low; mean <= range.high; ++mean) {
    if (mean - range.low > reach && range.high - mean > reach && std::abs(mean) > reach) continue;
    for (const int64_t offset :
         {Index{-1}, Index{0}, Index{1}, cells / 2 - 1, cells / 2, cells / 2 + 1}) {
      sums.push_back(
          clamped(mean * cells + offset, Range<int64_t>{range.low * cells, range.high * cells}));
    }
  }
  return sums;
}

void check_averages(const std::string& instruction_set, Type type, Index cells, int reach) {
  Random random(cells);
  const std::vector<int64_t> sums = critical_sums(type, cells, reach);
  const Bytes input = with_sums(type, cells, sums);
  Pooling pooling = one_window(type, Reduction::average, cells, static_cast<Index>(sums.size()));
  for (const Rounding rounding : {Rounding::half_away, Rounding::truncate, Rounding::half_even}) {
    pooling.rounding = rounding;
    ASSERT_TRUE(keeps_promise(plan_on(instruction_set, pooling), input, random));
  }
}

TEST_P(Shortcuts, DivideEverySumOfBytesExactly) {
  for (const Type type : {Type::u8, Type::s8}) {
    for (Index cells = 1; cells <= 130; ++cells) check_averages(GetParam(), type, cells, 255);
  }
}

/// The windows are the prefixes of a row, so neighbouring lanes divide by each count up to 128.
TEST_P(Shortcuts, DivideSumsOfBytesByACountForEachLane) {
  constexpr Index kCells = 128;
  Random random(4);
  for (const Type type : {Type::u8, Type::s8}) {
    Pooling pooling = one_window(type, Reduction::average, kCells, 3000);
    pooling.layout = Layout::channels_first;
    pooling.axes[0].pad_before = kCells - 1;
    pooling.axes[0].output_size = kCells;
    const Range<int32_t> range = integer_range(type);
    std::vector<double> values;
    for (Index row = 0; row < pooling.channels; ++row) {
      const int64_t low = random.pick<int64_t>({range.low, range.low + 126, range.high - 3});
      for (Index i = 0; i < kCells; ++i) {
        values.push_back(static_cast<double>(low + random.between(0, 3)));
      }
    }
    for (const Rounding rounding : {Rounding::half_away, Rounding::truncate}) {
      pooling.rounding = rounding;
      pooling.input.zero_point = pooling.output.zero_point = random.pick({range.low, range.high});
      ASSERT_TRUE(keeps_promise(plan(pooling), encode(type, values), random));
    }
  }
}

TEST_P(Shortcuts, RoundExactlyOnBothSidesOfTheSwitchToDoubles) {
  for (const Index cells : {127, 254, 255, 256, 257, 511, 1023, 4097}) {
    check_averages(GetParam(), Type::s16, cells, 8);
  }
  for (const Index cells : {32767, 32769, 131071}) check_averages(GetParam(), Type::u8, cells, 1);
}

TEST_P(Shortcuts, GiveTheCorrectlyRoundedQuotient) {
  Random random(1);
  std::vector<float> totals(4096);
  std::vector<float> means(totals.size());
  Pooling pooling = one_window(Type::f32, Reduction::average, 1, static_cast<Index>(totals.size()));
  pooling.divisor = Divisor::fixed;
  for (int i = 1; i < 400; ++i) {
    pooling.fixed_divisor = i < 200 ? i : random.between(200, (1 << 20) - 1);
    for (float& total : totals)
      total = static_cast<float>(std::ldexp(random.unit() - 0.5, i % 60 - 30));
    plan(pooling).run(totals, means);
    for (size_t at = 0; at < totals.size(); ++at) {
      ASSERT_EQ(means[at], totals[at] / static_cast<float>(pooling.fixed_divisor));
    }
  }
}

TEST_P(Shortcuts, HandleEverySixteenBitFloat) {
  constexpr Index kPatterns = 1 << 16;
  Random random(2);
  for (const Type type : {Type::f16, Type::bf16}) {
    // Each pattern with its neighbour, whose mean is a tie, and then with a distant one.
    for (const int distance : {0, 1, 0x8000, 12345}) {
      std::vector<uint16_t> bits(2 * kPatterns);
      for (Index i = 0; i < kPatterns; ++i) {
        bits[i] = static_cast<uint16_t>(i);
        bits[kPatterns + i] = static_cast<uint16_t>(i + distance);
      }
      const auto* bytes = reinterpret_cast<const std::byte*>(bits.data());
      const Bytes input(bytes, bytes + bits.size() * sizeof bits[0]);
      for (const Reduction reduction : {Reduction::max, Reduction::min}) {
        Pooling pooling = one_window(type, reduction, 2, kPatterns);
        ASSERT_TRUE(keeps_promise(plan(pooling), input, random));
        pooling.nan = NanRule::ignore;
        ASSERT_TRUE(keeps_promise(plan(pooling), input, random));
      }
      std::vector<uint16_t> means(kPatterns);
      plan(one_window(type, Reduction::average, 2, kPatterns)).run(bits, means);
      for (Index i = 0; i < kPatterns; ++i) {
        const auto sum = static_cast<float>(element(type, bits.data(), i) +
                                            element(type, bits.data(), kPatterns + i));
        const double wanted = decode(type, encode(type, {sum / 2}))[0];
        const double got = element(type, means.data(), i);
        // The promise is for sums in f32's normal range, or beyond it.
        if (std::abs(sum) < 0x1p-100F && sum != 0) continue;
        ASSERT_TRUE(got == wanted || (std::isnan(got) && std::isnan(wanted)))
            << i << ' ' << distance;
      }
    }
  }
}

/// After a large cell, each of these small ones is lost if it is added alone.
TEST_P(Shortcuts, KeepLongSumsAccurate) {
  Random random(3);
  for (const Index channels : {1, 3, 40, 300}) {
    for (const Index cells : std::vector<Index>{128, 129, 200, 5000, 600000 / channels}) {
      for (const Index outputs : {1, 5}) {
        Pooling pooling = one_window(Type::f32, Reduction::average, cells, channels);
        pooling.axes[0].size += outputs - 1;
        pooling.axes[0].output_size = outputs;
        std::vector<double> values(input_count(pooling), 0x0.ffp-24);
        std::fill_n(values.begin() + (outputs - 1) * channels, channels, 1);
        std::fill_n(values.begin() + (cells - 1) * channels, channels, outputs == 1 ? 0 : 1);
        ASSERT_TRUE(keeps_promise(plan(pooling), encode(Type::f32, values), random));
      }
    }
  }
}

TEST_P(Shortcuts, RoundTheRootsOfLargeWindowsExactly) {
  for (const Index cells : {32764, 32768, 400000}) {
    // One in four cells of an odd value has a root of exactly a half; a one more is just above it.
    std::vector<double> values(2 * cells);
    for (Index i = 0; i < 2 * cells; i += 8) values[i] = values[i + 1] = 32765;
    values[3] = 1;
    Pooling pooling = one_window(Type::s16, Reduction::l2, cells, 2);
    pooling.rounding = Rounding::half_even;
    std::vector<int16_t> roots(2);
    plan(pooling).run(encode(Type::s16, values), roots);
    EXPECT_EQ(roots, (std::vector<int16_t>{16382, 16383}));
  }
}

TEST_P(Shortcuts, RaisePowersAcrossTheWholeRange) {
  Random random(5);
  std::vector<double> values(4000);
  for (double& value : values)
    value = std::ldexp(random.unit() - 0.5, static_cast<int>(random.between(-100, 100)));
  for (const double p : {0.1, 0.7, 2.5, 3.0, 6.0, 6.3}) {
    Pooling pooling = one_window(Type::f32, Reduction::lp, 2, 2000);
    pooling.p = p;
    ASSERT_TRUE(keeps_promise(plan(pooling), encode(Type::f32, values), random));
    pooling.type = Type::f64;
    std::vector<double> norms(2000);
    plan(pooling).run(values, norms);
    for (size_t i = 0; i < norms.size(); ++i) {
      const double sum = std::pow(std::abs(values[i]), p) + std::pow(std::abs(values[2000 + i]), p);
      ASSERT_NEAR(norms[i] / std::pow(sum, 1 / p), 1, 1e-12);
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
