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
};

/// A window's cells `[first, end)`, as offsets.
struct Interval {
  Index first;
  Index end;
};

/// Overlapping windows along one axis, none empty and each no earlier than the one before.
struct Sweep {
  const uint8_t* in;
  uint8_t* out;
  Loop rows;
  /// The windows, and the steps between cells and between outputs.
  Loop axis;
  Index line;
  const Interval* windows;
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

/// Reads of `kReach` bytes that would cross an end of the input go to padded copies of its ends.
struct Source {
  static constexpr Index kReach = 3 * kMostVectorBytes;
  const uint8_t* tensor;
  /// Offsets in `[0, safe_end)` are read in place.
  Index safe_end;
  /// The copies of the bytes at offsets 0 and `safe_end`.
  const uint8_t* head;
  const uint8_t* tail;
};

/// The same output rows of several one-channel planes.
struct Band {
  Source source;
  /// The offset of the first plane, and the first output row of the band in it.
  Index in;
  uint8_t* out;
  Loop planes;
  Index height;
  Index width;
  Index out_width;
  Index pad_left;
  /// Where the first window starts, which may be above the plane.
  Index first_row;
  Index out_rows;
  /// The cells that each output row and column counts.
  const float* row_counts;
  const float* column_counts;
  /// Rows narrower than a vector that start after `last_whole` go to `spill` instead.
  const uint8_t* last_whole;
  uint8_t* spill;
  /// The next band, which is prefetched because walking down columns defeats the hardware.
  const uint8_t* in_ahead;
  const uint8_t* out_ahead;
};

/// The windows that have unrolled routines.
struct SmallWindow {
  int height;
  int width;
  int stride;
};
inline constexpr SmallWindow kSmallWindows[] = {{2, 2, 2}, {3, 3, 2}, {3, 3, 1}, {2, 2, 1}};
inline constexpr int kSmallWindowCount = sizeof kSmallWindows / sizeof kSmallWindows[0];

/// How many neighbouring pixels `small_pixels` computes at once. A block needs at least so many.
constexpr int pixels_at_once(SmallWindow window) { return window.stride == 1 ? 4 : 2; }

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
  AxisRoutines from_cells;
  AxisRoutines from_partials;
  Transpose to_lanes;
  Transpose from_lanes;
  Routine<Lines> finish;

  // From cells to outputs in one step; each is null where it does not pay.
  Index pixel_lanes;
  Routine<Block> pixels;
  Routine<Block> small_pixels[kSmallWindowCount];
  Routine<Band> small_planes[kSmallWindowCount];

  /// If set, these routines are right only where they meet no NaN, and raise the processor's
  /// invalid-operation flag when they do; `careful` then computes the tile again.
  const Routines* careful;
};

/// Each instruction set has one such function. `wide` asks for 64-bit totals.
using FindRoutines = const Routines&(const Pooling& pooling, bool wide);

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_ROUTINES_H_
