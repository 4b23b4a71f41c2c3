// The traversals for short windows: a work-item reduces one vector of outputs in its registers.
// Overlapping windows meet in the cache, not in local memory, which on a Mali is main memory.

/// A vector is neighbouring channels of one pixel. It needs `channels >= LANES`.
kernel void pool_channels(TENSORS, const Pass pass) {
  uint pixel = get_global_id(0);
  if (pixel >= pass.items) return;
  int2 lanes;
  const uint channel = first_channel(&pass, peel(&pixel, pass.per_pixel), &lanes);
  const Window window = window_of(&pass, tables, pixel, channel);

  Totals totals = identity(&pass.rules);
  FOR_EACH_ROW(row, pass, window) {
    for (uint x = 0; x < window.width; ++x) {
      totals = COMBINE(totals, load(&pass, input, row + x * pass.width.step));
    }
  }
  store(&pass, tables, totals, window.counted, output, pixel * pass.channels + channel, lanes);
}

/// A vector is neighbouring elements of one output row: for channels first, or few channels.
///
/// The lanes share their rows, so a column of the window is reduced first and then masked once.
/// With a stride of 1 or 2, whole vectors are loaded, straight across the ends of a row.
kernel void pool_rows(TENSORS, const Pass pass) {
  uint output_row = get_global_id(0);
  if (output_row >= pass.items) return;
  const uint vector = peel(&output_row, pass.width.outputs);
  const Lookup found = look_up(&pass.width, vector);
  const Span span = TABLE(Span, pass.width.spans)[found.entry];
  global const VECTOR(char)* const masks =
      TABLE(VECTOR(char), pass.lane_masks) + found.entry * span.count;
  Window window = {span.first + found.moved, 1, 1, span.count, 1};
  add_row(&pass, tables, output_row, &window);

  const Totals nothing = identity(&pass.rules);
  Totals totals = nothing;
#define ADD_COLUMN(x, column) \
  totals = COMBINE(totals, masked(&pass, column, CONVERT(MASK, masks[x])))
  if (pass.lane_stride == 1) {
    for (uint x = 0; x < window.width; ++x) {
      Totals column = nothing;
      FOR_EACH_ROW(row, pass, window) {
        column = COMBINE(column, load_anywhere(&pass, input, row + x * pass.width.step));
      }
      ADD_COLUMN(x, column);
    }
  } else if (pass.lane_stride == 2) {
    // Two vectors hold two columns, in their even and in their odd lanes.
    for (uint x = 0; x < window.width; x += 2) {
      Totals left = nothing;
      Totals right = nothing;
      FOR_EACH_ROW(row, pass, window) {
        left = COMBINE(left, load_anywhere(&pass, input, row + x));
        right = COMBINE(right, load_anywhere(&pass, input, row + x + LANES));
      }
      ADD_COLUMN(x, (Totals)(left.even, right.even));
      if (x + 1 < window.width) ADD_COLUMN(x + 1, (Totals)(left.odd, right.odd));
    }
  } else {
    const Positions starts = TABLE(Positions, pass.lane_starts)[found.entry];
    for (uint x = 0; x < window.width; ++x) {
      Totals column = nothing;
      FOR_EACH_ROW(row, pass, window) {
        column = COMBINE(column, gather(&pass, input, starts + (row + x * pass.width.step)));
      }
      ADD_COLUMN(x, column);
    }
  }

  const uint at = vector * LANES;
  const Counts counted = HAS_TOTALS ? TABLE(Counts, pass.width.counts)[found.entry] : (COUNT)1;
  store(&pass, tables, totals, counted * window.counted, output, output_row * pass.row_length + at,
        (int2)(0, (int)min(pass.row_length - at, (uint)LANES)));
}
