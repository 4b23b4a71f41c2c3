// The traversal for long windows of one channel, whose lanes lie inside the window.
#ifndef NNPOOL_CPU_VECTOR_SPANS_H_
#define NNPOOL_CPU_VECTOR_SPANS_H_

#include "cpu/vector/lines.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// The most vectors that one chain of `fold_span` adds up.
inline constexpr Index kSpanChain = 32;

/// Folds `vectors` whole vectors, at least one, lane by lane.
template <class Fold>
HWY_INLINE typename Fold::Value fold_chain(const Fold& fold, const uint8_t* in, Index vectors) {
  constexpr Index kStep = Fold::kLanes * Fold::kCellBytes;
  auto total = fold.load(in);
  Index next = 1;
  if (vectors >= 2 * kWays) {
    typename Fold::Value totals[kWays];
    NNPOOL_UNROLL
    for (int i = 0; i < kWays; ++i) totals[i] = fold.load(in + i * kStep);
    for (next = kWays; next + kWays <= vectors; next += kWays) {
      NNPOOL_UNROLL
      for (int i = 0; i < kWays; ++i) {
        totals[i] = fold.combine(totals[i], fold.load(in + (next + i) * kStep));
      }
    }
    total = fold.combine(fold.combine(totals[0], totals[1]), fold.combine(totals[2], totals[3]));
  }
  for (; next < vectors; ++next) total = fold.combine(total, fold.load(in + next * kStep));
  return total;
}

/// Halves a long span, so that a sum's error grows with the logarithm of its length.
template <class Fold>
// NOLINTNEXTLINE(misc-no-recursion)
typename Fold::Value fold_halves(const Fold& fold, const uint8_t* in, Index vectors) {
  if (vectors <= kWays * kSpanChain) return fold_chain(fold, in, vectors);
  const Index half = vectors / (2 * kWays) * kWays;
  const auto first = fold_halves(fold, in, half);
  return fold.combine(
      first, fold_halves(fold, in + half * Fold::kLanes * Fold::kCellBytes, vectors - half));
}

/// Each window is folded to one vector. A vector's worth of those then fold to one value each in a
/// tree, which costs a few shuffles for a window instead of a few for each halving of it.
template <class Fold>
void fold_spans(const Context& context, const Spans& given) {
  using Lane = typename Fold::Lane;
  constexpr Index kLanes = Fold::kLanes;
  const Spans spans = given;
  const Fold fold(context);
  const Index vectors = spans.cells / kLanes;
  const Index rest = spans.cells % kLanes;
  const Index last = (spans.cells - kLanes) * Fold::kCellBytes;
  const Mask<Lane> fresh = hn::Not(hn::FirstN(Tag<Lane>(), kLanes - rest));

  Vector<Lane> totals[kLanes];
  uint8_t* outputs[kLanes];
  Index held = 0;
  for (Index row = 0; row < spans.rows.count; ++row) {
    for (Index pixel = 0; pixel < spans.pixels.count; ++pixel) {
      const uint8_t* in = spans.in + row * spans.rows.in_step + pixel * spans.pixels.in_step;
      Vector<Lane> total = HWY_LIKELY(vectors <= kWays * kSpanChain)
                               ? fold_chain(fold, in, vectors)
                               : fold_halves(fold, in, vectors);
      if (rest != 0) total = fold.combine(total, fold.keep(fresh, fold.load(in + last)));
      totals[held] = total;
      outputs[held++] = spans.out + row * spans.rows.out_step + pixel * spans.pixels.out_step;
      if (held < kLanes && (row + 1 < spans.rows.count || pixel + 1 < spans.pixels.count)) continue;

      for (Index i = held; i < kLanes; ++i) totals[i] = total;
      NNPOOL_UNROLL
      for (Index pairs = kLanes / 2; pairs > 0; pairs /= 2) {
        _Pragma("GCC unroll 4") for (Index i = 0; i < pairs; ++i) {
          totals[i] =
              reorder(fold.combine(alternate_lanes<false>(totals[2 * i], totals[2 * i + 1]),
                                   alternate_lanes<true>(totals[2 * i], totals[2 * i + 1])));
        }
      }
      if (held == kLanes && outputs[kLanes - 1] - outputs[0] == (kLanes - 1) * sizeof(Lane)) {
        store(totals[0], Tag<Lane>(), outputs[0]);
      } else {
        Lane results[kLanes];
        hn::StoreU(totals[0], Tag<Lane>(), results);
        for (Index i = 0; i < held; ++i) __builtin_memcpy(outputs[i], results + i, sizeof(Lane));
      }
      held = 0;
    }
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_SPANS_H_
