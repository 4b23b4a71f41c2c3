// How the traversals cover a line with vectors, and its tail, written once.
#ifndef NNPOOL_CPU_VECTOR_LINES_H_
#define NNPOOL_CPU_VECTOR_LINES_H_

#include "core/numbers.h"
#include "cpu/vector/reduction.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// How many vectors a traversal folds at once, to hide the latency of each fold.
inline constexpr int kWays = 4;

/// Vectors at regular steps from one another, in the input and in the output.
struct Ways {
  const uint8_t* in;
  uint8_t* out;
  Index in_step;
  Index out_step;
};

/// Calls `visit(at)` for steps of `kStep` that cover `[begin, end)`, which is not empty. The last
/// one overlaps the one before it, so that none passes an `end` of at least `kStep`.
template <Index kStep, class Visit>
HWY_INLINE void for_each_step(Index begin, Index end, const Visit& visit) {
  const Index last = larger<Index>(end - kStep, 0);
  for (Index at = begin;; at += kStep) {
    visit(smaller(at, last));
    if (at >= last) return;
  }
}

/// Calls `visit(in, out)` for the vectors of a line from element `begin` on.
template <class Fold, class Finish, class Visit>
HWY_INLINE void for_each_vector(const uint8_t* in, uint8_t* out, Index begin, Index line,
                                const Visit& visit) {
  if (begin == line) return;
  for_each_step<Fold::kLanes>(begin, line, [&](Index at) NNPOOL_INLINE_LAMBDA {
    visit(in + at * Fold::kCellBytes, out + at * Finish::kOutputBytes);
  });
}

/// Covers `lines` with calls of `visit(count, ways)`, where `count` is the constant `kCount` or 1:
/// along each line if it is long enough, else across the lines.
template <class Fold, class Finish, int kCount = kWays, class Visit>
HWY_INLINE void for_each_ways(const uint8_t* in, uint8_t* out, Loop lines, Index line,
                              const Visit& visit) {
  constexpr Index kLanes = Fold::kLanes;
  constexpr std::integral_constant<int, kCount> kMany;
  const Index along = line / (kCount * kLanes) * (kCount * kLanes);
  while (lines.count > 0) {
    const bool across = along < line && lines.count >= kCount;
    const Index taken = across ? kCount : 1;
    for (Index i = 0; i < taken; ++i) {
      for (Index at = 0; at < along; at += kCount * kLanes) {
        visit(kMany, Ways{in + i * lines.in_step + at * Fold::kCellBytes,
                          out + i * lines.out_step + at * Finish::kOutputBytes,
                          kLanes * Fold::kCellBytes, kLanes * Finish::kOutputBytes});
      }
    }
    for_each_vector<Fold, Finish>(in, out, along, line,
                                  [&](const uint8_t* from, uint8_t* to) NNPOOL_INLINE_LAMBDA {
                                    if (across) {
                                      visit(kMany, Ways{from, to, lines.in_step, lines.out_step});
                                    } else {
                                      visit(std::integral_constant<int, 1>(), Ways{from, to, 0, 0});
                                    }
                                  });
    in += taken * lines.in_step;
    out += taken * lines.out_step;
    lines.count -= taken;
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_LINES_H_
