// Sums and averages of up to `kMostTaps` bytes, in 16-bit lanes and with no shuffle.
#ifndef NNPOOL_CPU_VECTOR_BYTE_TOTALS_H_
#define NNPOOL_CPU_VECTOR_BYTE_TOTALS_H_

#include "cpu/byte_divisors.h"
#include "cpu/vector/reals.h"
#include "cpu/vector/reduction.h"
#include "cpu/vector/transpose.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// Adds each pair of bytes as one word, and its upper byte by itself. The lower bytes' sum is the
/// difference. Signed bytes are first made unsigned by adding 128.
template <typename T>
struct ByteFold {
  struct Value {
    Vector<uint16_t> words;
    Vector<uint16_t> upper;
  };
  static constexpr Index kLanes = kLanesOf<uint8_t>;
  static constexpr Index kCellBytes = 1;
  static constexpr int kBias = std::is_signed_v<T> ? 128 : 0;

  HWY_INLINE explicit ByteFold(const Context& /*context*/) {}

  static HWY_INLINE Value load(const uint8_t* cells) {
    Vector<uint16_t> words = NNPOOL_TARGET::load(Tag<uint16_t>(), cells);
    if (kBias != 0) words = hn::Xor(words, splat<uint16_t>(0x8080));
    return {words, hn::ShiftRight<8>(words)};
  }
  static HWY_INLINE Value combine(Value a, Value b) {
    return {hn::Add(a.words, b.words), hn::Add(a.upper, b.upper)};
  }
  static HWY_INLINE Value identity() { return {splat<uint16_t>(0), splat<uint16_t>(0)}; }

  /// The sums of the even and of the odd bytes, each plus `offset`.
  static HWY_INLINE Vector<int16_t> even(Value sum, Vector<int16_t> offset) {
    const Vector<uint16_t> lower = hn::Sub(sum.words, hn::ShiftLeft<8>(sum.upper));
    return hn::Add(hn::BitCast(Tag<int16_t>(), lower), offset);
  }
  static HWY_INLINE Vector<int16_t> odd(Value sum, Vector<int16_t> offset) {
    return hn::Add(hn::BitCast(Tag<int16_t>(), sum.upper), offset);
  }
};

/// Turns sums of bytes into the f32 partials of `CenteredFold`.
template <typename T>
class ByteWidening : public Carrying {
  using Fold = ByteFold<T>;

 public:
  static constexpr Index kOutputBytes = sizeof(float);

  HWY_INLINE explicit ByteWidening(const Context& context)
      : zero_point_(context.constants->pooling.input.zero_point) {}

  [[nodiscard]] HWY_INLINE Vector<int16_t> prepare(Index /*counted*/, Index cells) const {
    return splat<int16_t>(-cells * (zero_point_ + Fold::kBias));
  }

  static HWY_INLINE void store(typename Fold::Value sum, Vector<int16_t> offset, uint8_t* to) {
    store_after(nullptr, sum, offset, to);
  }

  static HWY_INLINE void store_after(const uint8_t* earlier, typename Fold::Value sum,
                                     Vector<int16_t> offset, uint8_t* to) {
    const Vector<int16_t> even = Fold::even(sum, offset);
    const Vector<int16_t> odd = Fold::odd(sum, offset);
    // Interleaving works within blocks of 16 bytes, so the sums go through memory to be in order.
    alignas(sizeof even) int16_t in_order[Fold::kLanes];
    auto* const bytes = reinterpret_cast<uint8_t*>(in_order);
    const Tag<int16_t> words;
    store_blocks(hn::InterleaveLower(words, even, odd), words, bytes, 32);
    store_blocks(hn::InterleaveUpper(words, even, odd), words, bytes + 16, 32);
    const Tag<float> d;
    NNPOOL_UNROLL
    for (Index i = 0; i < Fold::kLanes; i += kLanesOf<float>) {
      Vector<float> total = load_real<int16_t>(d, bytes + i * sizeof(int16_t));
      if (earlier != nullptr) total = hn::Add(load(d, earlier + i * sizeof(float)), total);
      NNPOOL_TARGET::store(total, d, to + i * sizeof(float));
    }
  }

 private:
  int32_t zero_point_;
};

/// Divides by multiplying, as `ByteDivisor` describes.
template <typename T>
class ByteAverageFinish {
  using Fold = ByteFold<T>;

 public:
  static constexpr Index kOutputBytes = 1;

  struct Scale {
    Vector<int16_t> offset;
    Vector<int16_t> multiplier;
    Vector<int16_t> bias;
    int shift;
    bool one_step;
  };

  HWY_INLINE explicit ByteAverageFinish(const Context& context)
      : clamp_(*context.constants), pooling_(context.constants->pooling) {}

  [[nodiscard]] HWY_INLINE Scale prepare(Index counted, Index cells) const {
    const ByteDivisor& by = kByteDivisors[counted];
    const bool rounds = pooling_.rounding == Rounding::half_away;
    const bool one_step = rounds && (std::is_signed_v<T> ? by.rounds_signed : by.rounds_unsigned);
    return {splat<int16_t>((counted - cells) * pooling_.input.zero_point - cells * Fold::kBias),
            splat<int16_t>(one_step ? by.rounding_multiplier : by.multiplier),
            splat<int16_t>(by.bias + (rounds ? counted / 2 : 0)), by.shift, one_step};
  }

  HWY_INLINE void store(typename Fold::Value sum, const Scale& scale, uint8_t* to) const {
    Vector<int16_t> even = Fold::even(sum, scale.offset);
    Vector<int16_t> odd = Fold::odd(sum, scale.offset);
    if (HWY_LIKELY(scale.one_step)) {
      even = hn::MulFixedPoint15(even, scale.multiplier);
      odd = hn::MulFixedPoint15(odd, scale.multiplier);
    } else {
      even = divide(even, scale);
      odd = divide(odd, scale);
    }
    const auto bytes = hn::Or(hn::And(even, splat<int16_t>(0xFF)), hn::ShiftLeft<8>(odd));
    NNPOOL_TARGET::store(clamp_(hn::BitCast(Tag<T>(), bytes)), Tag<T>(), to);
  }

 private:
  static HWY_INLINE Vector<int16_t> divide(Vector<int16_t> total, const Scale& scale) {
    const Tag<uint16_t> du;
    const auto biased = hn::BitCast(du, hn::Add(hn::Abs(total), scale.bias));
    const auto high = hn::MulHigh(biased, hn::BitCast(du, scale.multiplier));
    const auto magnitude = hn::BitCast(Tag<int16_t>(), hn::ShiftRightSame(high, scale.shift));
    const Vector<int16_t> sign = hn::BroadcastSignBit(total);
    return hn::Sub(hn::Xor(magnitude, sign), sign);
  }

  Clamp<T> clamp_;
  const Pooling& pooling_;
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_BYTE_TOTALS_H_
