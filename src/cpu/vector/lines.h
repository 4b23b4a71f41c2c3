// The traversals whose lanes lie along a line: any window tap by tap, small windows unrolled, and
// wide windows that share their work.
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
  for (Index at = smaller(begin, last);; at = smaller(at + kStep, last)) {
    visit(at);
    if (at == last) return;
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

/// Covers `lines` with calls of `visit(count, ways)`, where `count` is the constant `kWays` or 1:
/// along each line if it is long enough, else across the lines.
template <class Fold, class Finish, class Visit>
HWY_INLINE void for_each_ways(const uint8_t* in, uint8_t* out, Loop lines, Index line,
                              const Visit& visit) {
  constexpr Index kLanes = Fold::kLanes;
  constexpr std::integral_constant<int, kWays> kMany;
  const Index along = line / (kWays * kLanes) * (kWays * kLanes);
  while (lines.count > 0) {
    const bool across = along < line && lines.count >= kWays;
    const Index taken = across ? kWays : 1;
    for (Index i = 0; i < taken; ++i) {
      for (Index at = 0; at < along; at += kWays * kLanes) {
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

template <class Fold, class Finish>
void fold_direct(const Context& context, const Block& given) {
  const Block block = given;
  const Fold fold(context);
  const Finish finish(context);
  const auto scale = scale_for(finish, block, 0);
  const auto visit = [&](auto count, Ways ways) NNPOOL_INLINE_LAMBDA {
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
      uint8_t* out = ways.out + i * ways.out_step;
      if constexpr (std::is_base_of_v<Carrying, Finish>) {
        if (block.carried != nullptr) {
          finish.store_after(block.carried + (out - block.out), totals[i], scale, out);
          continue;
        }
      }
      finish.store(totals[i], scale, out);
    }
  };
  for (Index row = 0; row < block.rows.count; ++row) {
    for_each_ways<Fold, Finish>(block.in + row * block.rows.in_step,
                                block.out + row * block.rows.out_step, block.pixels, block.line,
                                visit);
  }
}

/// Computes a vector of `kRows x kPixels` neighbouring outputs, reading each cell once.
template <int kWindow, int kRows, int kPixels, class Fold, class Finish, class Scale>
HWY_INLINE void fold_patch(const Fold& fold, const Finish& finish, const Scale& scale, Loop rows,
                           Loop pixels, const uint8_t* in, uint8_t* out) {
  constexpr int kSide = kSmallWindows[kWindow].side;
  constexpr int kStride = kSmallWindows[kWindow].stride;
  constexpr int kHeight = (kRows - 1) * kStride + kSide;
  constexpr int kWidth = (kPixels - 1) * kStride + kSide;
  using Value = typename Fold::Value;
  // Two windows at stride 1 share their middle, and folding it first lets the compiler see that.
  const auto window = [&](const Value* v, bool second) NNPOOL_INLINE_LAMBDA {
    if constexpr (kSide == 2) return fold.combine(v[0], v[1]);
    return second ? fold.combine(fold.combine(v[0], v[1]), v[kSide - 1])
                  : fold.combine(v[0], fold.combine(v[1], v[kSide - 1]));
  };
  const uint8_t* in_rows[kHeight];
  NNPOOL_UNROLL
  for (int y = 0; y < kHeight; ++y) in_rows[y] = opaque(in + y * rows.in_step);

  Value columns[kRows][kWidth];
  NNPOOL_UNROLL
  for (int x = 0; x < kWidth; ++x) {
    Value cells[kHeight];
    NNPOOL_UNROLL
    for (int y = 0; y < kHeight; ++y) cells[y] = fold.load(in_rows[y] + x * pixels.in_step);
    const int first = x + 1 - kSide;
    NNPOOL_UNROLL
    for (int row = 0; row < kRows; ++row) {
      columns[row][x] = window(cells + row * kStride, row % 2 != 0);
      if (first < 0 || first % kStride != 0) continue;
      finish.store(window(columns[row] + first, first % 2 != 0), scale,
                   opaque(out + row * rows.out_step) + first / kStride * pixels.out_step);
    }
  }
}

/// `fold_direct` for whole, undilated `kSmallWindows[kWindow]`.
template <class Fold, class Finish, int kWindow>
void fold_small(const Context& context, const Block& given) {
  static constexpr SmallWindow kSize = kSmallWindows[kWindow];
  static constexpr bool kOverlaps = kSize.side > kSize.stride;
  // A wider patch saves loads but scatters them, which pays only where a load also converts.
  static constexpr bool kConverts = !std::is_base_of_v<Carrying, Fold>;
  static constexpr int kPixels = kSize.side == 3 && kSize.stride == 1 && kConverts ? 4 : 2;
  if (given.pixels.count < kPixels) return fold_direct<Fold, Finish>(context, given);
  const Block block = given;
  const Fold fold(context);
  const Finish finish(context);
  const auto scale = scale_for(finish, block, 0);
  const Loop rows = {0, block.offsets[kSize.side], block.rows.out_step};
  const Loop pixels = {0, block.offsets[1], block.pixels.out_step};

  const auto fold_rows = [&](Index row, auto count) NNPOOL_INLINE_LAMBDA {
    const uint8_t* in = block.in + row * block.rows.in_step;
    uint8_t* out = block.out + row * block.rows.out_step;
    // The last patch overlaps the one before it.
    const uint8_t* const last_in = in + (block.pixels.count - kPixels) * block.pixels.in_step;
    uint8_t* const last_out = out + (block.pixels.count - kPixels) * pixels.out_step;
    for (;;) {
      for_each_step<Fold::kLanes>(0, block.line, [&](Index at) NNPOOL_INLINE_LAMBDA {
        fold_patch<kWindow, decltype(count)::value, kPixels>(fold, finish, scale, rows, pixels,
                                                             in + at * Fold::kCellBytes,
                                                             out + at * Finish::kOutputBytes);
      });
      if (out == last_out) return;
      in = smaller(in + kPixels * block.pixels.in_step, last_in);
      out = smaller(out + kPixels * pixels.out_step, last_out);
    }
  };
  Index row = 0;
  if constexpr (kOverlaps) {
    // Two rows at once read the rows that they share once. Narrow pixels must stay in order.
    for (; block.line >= Fold::kLanes && row + 2 <= block.rows.count; row += 2) {
      fold_rows(row, std::integral_constant<int, 2>());
    }
  }
  for (; row < block.rows.count; ++row) fold_rows(row, std::integral_constant<int, 1>());
}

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

template <class Partial, class Finish>
void finish_lines(const Context& context, const Lines& given) {
  using Lane = typename Partial::Lane;
  const Lines lines = given;
  const Partial partial(context);
  const Finish finish(context);
  const auto scale_at = [&](Index at) NNPOOL_INLINE_LAMBDA {
    if constexpr (std::is_base_of_v<Unscaled, Finish>) {
      return finish.prepare(lines.counted);
    } else {
      const Vector<Lane> columns = load(Tag<Lane>(), lines.columns + at * sizeof(Lane));
      return finish.prepare(hn::Mul(columns, splat<Lane>(lines.counted)));
    }
  };
  const auto visit = [&](Index row, Index at, const auto& scale) NNPOOL_INLINE_LAMBDA {
    finish.store(partial.load(lines.in + row * lines.rows.in_step + at * sizeof(Lane)), scale,
                 lines.out + row * lines.rows.out_step + at * Finish::kOutputBytes);
  };
  if (std::is_base_of_v<Unscaled, Finish> || lines.columns == nullptr) {
    const auto scale = finish.prepare(lines.counted);
    for (Index row = 0; row < lines.rows.count; ++row) {
      for_each_step<Partial::kLanes>(0, lines.line,
                                     [&](Index at) NNPOOL_INLINE_LAMBDA { visit(row, at, scale); });
    }
    return;
  }
  // A few rows at a time share each vector's scale.
  constexpr Index kRows = 8;
  for (Index first = 0; first < lines.rows.count; first += kRows) {
    const Index end = smaller(first + kRows, lines.rows.count);
    for_each_step<Partial::kLanes>(0, lines.line, [&](Index at) NNPOOL_INLINE_LAMBDA {
      const auto scale = scale_at(at);
      for (Index row = first; row < end; ++row) visit(row, at, scale);
    });
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_LINES_H_
