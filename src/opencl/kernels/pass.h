// What the host tells one kernel launch. This file is both C++ and OpenCL C, and every field has
// 32 bits, so the two agree on its layout. Positions count elements; tables are found by their
// offset in bytes into the plan's one buffer of tables.
#ifndef NNPOOL_OPENCL_KERNELS_PASS_H_
#define NNPOOL_OPENCL_KERNELS_PASS_H_

#ifdef __cplusplus
#include <cstdint>
namespace nnpool::opencl {
#endif

/// Divides by `value` with a multiplication and a shift. Exact for dividends below 2^31.
typedef struct {
  uint32_t value;
  uint32_t multiplier;
  uint32_t shift;
} Divider;

/// A clipped window: where its first cell is, and how many it has.
typedef struct {
  uint32_t first;
  uint32_t count;
} Span;

/// The windows of one axis, from the core's geometry. Those inside the input differ only in their
/// position, so they share the entry `interior`, and the tables hold little more than the borders.
typedef struct {
  Divider outputs;
  /// From one cell of a window to the next.
  uint32_t step;
  /// A `Span` for each entry.
  uint32_t spans;
  /// For each entry, its factor in the divisor.
  uint32_t counts;
  uint32_t interior;
  /// How many more outputs use the entry `interior`, each `advance` further on than the last.
  uint32_t repeats;
  uint32_t advance;
} AxisTable;

/// Every rule that is not worth a program of its own. Each reduction's file says what they mean.
typedef struct {
  /// Exclusive-ored into each cell.
  int32_t flip;
  /// The clamp: keys for an extreme, else stored integers or the bits of an f32.
  int32_t low;
  int32_t high;
  /// Added to an integer result after it is rounded.
  int32_t offset;

  // Extremes.
  int32_t magnitude;
  int32_t rotation;
  int32_t identity;
  int32_t last_number;

  // Totals.
  uint32_t squares;
  uint32_t divides;
  int32_t center;
  int32_t origin;
  int32_t shift;
  int32_t even_threshold;
  int32_t odd_threshold;
  uint32_t rounding;
  uint32_t shifts_divisor;

  // Ordered folds: fixed point, or floating point if `fraction_bits` is 0.
  int32_t fraction_bits;
  float scale;
} Rules;

/// A pooling of `[images, depth, height, width, channels]`, in which "images" and "channels" stand
/// for all the dimensions outside and inside the pooled ones.
typedef struct {
  /// How many pieces of work there are. The launch is rounded up to whole work-groups.
  uint32_t items;
  uint32_t input_count;
  uint32_t image_step;
  uint32_t channels;
  /// The items in one output pixel.
  Divider per_pixel;
  AxisTable depth;
  AxisTable height;
  AxisTable width;
  /// The table that holds the divisor of a window that counts no cell.
  uint32_t least_divisor;
  /// Whether the input, or the output, holds the unfinished totals that pass between launches.
  uint32_t reads_totals;
  uint32_t writes_totals;

  // windows.cl: the output's height is cut into `strips` of `strip_rows`.
  Divider strips;
  uint32_t strip_rows;
  /// The elements in one output row.
  uint32_t row_length;

  // `pool_rows`: an entry of `width` is a vector of neighbouring outputs.
  /// The distance between neighbouring lanes' cells if it is always 1 or always 2, else 0.
  uint32_t lane_stride;
  /// A row of a window can be loaded as whole vectors if it starts before this position.
  uint32_t vector_limit;
  /// For each entry, how far each lane's first cell is from lane 0's.
  uint32_t lane_starts;
  /// For each entry and each step through the window, the lanes that have a cell there.
  uint32_t lane_masks;

  // teams.cl: a window is cut into `parts` of `share` cells, each for a team of work-items.
  Divider parts;
  uint32_t share;
  /// A team has 2^team_shift members.
  uint32_t team_shift;

  Rules rules;
} Pass;

#ifdef __cplusplus
}  // namespace nnpool::opencl
#endif

#endif  // NNPOOL_OPENCL_KERNELS_PASS_H_
