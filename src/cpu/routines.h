// Where templates end: the vector routines for one reduction, type and instruction set, as a table
// of function pointers over bytes. The kernels that call them are compiled once.
//
// A routine reads "cells" of the input or "partials", the unfinished totals in the workspace. A
// "line" is a contiguous run of either, and is what the vector lanes lie along.
#ifndef NNPOOL_CPU_ROUTINES_H_
#define NNPOOL_CPU_ROUTINES_H_

#include "cpu/bands.h"
#include "cpu/constants.h"
#include "cpu/lookahead.h"
#include "cpu/loop.h"
#include "cpu/thinning.h"

namespace nnpool::cpu {

/// The most taps in a `Block`: that many bytes sum in 16 bits, and floats in f32 to within 1e-5.
inline constexpr Index kMostTaps = 128;

/// What the routines of one tile share. All but the first two serve indices alone.
struct Context {
  const Constants* constants;
  /// Null where the cache or the hardware's prefetching is enough.
  Lookahead* lookahead;
  /// Positions count from `origin`, which is element `origin_index` of the input.
  const uint8_t* origin;
  Index origin_index;
  /// An index goes to the place in `indices` that its value has in `output`.
  const uint8_t* output;
  uint8_t* indices;
  /// The bytes from a partial value to its position.
  Index position_offset;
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
  /// Whether a 3x3 routine asks for its own next patches, which beats a `Lookahead` on wide pixels.
  bool prefetches = false;
};

/// A `Block` of at least one tap and one vector, with how the cells that it reads are numbered.
struct NumberedBlock {
  Block block;
  /// The index of the first cell, and the steps from it.
  Index first;
  Index row_step;
  Index pixel_step;
  Index channel_step;
  const int32_t* tap_steps;
};

/// A pick moves a unit: one partial, or a pair if they are bytes.
constexpr Index pick_bytes(Index partial_bytes) { return larger<Index>(partial_bytes, 2); }

/// How neighbouring outputs of a row are made from the `columns` cells of up to two vectors.
struct Picks {
  Index columns;
  Index outputs;
  /// For each tap along the row, a vector of the units that the outputs take. Where a window lacks
  /// the tap, that is the last unit, which is then past the columns.
  const uint8_t* units;
  Index taps;
  /// The columns that every output counts, or else 0 and those of each in the type of the partials.
  Index counted;
  alignas(double) uint8_t counts[kMostVectorBytes];
};

/// `rows x groups` vectors of outputs, whose windows have their rows at the same `taps` offsets.
struct PickedBlock {
  const uint8_t* in;
  uint8_t* out;
  Loop rows;
  Loop groups;
  const Index* offsets;
  Index taps;
  /// The rows that each window counts.
  Index counted;
  const Picks* picks;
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

/// At least `kOutputs` windows of at least as many cells, at stride 1 along one axis.
struct Slide {
  static constexpr Index kOutputs = 4;
  const uint8_t* in;
  uint8_t* out;
  Loop rows;
  Index line;
  /// The steps between cells and between outputs.
  Index in_step;
  Index out_step;
  /// The windows are clipped to the `cells` from `in` on. The first starts at `first_cell`.
  Index cells;
  Index first_cell;
  Index window;
  Index outputs;
};

/// `rows x pixels` windows of `cells` contiguous elements, at least a vector of them.
struct Spans {
  const uint8_t* in;
  uint8_t* out;
  Loop rows;
  Loop pixels;
  Index cells;
};

/// `rows x pixels` lines of partials to finish. Element `i` counts `counted * columns[i]` cells;
/// `columns` has the partials' type, and null stands for ones.
struct Lines {
  const uint8_t* in;
  uint8_t* out;
  Loop rows;
  Loop pixels;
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

/// The square windows that have unrolled routines over interleaved channels.
struct SmallWindow {
  int side;
  int stride;
};
inline constexpr SmallWindow kSmallWindows[] = {{2, 2}, {3, 2}, {3, 1}, {2, 1}};
inline constexpr int kSmallWindowCount = sizeof kSmallWindows / sizeof kSmallWindows[0];

template <typename Arguments>
using Routine = void (*)(const Context&, const Arguments&);
using Transpose = void (*)(const uint8_t* in, uint8_t* out, Matrix matrix);

/// Folds along one axis, into partials.
struct AxisRoutines {
  Routine<Block> direct;
  Routine<Sweep> sweep;
  /// Null for what is less common in networks.
  Routine<Slide> slide;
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
  /// A last pass that also finishes; null for what is less common in networks.
  Routine<Block> finish_pass;

  // From cells to outputs in one step; each is null where it does not pay.
  Index pixel_lanes;
  Routine<Block> pixels;
  Thin thin;
  Routine<Block> small_pixels[kSmallWindowCount];
  /// For a maximum with indices that propagates NaN.
  Routine<NumberedBlock> numbered_pixels;
  Routine<PickedBlock> picks;
  /// By stride, less one.
  Routine<Band> strips[kMostStripStride];
  /// For windows that are as high as they are wide, and for those of one row.
  Routine<Band> square_planes[kRowWindowCount];
  Routine<Band> flat_planes[kRowWindowCount];

  /// If set, these routines are right only where they meet no NaN, and raise the processor's
  /// invalid-operation flag when they do; `careful` then computes the tile again.
  const Routines* careful;
};

/// Each instruction set has one such function. `wide` asks for 64-bit totals.
using FindRoutines = const Routines&(const Pooling& pooling, bool wide);

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_ROUTINES_H_
