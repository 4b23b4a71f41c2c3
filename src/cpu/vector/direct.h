// The traversal for any window: each by itself, tap by tap, with the lanes along a line.
#ifndef NNPOOL_CPU_VECTOR_DIRECT_H_
#define NNPOOL_CPU_VECTOR_DIRECT_H_

#include "cpu/vector/lines.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// A finish whose padding is not in the total also learns how many cells are real.
template <class Finish>
HWY_INLINE auto scale_for(const Finish& finish, const Block& block, int /*preferred*/)
    -> decltype(finish.prepare(block.counted, block.taps)) {
  return finish.prepare(block.counted, block.taps);
}

template <class Finish>
HWY_INLINE auto scale_for(const Finish& finish, const Block& block, ...) {
  return finish.prepare(block.counted);
}

/// Stores a total, after the partials that the block carries.
template <class Finish, class Value, class Scale>
HWY_INLINE void deliver(const Finish& finish, const Block& block, Value total, const Scale& scale,
                        uint8_t* out) {
  if constexpr (std::is_base_of_v<Carrying, Finish>) {
    if (block.carried != nullptr) {
      return finish.store_after(block.carried + (out - block.out), total, scale, out);
    }
  }
  finish.store(total, scale, out);
}

template <class Fold, class Finish>
void fold_direct(const Context& context, const Block& given) {
  const Block block = given;
  Lookahead* const lookahead = context.lookahead;
  const Fold fold(context);
  const Finish finish(context);
  const auto scale = scale_for(finish, block, 0);
  const auto visit = [&](auto count, Ways ways) NNPOOL_INLINE_LAMBDA {
    if (count > 1) look_ahead(lookahead);
    typename Fold::Value totals[decltype(count)::value];
    NNPOOL_UNROLL
    for (int i = 0; i < decltype(count)::value; ++i) {
      totals[i] = block.taps == 0 ? fold.identity() : fold.load(ways.in + i * ways.in_step);
    }
    for (Index tap = 1; tap < block.taps; ++tap) {
      const uint8_t* cells = ways.in + block.offsets[tap];
      NNPOOL_UNROLL
      for (int i = 0; i < decltype(count)::value; ++i) {
        totals[i] = fold.combine(totals[i], fold.load(cells + i * ways.in_step));
      }
    }
    NNPOOL_UNROLL
    for (int i = 0; i < decltype(count)::value; ++i) {
      deliver(finish, block, totals[i], scale, ways.out + i * ways.out_step);
    }
  };
  for (Index row = 0; row < block.rows.count; ++row) {
    for_each_ways<Fold, Finish>(block.in + row * block.rows.in_step,
                                block.out + row * block.rows.out_step, block.pixels, block.line,
                                visit);
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_DIRECT_H_
