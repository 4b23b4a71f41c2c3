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

/// One step of the tree: folds the lanes of each of two vectors in pairs, into one vector.
template <class Fold, class V>
HWY_INLINE V fold_pairs(V low, V high, bool last) {
  if (last) return Fold::combine(alternate_last<false>(low, high), alternate_last<true>(low, high));
  return Fold::combine(alternate_lanes<false>(low, high), alternate_lanes<true>(low, high));
}

/// Each window is folded to one vector. A vector's worth of those then fold to one value each in a
/// tree, which costs a few shuffles for a window instead of a few for each halving of it.
template <class Fold>
void fold_spans(const Context& context, const Spans& given) {
  using Lane = typename Fold::Lane;
  constexpr Index kLanes = Fold::kLanes;
  constexpr int kTogether = kLanes < kWays ? kLanes : kWays;
  const Spans spans = given;
  const Fold fold(context);
  // The last vector ends with the window, and only its fresh lanes count.
  const Index vectors = (spans.cells - 1) / kLanes;
  const Index last = (spans.cells - kLanes) * Fold::kCellBytes;
  const Mask<Lane> fresh = hn::Not(hn::FirstN(Tag<Lane>(), (vectors + 1) * kLanes - spans.cells));

  // Folds the first `count` of `kTogether` windows to one vector. Short ones go side by side.
  const auto fold_some = [&](const uint8_t* in, Index count) NNPOOL_INLINE_LAMBDA {
    look_ahead(context.lookahead);
    const Index step = spans.pixels.in_step;
    Vector<Lane> totals[kTogether];
    if (count >= kTogether && vectors < 2 * kWays) {
      NNPOOL_UNROLL
      for (int i = 0; i < kTogether; ++i)
        totals[i] = fold.keep(fresh, fold.load(in + i * step + last));
      for (Index left = vectors; left > 0; --left, in += kLanes * Fold::kCellBytes) {
        NNPOOL_UNROLL
        for (int i = 0; i < kTogether; ++i)
          totals[i] = fold.combine(totals[i], fold.load(in + i * step));
      }
    } else {
      Vector<Lane> apart[kTogether];
      for (int i = 0; i < kTogether; ++i) {
        apart[i] = i < count ? fold.keep(fresh, fold.load(in + i * step + last)) : fold.identity();
        if (i >= count || vectors == 0) continue;
        const Vector<Lane> rest = vectors <= kWays * kSpanChain
                                      ? fold_chain(fold, in + i * step, vectors)
                                      : fold_halves(fold, in + i * step, vectors);
        apart[i] = fold.combine(apart[i], rest);
      }
      NNPOOL_UNROLL
      for (int i = 0; i < kTogether; ++i) totals[i] = apart[i];
    }
    const Vector<Lane> first = fold_pairs<Fold>(totals[0], totals[1], kLanes == 2);
    if constexpr (kTogether == 2) return first;
    const Vector<Lane> second =
        fold_pairs<Fold>(totals[kTogether - 2], totals[kTogether - 1], false);
    return fold_pairs<Fold>(first, second, kLanes == 4);
  };

  for (Index row = 0; row < spans.rows.count; ++row) {
    for (Index pixel = 0; pixel < spans.pixels.count; pixel += kLanes) {
      const uint8_t* in = spans.in + row * spans.rows.in_step + pixel * spans.pixels.in_step;
      const Index count = smaller(kLanes, spans.pixels.count - pixel);
      Vector<Lane> totals[kLanes / kTogether];
      for (Index i = 0; i < kLanes; i += kTogether) {
        totals[i / kTogether] =
            i < count ? fold_some(in + i * spans.pixels.in_step, count - i) : fold.identity();
      }
      NNPOOL_UNROLL
      for (Index pairs = kLanes / kTogether / 2; pairs > 0; pairs /= 2) {
        NNPOOL_UNROLL
        for (Index i = 0; i < pairs; ++i)
          totals[i] = fold_pairs<Fold>(totals[2 * i], totals[2 * i + 1], pairs == 1);
      }
      uint8_t* out = spans.out + row * spans.rows.out_step + pixel * spans.pixels.out_step;
      if (count == kLanes && spans.pixels.out_step == sizeof(Lane)) {
        store(totals[0], Tag<Lane>(), out);
        continue;
      }
      Lane results[kLanes];
      hn::StoreU(totals[0], Tag<Lane>(), results);
      for (Index i = 0; i < count; ++i) {
        __builtin_memcpy(out + i * spans.pixels.out_step, results + i, sizeof(Lane));
      }
    }
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_SPANS_H_
