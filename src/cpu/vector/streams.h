// The traversal for a few long lines of cells. Each line is read by an instruction of its own, in
// which the processor sees a constant stride and prefetches. A loop over the taps would hide that.
#ifndef NNPOOL_CPU_VECTOR_STREAMS_H_
#define NNPOOL_CPU_VECTOR_STREAMS_H_

#include "cpu/vector/direct.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// `fold_direct`, with the same bits, for a first pass.
template <class Fold, class Finish>
void fold_streams(const Context& context, const Block& given) {
  constexpr int kFewest = 3;
  constexpr int kMost = 9;
  if (given.taps < kFewest || given.taps > kMost || given.line < kWays * Fold::kLanes) {
    return fold_direct<Fold, Finish>(context, given);
  }
  const Block block = given;
  Lookahead* const lookahead = context.lookahead;
  const Fold fold(context);
  const Finish finish(context);
  const auto scale = scale_for(finish, block, 0);
  const auto fold_line = [&](auto taps, const uint8_t* in, uint8_t* out) NNPOOL_INLINE_LAMBDA {
    constexpr int kTaps = decltype(taps)::value;
    const uint8_t* lines[kTaps];
    NNPOOL_UNROLL
    for (int tap = 0; tap < kTaps; ++tap) lines[tap] = opaque(in + block.offsets[tap]);
    for_each_step<Fold::kLanes>(0, block.line, [&](Index at) NNPOOL_INLINE_LAMBDA {
      look_ahead(lookahead);
      auto total = fold.load(lines[0] + at * Fold::kCellBytes);
      NNPOOL_UNROLL
      for (int tap = 1; tap < kTaps; ++tap) {
        total = fold.combine(total, fold.load(lines[tap] + at * Fold::kCellBytes));
      }
      deliver(finish, block, total, scale, out + at * Finish::kOutputBytes);
    });
  };
  for (Index row = 0; row < block.rows.count; ++row) {
    for (Index pixel = 0; pixel < block.pixels.count; ++pixel) {
      with_constant<kFewest, kMost>(block.taps, [&](auto taps) NNPOOL_INLINE_LAMBDA {
        fold_line(taps, block.in + row * block.rows.in_step + pixel * block.pixels.in_step,
                  block.out + row * block.rows.out_step + pixel * block.pixels.out_step);
      });
    }
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_STREAMS_H_
