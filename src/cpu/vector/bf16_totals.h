// Sums and averages of bf16 over interleaved channels, with no shuffle: each half of a 32-bit lane
// becomes an f32 by a shift or a mask.
#ifndef NNPOOL_CPU_VECTOR_BF16_TOTALS_H_
#define NNPOOL_CPU_VECTOR_BF16_TOTALS_H_

#include "cpu/vector/float_totals.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

struct Bf16PairFold {
  struct Value {
    Vector<float> even;
    Vector<float> odd;
  };
  static constexpr Index kLanes = kLanesOf<uint16_t>;
  static constexpr Index kCellBytes = sizeof(BFloat16);
  static constexpr uint32_t kUpperHalf = 0xFFFF0000;

  HWY_INLINE explicit Bf16PairFold(const Context& /*context*/) {}

  static HWY_INLINE Value load(const uint8_t* cells) {
    const Vector<uint32_t> pairs = NNPOOL_TARGET::load(Tag<uint32_t>(), cells);
    return {hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(pairs)),
            hn::BitCast(Tag<float>(), hn::And(pairs, splat<uint32_t>(kUpperHalf)))};
  }
  static HWY_INLINE Value combine(Value a, Value b) {
    return {hn::Add(a.even, b.even), hn::Add(a.odd, b.odd)};
  }
  static HWY_INLINE Value identity() { return {splat<float>(0), splat<float>(0)}; }
};

class Bf16PairFinish : public MeanFinish<BFloat16, float> {
 public:
  HWY_INLINE explicit Bf16PairFinish(const Context& context) : MeanFinish(context) {}

  HWY_INLINE void store(Bf16PairFold::Value total, Scale scale, uint8_t* to) const {
    const Vector<uint32_t> even = round_to_bf16(Tag<float>(), clamped(scale.times(total.even)));
    const Vector<uint32_t> odd = round_to_bf16(Tag<float>(), clamped(scale.times(total.odd)));
    const Vector<uint32_t> upper = hn::And(odd, splat<uint32_t>(Bf16PairFold::kUpperHalf));
    NNPOOL_TARGET::store(hn::Or(hn::ShiftRight<16>(even), upper), Tag<uint32_t>(), to);
  }
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_BF16_TOTALS_H_
