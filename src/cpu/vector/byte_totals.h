// Sums of up to `kMostTaps` bytes, in 16-bit lanes and with no shuffle.
#ifndef NNPOOL_CPU_VECTOR_BYTE_TOTALS_H_
#define NNPOOL_CPU_VECTOR_BYTE_TOTALS_H_

#include "cpu/vector/reals.h"
#include "cpu/vector/reduction.h"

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

  /// The sums of the even and of the odd bytes.
  static HWY_INLINE Vector<int16_t> even(Value sum) {
    return hn::BitCast(Tag<int16_t>(), hn::Sub(sum.words, hn::ShiftLeft<8>(sum.upper)));
  }
  static HWY_INLINE Vector<int16_t> odd(Value sum) {
    return hn::BitCast(Tag<int16_t>(), sum.upper);
  }
};

/// Turns sums of bytes into partials of `Lane`, less the zero point.
template <typename T, typename Lane>
class ByteWidening : public Carrying {
  using Fold = ByteFold<T>;

 public:
  static constexpr Index kOutputBytes = sizeof(Lane);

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
    const Vector<int16_t> even = hn::Add(Fold::even(sum), offset);
    const Vector<int16_t> odd = hn::Add(Fold::odd(sum), offset);
    const Vector<int16_t> in_order[] = {zip_words<false>(even, odd), zip_words<true>(even, odd)};
    const Tag<Lane> d;
    NNPOOL_UNROLL
    for (Index i = 0; i < Fold::kLanes; i += kLanesOf<Lane>) {
      Vector<Lane> total =
          load_real<int16_t>(d, reinterpret_cast<const uint8_t*>(in_order) + i * sizeof(int16_t));
      if (earlier != nullptr) total = hn::Add(load(d, earlier + i * sizeof(Lane)), total);
      NNPOOL_TARGET::store(total, d, to + i * sizeof(Lane));
    }
  }

 private:
  int32_t zero_point_;
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_BYTE_TOTALS_H_
