// What the plane kernel hands to its vector routines: rows of one-channel planes, in the order of
// memory. A row's last vector runs over into the next row, which is written after it.
#ifndef NNPOOL_CPU_BANDS_H_
#define NNPOOL_CPU_BANDS_H_

#include "core/numbers.h"
#include "cpu/loop.h"

namespace nnpool::cpu {

/// The most input rows in a window over planes: each is a stream for the hardware to prefetch.
inline constexpr Index kMostRows = 9;
/// The most runs in a plane: the whole windows, and each clipped one.
inline constexpr Index kMostRuns = 2 * kMostRows;

/// Consecutive output rows whose windows have the same input rows, a stride apart.
struct RowRun {
  Index outputs;
  /// The offset of the first window's first row in its plane, and of each row from that one. The
  /// last row repeats up to the height of a whole window.
  Index in;
  Index offsets[kMostRows];
  Index taps;
  Index counted;
};

/// A window along a row, as `blocks` strides of columns. Bit `i` of a set stands for a block's
/// column `i`, and bit 0 is always set.
struct Phases {
  Index blocks;
  unsigned whole_block;
  unsigned last_block;
};

/// The columns that each output of a row counts, in the type of the partials.
struct ColumnCounts {
  /// From the row's first output, and from the output `last_begin`, before which none is clipped on
  /// the right.
  const uint8_t* first;
  const uint8_t* last;
  Index last_begin;
};

class Ends;

struct Band {
  const uint8_t* input;
  Ends* ends;
  /// A row of cells that add nothing to a total.
  const uint8_t* blank;
  /// The offset of the first plane, and the step to the next.
  Index in;
  Index plane_step;
  uint8_t* out;
  /// The output rows, which may end within a plane, and the steps between those of a run.
  Loop rows;
  const RowRun* runs;
  Index run_count;
  /// A row has `width` columns. The window of the first of its `outputs` starts at `first_column`.
  Index width;
  Index first_column;
  Index first_output;
  Index outputs;
  Phases phases;
  ColumnCounts counts;
};

/// The strides that have routines for any window along a row.
inline constexpr int kMostStripStride = 4;

/// The windows along a row that have unrolled routines. A window is `stride` columns of its own,
/// `left` of those before them and the rest from those after.
struct RowWindow {
  int width;
  int stride;
  int left;
};
inline constexpr RowWindow kRowWindows[] = {{2, 2, 0}, {3, 2, 0}, {3, 2, 1}, {4, 4, 0},
                                            {2, 1, 0}, {3, 1, 1}, {5, 1, 2}};
inline constexpr int kRowWindowCount = sizeof kRowWindows / sizeof kRowWindows[0];

/// How many groups of `stride` vectors an unrolled routine reads, of a row that has `columns` from
/// the first output's own on.
constexpr Index groups_read(const RowWindow& window, Index lanes, Index columns, Index outputs) {
  const bool reaches_right = window.width > window.stride + window.left;
  return smaller(ceil_div(columns, window.stride * lanes),
                 ceil_div(outputs, lanes) + (reaches_right ? 1 : 0));
}

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_BANDS_H_
