// The traversals for short windows. A work-item takes one vector of outputs down a strip of rows,
// in its registers. Overlapping windows meet there and in the cache, not in local memory, which on
// a Mali is main memory.

/// Where a work-item's vector lies along the width, in the input and in an output row.
typedef struct {
  /// Its window's first cell within an input row, and its cells along the width.
  uint first;
  uint cells;
  Counts counted;
  /// Its place in an output row, and the range of its lanes to store.
  uint at;
  int2 lanes;
  /// For `pool_rows`: its entry in the width's tables.
  uint entry;
} Column;

INLINE Totals row_of_channels(const Pass* pass, global const void* input, uint first, uint cells) {
  Totals totals = identity(&pass->rules);
  for (uint x = 0; x < cells; ++x) {
    totals = COMBINE(totals, load(pass, input, first + x * pass->width.step));
  }
  return totals;
}

/// With a stride of 1 or 2, whole vectors are loaded, straight across the ends of the row, and the
/// lanes that fall outside their windows are masked.
INLINE Totals row_of_outputs(const Pass* pass, global const void* input, global const uchar* tables,
                             uint first, const Column* column) {
  const uint cells = column->cells;
  global const VECTOR(MASK)* const masks =
      TABLE(VECTOR(MASK), pass->lane_masks) + column->entry * cells;
  Totals totals = identity(&pass->rules);
#define ADD(x, values) totals = COMBINE(totals, masked(pass, values, masks[x]))
  if (first >= pass->vector_limit) {
    const Positions starts = first + TABLE(Positions, pass->lane_starts)[column->entry];
    for (uint x = 0; x < cells; ++x) ADD(x, gather(pass, input, starts + x * pass->width.step));
  } else if (pass->lane_stride == 1) {
    for (uint x = 0; x < cells; ++x) ADD(x, load(pass, input, first + x * pass->width.step));
  } else {
    // Two vectors hold two cells of each window, in their even and in their odd lanes.
    for (uint x = 0; x < cells; x += 2) {
      const Totals left = load(pass, input, first + x);
      const Totals right = load(pass, input, first + x + LANES);
      ADD(x, (Totals)(left.even, right.even));
      if (x + 1 < cells) ADD(x + 1, (Totals)(left.odd, right.odd));
    }
  }
  return totals;
}

/// The last two input rows stay in registers, so a 3x3 window at stride 1 loads one new row for
/// each output, and at stride 2 it loads two.
INLINE void pool_strip(global const void* input, global void* output, global const uchar* tables,
                       const Pass* pass, uint index, const Column* column, bool of_channels) {
  const uint top = peel(&index, pass->strips) * pass->strip_rows;
  const uint bottom = min(top + pass->strip_rows, pass->height.outputs.value);
  uint at = (index * pass->height.outputs.value + top) * pass->row_length + column->at;
  Window slab = cell_at(0);
  slab.depth = add_axis(&pass->depth, tables, peel(&index, pass->depth.outputs), &slab);
  slab.first += index * pass->image_step;

  Totals older = 0;
  Totals newer = 0;
  uint older_row = UINT_MAX;
  uint newer_row = UINT_MAX;
  for (uint output_row = top; output_row < bottom; ++output_row, at += pass->row_length) {
    Window window = slab;
    window.height = add_axis(&pass->height, tables, output_row, &window);
    Totals totals = identity(&pass->rules);
    FOR_EACH_ROW(row, *pass, window) {
      if (row != older_row && row != newer_row) {
        older = newer;
        older_row = newer_row;
        newer = of_channels ? row_of_channels(pass, input, row + column->first, column->cells)
                            : row_of_outputs(pass, input, tables, row + column->first, column);
        newer_row = row;
      }
      totals = COMBINE(totals, row == newer_row ? newer : older);
    }
    store(pass, tables, totals, column->counted * window.counted, output, at, column->lanes);
  }
}

/// A vector is neighbouring channels of one pixel. It needs `channels >= LANES`.
kernel void pool_channels(TENSORS, const Pass pass) {
  uint index = get_global_id(0);
  if (index >= pass.items) return;
  int2 lanes;
  const uint channel = first_channel(&pass, peel(&index, pass.per_pixel), &lanes);
  const uint x = peel(&index, pass.width.outputs);
  Window window = cell_at(channel);
  const uint cells = add_axis(&pass.width, tables, x, &window);
  const Column column = {.first = window.first,
                         .cells = cells,
                         .counted = (Counts)window.counted,
                         .at = x * pass.channels + channel,
                         .lanes = lanes};
  pool_strip(input, output, tables, &pass, index, &column, true);
}

/// A vector is neighbouring elements of one output row: for channels first, or few channels.
kernel void pool_rows(TENSORS, const Pass pass) {
  uint index = get_global_id(0);
  if (index >= pass.items) return;
  const uint at = peel(&index, pass.width.outputs) * LANES;
  const Lookup found = look_up(&pass.width, at / LANES);
  const Span span = TABLE(Span, pass.width.spans)[found.entry];
  const Counts counted = HAS_TOTALS ? TABLE(Counts, pass.width.counts)[found.entry] : (COUNT)1;
  const int2 lanes = (int2)(0, (int)min(pass.row_length - at, (uint)LANES));
  const Column column = {.first = span.first + found.moved,
                         .cells = span.count,
                         .counted = counted,
                         .at = at,
                         .lanes = lanes,
                         .entry = found.entry};
  pool_strip(input, output, tables, &pass, index, &column, false);
}
