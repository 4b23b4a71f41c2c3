// The traversal for wide, overlapping windows along one axis.
#ifndef NNPOOL_CPU_VECTOR_SWEEP_H_
#define NNPOOL_CPU_VECTOR_SWEEP_H_

#include "cpu/vector/lines.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// Windows that overlap all hold one pivot. Each is then a suffix of the cells before the pivot and
/// a prefix of those after it, so one walk back and one walk forward serve them all: the cost per
/// output does not grow with the window, and nothing is subtracted.
template <class Fold, class Partial>
void fold_sweep(const Context& context, const Sweep& given) {
  const Sweep sweep = given;
  const Fold fold(context);
  const Partial partial(context);

  const auto visit = [&](auto count, Ways ways) NNPOOL_INLINE_LAMBDA {
    constexpr int kCount = decltype(count)::value;
    typename Fold::Value totals[kCount];
    const auto each = [&](const auto& act) NNPOOL_INLINE_LAMBDA {
      NNPOOL_UNROLL
      for (int i = 0; i < kCount; ++i) act(totals[i], i * ways.in_step, i * ways.out_step);
    };
    // Walks from `cells` by `step` to each of the reaches, and has `write` deliver the totals
    // there.
    const auto walk = [&](const uint8_t* cells, Index step, const Index* reach, const Index* end,
                          uint8_t* out, Index out_step, const auto& add,
                          const auto& write) NNPOOL_INLINE_LAMBDA {
      each([&](auto& total, Index in, Index)
               NNPOOL_INLINE_LAMBDA { total = fold.load(cells + in); });
      for (; reach != end; ++reach, out = opaque(out + out_step)) {
        const uint8_t* const goal = ways.in + *reach;
        if (HWY_LIKELY(cells != goal)) {
          do {
            cells = opaque(cells + step);
            each([&](auto& total, Index in, Index)
                     NNPOOL_INLINE_LAMBDA { total = add(total, fold.load(cells + in)); });
          } while (HWY_UNLIKELY(cells != goal));
        }
        each([&](auto& total, Index, Index to) NNPOOL_INLINE_LAMBDA { write(total, out + to); });
      }
    };
    using Value = typename Fold::Value;
    const Index* reach = sweep.reaches;
    for (const Pivot* pivot = sweep.pivots; pivot != sweep.pivots_end; ++pivot) {
      uint8_t* const last = ways.out + pivot->last_output;
      walk(
          ways.in + pivot->cell - sweep.in_step, -sweep.in_step, reach, reach + pivot->suffixes,
          last, -sweep.out_step,
          [&](Value total, Value cell) NNPOOL_INLINE_LAMBDA { return fold.combine(cell, total); },
          [&](Value total, uint8_t* to) NNPOOL_INLINE_LAMBDA { partial.store(total, {}, to); });
      reach += pivot->suffixes;
      if (pivot->prefixes == 0) continue;
      walk(
          ways.in + pivot->cell, sweep.in_step, reach, reach + pivot->prefixes,
          last - (pivot->prefixes - 1) * sweep.out_step, sweep.out_step,
          [&](Value total, Value cell) NNPOOL_INLINE_LAMBDA { return fold.combine(total, cell); },
          [&](Value total, uint8_t* to)
              NNPOOL_INLINE_LAMBDA { partial.store_after(to, total, {}, to); });
      reach += pivot->prefixes;
    }
  };
  for_each_ways<Fold, Partial>(sweep.in, sweep.out, sweep.rows, sweep.line, visit);
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_SWEEP_H_
