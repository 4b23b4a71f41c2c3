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

/// Calls `visit(in, out)` for the vectors of a line from element `begin` on. The last overlaps the
/// one before it, so that none leaves a line of at least one vector.
template <class Fold, class Finish, class Visit>
HWY_INLINE void for_each_vector(const uint8_t* in, uint8_t* out, Index begin, Index line,
                                const Visit& visit) {
  const Index last = larger<Index>(line - Fold::kLanes, 0);
  for (Index next = begin; next < line; next += Fold::kLanes) {
    const Index at = smaller(next, last);
    visit(in + at * Fold::kCellBytes, out + at * Finish::kOutputBytes);
  }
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
    for (int i = 0; i < decltype(count)::value; ++i)
      finish.store(totals[i], scale, ways.out + i * ways.out_step);
  };
  for (Index row = 0; row < block.rows.count; ++row) {
    for_each_ways<Fold, Finish>(block.in + row * block.rows.in_step,
                                block.out + row * block.rows.out_step, block.pixels, block.line,
                                visit);
  }
}

/// `fold_direct` for whole, undilated `kSmallWindows[kWindow]`. Each column is folded once for all
/// the neighbouring windows that hold it.
template <class Fold, class Finish, int kWindow>
void fold_small(const Context& context, const Block& given) {
  static constexpr SmallWindow kSize = kSmallWindows[kWindow];
  static constexpr int kPixels = pixels_at_once(kSize);
  static constexpr int kColumns = (kPixels - 1) * kSize.stride + kSize.width;
  const Block block = given;
  const Fold fold(context);
  const Finish finish(context);
  const auto scale = scale_for(finish, block, 0);
  const Index column_step = block.offsets[1];
  const Index row_step = block.offsets[kSize.width];

  const auto visit = [&](const uint8_t* in, uint8_t* out) NNPOOL_INLINE_LAMBDA {
    typename Fold::Value columns[kColumns];
    NNPOOL_UNROLL
    for (int x = 0; x < kColumns; ++x) {
      columns[x] = fold.load(in + x * column_step);
      NNPOOL_UNROLL
      for (int y = 1; y < kSize.height; ++y) {
        columns[x] = fold.combine(columns[x], fold.load(in + x * column_step + y * row_step));
      }
    }
    NNPOOL_UNROLL
    for (int pixel = 0; pixel < kPixels; ++pixel) {
      auto total = columns[pixel * kSize.stride];
      NNPOOL_UNROLL
      for (int x = 1; x < kSize.width; ++x) {
        total = fold.combine(total, columns[pixel * kSize.stride + x]);
      }
      finish.store(total, scale, out + pixel * block.pixels.out_step);
    }
  };
  for (Index row = 0; row < block.rows.count; ++row) {
    for (Index next = 0; next < block.pixels.count; next += kPixels) {
      const Index pixel = smaller(next, block.pixels.count - kPixels);
      for_each_vector<Fold, Finish>(
          block.in + row * block.rows.in_step + pixel * block.pixels.in_step,
          block.out + row * block.rows.out_step + pixel * block.pixels.out_step, 0, block.line,
          visit);
    }
  }
}

/// Windows that overlap all hold one pivot. Each is then a suffix of the cells before the pivot and
/// a prefix of those after it, so one walk back and one walk forward serve them all: the cost per
/// output does not grow with the window, and nothing is subtracted.
template <class Fold, class Partial>
void fold_sweep(const Context& context, const Sweep& given) {
  const Sweep sweep = given;
  const Fold fold(context);
  const Partial partial(context);
  const Interval* const windows = sweep.windows;
  const Index step = sweep.axis.in_step;

  const auto visit = [&](auto count, Ways ways) NNPOOL_INLINE_LAMBDA {
    typename Fold::Value totals[decltype(count)::value];
    const auto each = [&](const auto& act) NNPOOL_INLINE_LAMBDA {
      NNPOOL_UNROLL
      for (int i = 0; i < decltype(count)::value; ++i) {
        act(totals[i], ways.in + i * ways.in_step, ways.out + i * ways.out_step);
      }
    };
    for (Index begin = 0, end = 0; begin < sweep.axis.count; begin = end) {
      const Index pivot = windows[begin].end;
      while (end < sweep.axis.count && windows[end].first < pivot) ++end;
      Index at = pivot - step;
      const auto start = [&](auto& total, const uint8_t* in, uint8_t*)
                             NNPOOL_INLINE_LAMBDA { total = fold.load(in + at); };

      each(start);
      for (Index j = end - 1; j >= begin; --j) {
        for (const Index first = windows[j].first; at > first;) {
          at -= step;
          each([&](auto& total, const uint8_t* in, uint8_t*)
                   NNPOOL_INLINE_LAMBDA { total = fold.combine(fold.load(in + at), total); });
        }
        each([&](auto& total, const uint8_t*, uint8_t* out)
                 NNPOOL_INLINE_LAMBDA { partial.store(total, {}, out + j * sweep.axis.out_step); });
      }

      if (windows[end - 1].end == pivot) continue;
      at = pivot;
      each(start);
      for (Index j = begin + 1; j < end; ++j) {
        const Index last = windows[j].end - step;
        if (last < pivot) continue;
        while (at < last) {
          at += step;
          each([&](auto& total, const uint8_t* in, uint8_t*)
                   NNPOOL_INLINE_LAMBDA { total = fold.combine(total, fold.load(in + at)); });
        }
        each([&](auto& total, const uint8_t*, uint8_t* out) NNPOOL_INLINE_LAMBDA {
          uint8_t* to = out + j * sweep.axis.out_step;
          partial.store(fold.combine(partial.load(to), total), {}, to);
        });
      }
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
  const auto uniform = finish.prepare(lines.counted);
  for (Index row = 0; row < lines.rows.count; ++row) {
    const uint8_t* first = lines.in + row * lines.rows.in_step;
    for_each_vector<Partial, Finish>(
        first, lines.out + row * lines.rows.out_step, 0, lines.line,
        [&](const uint8_t* in, uint8_t* out) NNPOOL_INLINE_LAMBDA {
          auto scale = uniform;
          if constexpr (!std::is_base_of_v<Unscaled, Finish>) {
            if (lines.columns != nullptr) {
              const Vector<Lane> columns = load(Tag<Lane>(), lines.columns + (in - first));
              scale = finish.prepare(hn::Mul(columns, splat<Lane>(lines.counted)));
            }
          }
          finish.store(partial.load(in), scale, out);
        });
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_LINES_H_
