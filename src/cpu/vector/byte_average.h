// The average of up to `kMostTaps` bytes, in 16-bit lanes.
#ifndef NNPOOL_CPU_VECTOR_BYTE_AVERAGE_H_
#define NNPOOL_CPU_VECTOR_BYTE_AVERAGE_H_

#include "cpu/byte_divisors.h"
#include "cpu/vector/reduction.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

template <typename T>
struct ByteFold : Adding<int16_t> {
  static constexpr Index kCellBytes = 1;

  HWY_INLINE explicit ByteFold(const Context& /*context*/) {}
  static HWY_INLINE Value load(const uint8_t* cells) {
    const Tag<int16_t> d;
    return hn::PromoteTo(d, NNPOOL_TARGET::load(hn::Rebind<T, Tag<int16_t>>(), cells));
  }
};

/// Divides by multiplying, as `ByteDivisor` describes.
template <typename T>
class ByteAverageFinish {
 public:
  static constexpr Index kOutputBytes = 1;

  struct Scale {
    Vector<int16_t> padding;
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
    return {splat<int16_t>((counted - cells) * pooling_.input.zero_point),
            splat<int16_t>(one_step ? by.rounding_multiplier : by.multiplier),
            splat<int16_t>(by.bias + (rounds ? counted / 2 : 0)), by.shift, one_step};
  }

  HWY_INLINE void store(Vector<int16_t> sum, const Scale& scale, uint8_t* to) const {
    const Tag<int16_t> d;
    const Tag<uint16_t> du;
    const Vector<int16_t> total = hn::Add(sum, scale.padding);
    Vector<int16_t> mean;
    if (HWY_LIKELY(scale.one_step)) {
      mean = hn::MulFixedPoint15(total, scale.multiplier);
    } else {
      const auto biased = hn::BitCast(du, hn::Add(hn::Abs(total), scale.bias));
      const auto high = hn::MulHigh(biased, hn::BitCast(du, scale.multiplier));
      mean = hn::BitCast(d, hn::ShiftRightSame(high, scale.shift));
      const Vector<int16_t> sign = hn::BroadcastSignBit(total);
      mean = hn::Sub(hn::Xor(mean, sign), sign);
    }
    const hn::Rebind<T, Tag<int16_t>> bytes;
    NNPOOL_TARGET::store(hn::DemoteTo(bytes, clamp_(mean)), bytes, to);
  }

 private:
  Clamp<int16_t> clamp_;
  const Pooling& pooling_;
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_BYTE_AVERAGE_H_
