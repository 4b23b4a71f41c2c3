// Where templates end: the vector routines for one reduction, type and instruction set, as a table
// of function pointers over bytes. The kernels that call them are compiled once.
//
// A routine reads "cells" of the input or "partials", the unfinished totals in the workspace. A
// "line" is a contiguous run of either, and is what the vector lanes lie along.
#ifndef NNPOOL_CPU_ROUTINES_H_
#define NNPOOL_CPU_ROUTINES_H_

#include "cpu/constants.h"
#include "nnpool/pooling.h"

namespace nnpool::cpu {

inline constexpr Index kMostVectorBytes = 64;
inline constexpr Index kMostLanes = 64;
/// The most taps in a `Block`: that many bytes sum in 16 bits, and floats in f32 to within 1e-5.
inline constexpr Index kMostTaps = 128;

/// What the routines of one tile share. All but the constants serve indices alone.
struct Context {
  const Constants* constants;
  /// Positions count from `origin`, which is element `origin_index` of the input.
  const uint8_t* origin;
  Index origin_index;
  /// An index goes to the place in `indices` that its value has in `output`.
  const uint8_t* output;
  uint8_t* indices;
  /// The bytes from a partial value to its position.
  Index position_offset;
};

/// Steps are in bytes, here and below.
struct Loop {
  Index count = 1;
  Index in_step = 0;
  Index out_step = 0;
};

/// `rows x pixels` lines of `line` elements, each the fold of the lines at the same `taps` offsets.
/// A line shorter than a vector is read and written as a whole vector, pixel after pixel.
struct Block {
  const uint8_t* in;
  uint8_t* out;
  Loop rows;
  Loop pixels;
  Index line;
  const Index* offsets;
  Index taps;
  /// The cells that each window counts, for a routine that finishes.
  Index counted;
  /// For a routine that writes one line of partials: earlier partials to fold in, or null.
  const uint8_t* carried;
};

/// Neighbouring windows that each start before the cell at offset `cell`, and reach it or end just
/// before it. The last `prefixes` of them reach it.
struct Pivot {
  Index cell;
  Index last_output;
  Index suffixes;
  Index prefixes;
};

/// Overlapping windows along one axis, in groups round their pivots.
struct Sweep {
  const uint8_t* in;
  uint8_t* out;
  Loop rows;
  Index line;
  /// The steps between cells and between outputs.
  Index in_step;
  Index out_step;
  const Pivot* pivots;
  const Pivot* pivots_end;
  /// For each pivot, the offsets of its windows' first cells, from the last window back, and then
  /// those of the last cells of its prefixes, in order.
  const Index* reaches;
};

/// `rows x pixels` windows of `cells` contiguous elements, at least a vector of them.
struct Spans {
  const uint8_t* in;
  uint8_t* out;
  Loop rows;
  Loop pixels;
  Index cells;
};

/// Lines of partials to finish. Element `i` counts `counted * columns[i]` cells; `columns` has the
/// partials' type, and null stands for ones.
struct Lines {
  const uint8_t* in;
  uint8_t* out;
  Loop rows;
  Index line;
  Index counted;
  const uint8_t* columns;
};

/// `rows` (whole vectors of them) by `columns` partials at `pitch` bytes, and their dense
/// transpose. Fewer columns than 16 bytes are moved as 16 bytes.
struct Matrix {
  Index rows;
  Index columns;
  Index pitch;
};

/// A vector that would cross an end of the input is read from a padded copy of that end.
struct Source {
  /// The most bytes by which a read passes the end of a row.
  static constexpr Index kOverrun = 4 * kMostVectorBytes;
  const uint8_t* tensor;
  /// Offsets in `[0, safe_end)` are read in place.
  Index safe_end;
  /// The copies of the bytes at offsets 0 and `safe_end`.
  const uint8_t* head;
  const uint8_t* tail;
};

/// A vector of outputs that starts after `last_whole` is written as far into `bytes` instead.
struct Spill {
  uint8_t* last_whole;
  /// Where the first such vector belongs, or null.
  uint8_t* first;
  uint8_t bytes[2 * kMostVectorBytes];
};

/// The most input rows in a window over planes: each is a stream for the hardware to prefetch.
inline constexpr Index kMostRows = 9;

/// Consecutive output rows whose windows have the same input rows, a stride apart.
struct RowRun {
  Index outputs;
  /// The offset of the first window's first row in its plane, and of each row from that one.
  Index in;
  Index offsets[kMostRows];
  Index taps;
  float counted;
};

inline constexpr Index kBlankBytes = 4 * kMostVectorBytes;

/// The same outputs of several one-channel planes: some rows, or a part of one.
struct Band {
  Source source;
  /// `kBlankBytes` of cells that add nothing to a total.
  const uint8_t* blank;
  Spill* spill;
  /// The offset of the first plane, at the column `anchor`.
  Index in;
  uint8_t* out;
  Loop planes;
  const RowRun* runs;
  Index run_count;
  /// Whether the windows are as high as they are wide, and one deep.
  bool square;
  /// The steps from one output row to the next.
  Loop rows;
  /// The first output's `RowWindow::left`-th column, and how many columns there are from it on.
  Index anchor;
  Index available;
  Index outputs;
  /// The columns that each output counts: the first vector's, and all from `clipped` on.
  const float* first_counts;
  const float* last_counts;
  Index clipped;
};

/// The square windows that have unrolled routines over interleaved channels.
struct SmallWindow {
  int side;
  int stride;
};
inline constexpr SmallWindow kSmallWindows[] = {{2, 2}, {3, 2}, {3, 1}, {2, 1}};
inline constexpr int kSmallWindowCount = sizeof kSmallWindows / sizeof kSmallWindows[0];

/// The windows along a row that have routines over planes. A window is `stride` columns of its own,
/// `left` of those before them and the rest from those after.
struct RowWindow {
  int width;
  int stride;
  int left;
};
inline constexpr RowWindow kRowWindows[] = {{2, 2, 0}, {3, 2, 0}, {3, 2, 1}, {4, 4, 0},
                                            {2, 1, 0}, {3, 1, 1}, {5, 1, 2}};
inline constexpr int kRowWindowCount = sizeof kRowWindows / sizeof kRowWindows[0];

template <typename Arguments>
using Routine = void (*)(const Context&, const Arguments&);
using Transpose = void (*)(const uint8_t* in, uint8_t* out, Matrix matrix);

/// Folds along one axis, into partials.
struct AxisRoutines {
  Routine<Block> direct;
  Routine<Sweep> sweep;
  /// Null with indices.
  Routine<Spans> spans;
};

struct Routines {
  // Any layer, one axis at a time.
  Index lanes;
  Index partial_bytes;
  /// Whether a cell is its own partial.
  bool cells_are_partials;
  /// Whether, without a clamp, a partial is its own output.
  bool partials_are_outputs;
  AxisRoutines from_cells;
  AxisRoutines from_partials;
  Transpose to_lanes;
  Transpose from_lanes;
  Routine<Lines> finish;

  // From cells to outputs in one step; each is null where it does not pay.
  Index pixel_lanes;
  Routine<Block> pixels;
  Routine<Block> small_pixels[kSmallWindowCount];
  Routine<Band> planes[kRowWindowCount];

  /// If set, these routines are right only where they meet no NaN, and raise the processor's
  /// invalid-operation flag when they do; `careful` then computes the tile again.
  const Routines* careful;
};

/// Each instruction set has one such function. `wide` asks for 64-bit totals.
using FindRoutines = const Routines&(const Pooling& pooling, bool wide);

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_ROUTINES_H_
