// The traversals: how a window's cells and a block's outputs are visited, for any reduction.
//
// A window is a small class whose `reduce` gives one output vector and moves the input pointer to
// the next window. `sweep` is the pair of loops around it.
#ifndef NNPOOL_MCU_SWEEPS_H_
#define NNPOOL_MCU_SWEEPS_H_

#include "mcu/lanes/target.h"

namespace nnpool::mcu {

NNPOOL_INLINE uint8_t* at(Address address) { return reinterpret_cast<uint8_t*>(address); }

/// Runs `body`, which moves `address` by `step`, `count > 0` times. Comparing addresses saves a
/// register, but a count is what a hardware loop needs.
template <typename Body>
NNPOOL_INLINE void repeat(Index count, const Address& address, Step step, Body body) {
  const Address end = address + count * step;
  do {
    body();
  } while (kHardwareLoops ? --count != 0 : address != end);
}

#define NNPOOL_BODY [&]() __attribute__((always_inline))

/// A line of `kCells` cells. Where `R`'s loads take an offset register, each cell has its offset;
/// elsewhere the address walks from cell to cell, and ends `walked()` bytes on.
template <typename R, int kCells>
struct Cells {
  using Vector = typename R::Vector;
  Step steps[kCells];

  NNPOOL_INLINE explicit Cells(Step step) {
    // A signed load in Thumb-1 has no form without an offset register.
    steps[0] = kThumb1 && R::kIndexed ? opaque(Step{0}) : 0;
#pragma GCC unroll 8
    for (int i = 1; i < kCells; ++i) steps[i] = R::kIndexed && i > 1 ? opaque(i * step) : step;
  }

  [[nodiscard]] NNPOOL_INLINE Step walked() const {
    Step total = 0;
#pragma GCC unroll 8
    for (int i = 1; i < kCells; ++i) total += R::kIndexed ? 0 : steps[i];
    return total;
  }

  template <int kFirst = 0>
  NNPOOL_INLINE Vector add(const R& r, Vector v, Address& from) const {
#pragma GCC unroll 8
    for (int i = kFirst; i < kCells; ++i) {
      if (!R::kIndexed && i != 0) advance(from, steps[i]);
      v = r.add(v, at(R::kIndexed ? from + steps[i] : from));
    }
    return v;
  }

  NNPOOL_INLINE Vector reduce(const R& r, Address& from) const {
    return add<1>(r, r.load(at(from + steps[0])), from);
  }
};

/// One line of two or three cells, or (as four) a square of two by two.
template <typename R, int kCells>
struct Fixed {
  static constexpr int kArea = kCells;
  Cells<R, kCells> cells;
  Step next;

  NNPOOL_INLINE explicit Fixed(const Block& block) : cells(block.cells.step) {
    if constexpr (kCells == 4) {
      cells.steps[2] = block.lines.step - (R::kIndexed ? 0 : block.cells.step);
      if (R::kIndexed) cells.steps[3] = opaque(block.lines.step + block.cells.step);
    }
    next = block.input_step - cells.walked();
  }

  NNPOOL_INLINE typename R::Vector reduce(const R& r, Address& from) const {
    const typename R::Vector v = cells.reduce(r, from);
    advance(from, next);
    return v;
  }
};

/// Two or more lines of `kCells` cells.
template <typename R, int kCells>
struct Lines {
  static constexpr int kArea = 0;
  Cells<R, kCells> cells;
  Line more;
  Step next_line;
  Step next;

  NNPOOL_INLINE explicit Lines(const Block& block)
      : cells(block.cells.step),
        more{block.lines.count - 1, block.lines.step},
        next_line(more.step - cells.walked()),
        next(block.input_step - more.count * more.step - cells.walked()) {}

  NNPOOL_INLINE typename R::Vector reduce(const R& r, Address& from) const {
    typename R::Vector v = cells.reduce(r, from);
    repeat(
        more.count, from, more.step, NNPOOL_BODY {
          advance(from, next_line);
          v = cells.add(r, v, from);
        });
    advance(from, next);
    return v;
  }
};

/// Any window, an empty one too. Its lines are unrolled by `kUnroll` cells.
template <typename R, int kUnroll>
struct Any {
  static constexpr int kArea = 0;
  Cells<R, kUnroll> several;
  Step step;
  size_t singles;
  size_t runs;
  Index lines;
  Step next_line;
  Step next;

  NNPOOL_INLINE explicit Any(const Block& block)
      : several(block.cells.step),
        step(block.cells.step),
        singles(static_cast<size_t>(block.cells.count) % kUnroll),
        runs(static_cast<size_t>(block.cells.count) / kUnroll),
        lines(block.lines.count),
        next_line(block.lines.step - block.cells.count * step),
        next(block.input_step - lines * block.lines.step) {}

