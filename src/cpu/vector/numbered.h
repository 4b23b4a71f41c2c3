// The traversal for maxima with indices over interleaved channels. A winner carries its tap's step
// in the caller's numbering, so its index takes two additions, where a position must be decoded.
#ifndef NNPOOL_CPU_VECTOR_NUMBERED_H_
#define NNPOOL_CPU_VECTOR_NUMBERED_H_

#include "cpu/vector/indices.h"
#include "cpu/vector/lines.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// For a `T` whose cells are folded as f32.
template <typename T>
void fold_numbered(const Context& context, const NumberedBlock& given) {
  using Fold = WinnerFold<T>;
  constexpr Index kHalf = Fold::kLanes / 2;
  const NumberedBlock numbered = given;
  const Block& block = numbered.block;
  const Clamp<float> clamp(*context.constants);
  const Tag<int64_t> d;
  int64_t lane_steps[Fold::kLanes];
  for (Index i = 0; i < Fold::kLanes; ++i) lane_steps[i] = i * numbered.channel_step;
  const Vector<int64_t> lanes[] = {hn::LoadU(d, lane_steps), hn::LoadU(d, lane_steps + kHalf)};

  const auto fold_pixel = [&](const uint8_t* in, uint8_t* out, Index first) NNPOOL_INLINE_LAMBDA {
    uint8_t* const indices =
        context.indices + static_cast<size_t>(out - context.output) / sizeof(T) * sizeof(int64_t);
    for_each_step<Fold::kLanes>(0, block.line, [&](Index at) NNPOOL_INLINE_LAMBDA {
      look_ahead(context.lookahead);
      const uint8_t* const cells = opaque(in + at * sizeof(T));
      typename Fold::Value winner = {load_real<T>(Tag<float>(), cells), splat<int32_t>(0)};
      for (Index tap = 1; tap < block.taps; ++tap) {
        winner = Fold::combine(winner, {load_real<T>(Tag<float>(), cells + block.offsets[tap]),
                                        splat<int32_t>(numbered.tap_steps[tap])});
      }
      store_real<T>(clamp(winner.value), Tag<float>(), out + at * sizeof(T));
      const Vector<int64_t> base = splat<int64_t>(first + at * numbered.channel_step);
      const hn::Half<Tag<int32_t>> half;
      for_each_index<2>([&](int i) NNPOOL_INLINE_LAMBDA {
        const auto steps =
            i == 0 ? hn::LowerHalf(half, winner.position) : hn::UpperHalf(half, winner.position);
        store(hn::Add(hn::PromoteTo(d, steps), hn::Add(base, lanes[i])), d,
              indices + (at + i * kHalf) * sizeof(int64_t));
      });
    });
  };
  for (Index row = 0; row < block.rows.count; ++row) {
    for (Index pixel = 0; pixel < block.pixels.count; ++pixel) {
      fold_pixel(block.in + row * block.rows.in_step + pixel * block.pixels.in_step,
                 block.out + row * block.rows.out_step + pixel * block.pixels.out_step,
                 numbered.first + row * numbered.row_step + pixel * numbered.pixel_step);
    }
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_NUMBERED_H_