  NNPOOL_INLINE typename R::Vector reduce(const R& r, Address& from) const {
    typename R::Vector v = r.none();
    const auto single = NNPOOL_BODY {
      v = r.add(v, at(from + several.steps[0]));
      advance(from, step);
    };
    for (Index left = lines; left != 0; --left) {
      if (kUnroll == 2 && singles != 0) single();
      if (kUnroll > 2 && singles != 0) repeat(singles, from, step, single);
      if (kUnroll == 1 || runs != 0) {
        repeat(
            runs, from, kUnroll * step, NNPOOL_BODY {
              v = several.add(r, v, from);
              advance(from, R::kIndexed ? kUnroll * step : step);
            });
      }
      advance(from, next_line);
    }
    advance(from, next);
    return v;
  }
};

/// One output from long, contiguous lines: `Wide` runs along each, and one lane takes its tail.
template <typename R, typename Wide>
struct Along {
  static constexpr int kArea = 0;
  const Block& block;

  NNPOOL_INLINE explicit Along(const Block& of) : block(of) {}

  NNPOOL_INLINE int32_t reduce(const R& r, Address& from) const {
    constexpr Index kSize = sizeof(typename R::Element);
    const Wide wide(block);
    const auto count = static_cast<size_t>(block.cells.count);
    typename Wide::Vector vector = wide.none();
    int32_t tails = r.none();
    for (Index line = 0; line < block.lines.count; ++line) {
      const uint8_t* cell = at(from + line * block.lines.step);
      for (size_t left = count / Wide::kLanes; left != 0; --left, cell += Wide::kLanes * kSize) {
        vector = wide.add(vector, cell);
      }
      for (size_t left = count % Wide::kLanes; left != 0; --left, cell += kSize) {
        tails = r.add(tails, cell);
      }
    }
    from += block.input_step;
    return r.merge(tails, wide.fold(vector, count / Wide::kLanes * block.lines.count));
  }
};

/// One channel at stride 2. The lines are reduced as they lie; then the even lanes hold each
/// window's first column and the odd lanes its second. A third is the odd lanes of the same, one
/// cell on, so that nothing past a window is read.
template <typename R, int kLines, int kCells>
struct Halving {
  static constexpr int kArea = kLines * kCells;
  Cells<R, kLines> column;
  Step next;

  NNPOOL_INLINE explicit Halving(const Block& block)
      : column(block.lines.step), next(block.input_step - column.walked()) {}

  NNPOOL_INLINE typename R::Vector reduce(const R& r, Address& from) const {
    Address beside = from + sizeof(typename R::Element);
    typename R::Vector v = column.reduce(r, from);
    v = r.merge(v, r.odds(v));
    if constexpr (kCells == 3) v = r.merge(v, r.odds(column.reduce(r, beside)));
    advance(from, next);
    return v;
  }
};

/// Runs `inner`, which moves both addresses over the block's inner loop, at each step of the outer.
template <typename Inner>
NNPOOL_INLINE void for_outer(const Block& block, Address& from, Address& to, Inner inner) {
  do {
    inner();
    // Side by side, the two loads become one.
    const Step input_skip = block.input_skip;
    const Step output_skip = block.output_skip;
    advance(from, input_skip);
    advance(to, output_skip);
  } while (to != block.output_end);
}

template <typename R, typename Window>
void sweep(const Block& block, Address from, Address to) noexcept {
  const auto finisher = R::template finisher<Window::kArea>(block);
  const R r(block);
  const Window window(block);
  const Step step = block.output_step;
  for_outer(
      block, from, to, NNPOOL_BODY {
        repeat(
            block.count, to, step, NNPOOL_BODY {
              const typename R::Vector v = window.reduce(r, from);
              r.template store<Window::kArea>(at(to), v, finisher);
              advance(to, step);
            });
      });
}

/// Square windows of `kLines` lines that start `kStride` lines apart. Each line is reduced once,
/// and kept in a register for the windows that share it.
template <typename R, int kLines, int kStride>
void slide(const Block& block, Address from, Address to) noexcept {
  using Vector = typename R::Vector;
  constexpr int kArea = kLines * kLines;
  constexpr int kKept = kLines - kStride;
  const auto finisher = R::template finisher<kArea>(block);
  const R r(block);
  const Cells<R, kLines> cells(block.cells.step);
  const Step next_line = block.lines.step - cells.walked();
  const Step step = block.output_step;

  const auto reduce_line = NNPOOL_BODY {
    const Vector v = cells.reduce(r, from);
    advance(from, next_line);
    return v;
  };
  for_outer(
      block, from, to, NNPOOL_BODY {
        // `kept[i]` is the reduction of the last `kKept - i` lines.
        Vector kept[kKept];
        const auto keep = [&](Vector line) __attribute__((always_inline)) {
#pragma GCC unroll 8
          for (int i = 0; i < kKept - 1; ++i) kept[i] = r.merge(kept[i + 1], line);
          kept[kKept - 1] = line;
        };
#pragma GCC unroll 8
        for (Vector& unfilled : kept) unfilled = r.none();
        for (int left = kKept > 1 ? opaque(kKept) : 1; left != 0; --left) keep(reduce_line());
        repeat(
            block.count, to, step, NNPOOL_BODY {
              Vector v = kept[0];
              if constexpr (kStride == 2) {
                v = cells.add(r, v, from);
                advance(from, next_line);
              }
              const Vector line = reduce_line();
              r.template store<kArea>(at(to), r.merge(v, line), finisher);
              keep(line);
              advance(to, step);
            });
        from -= kKept * block.lines.step;
      });
}

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_SWEEPS_H_
