// What the traversals share: finding an item's window in the tables, and reading and writing
// vectors. A launch is one-dimensional, with items in the order of the output, so that neighbouring
// work-items touch neighbouring memory whatever the shape.

#define TENSORS                                                    \
  global const void* restrict input, global void* restrict output, \
      global const uchar* restrict tables
#define TABLE(type, offset) ((global const type*)(tables + (offset)))

typedef VECTOR(COUNT) Counts;

/// Takes the innermost coordinate off a flat index.
INLINE uint peel(uint* index, Divider divider) {
#if ON_CPU  // PoCL builds `mul_hi` from four multiplications.
  const uint high = (ulong)*index * divider.multiplier >> 32;
#else
  const uint high = mul_hi(*index, divider.multiplier);
#endif
  const uint quotient = (high + *index) >> divider.shift;
  const uint remainder = *index - quotient * divider.value;
  *index = quotient;
  return remainder;
}

/// An output's entry in the tables of an axis, and how far its window lies past that entry's.
typedef struct {
  uint entry;
  uint moved;
} Lookup;

INLINE Lookup look_up(const AxisTable* axis, uint output) {
  const uint repeats = min(max(output, axis->interior) - axis->interior, axis->repeats);
  const Lookup found = {output - repeats, repeats * axis->advance};
  return found;
}

typedef struct {
  uint first;
  uint depth;
  uint height;
  uint width;
  /// The product of the axes' factors in the divisor.
  COUNT counted;
} Window;

/// A window of one cell, before its axes are added.
INLINE Window cell_at(uint position) {
  const Window window = {.first = position, .depth = 1, .height = 1, .width = 1, .counted = 1};
  return window;
}

/// Adds one axis to a window, at the output `coordinate`. Returns the window's cells on that axis.
INLINE uint add_axis(const AxisTable* axis, global const uchar* tables, uint coordinate,
                     Window* window) {
  const Lookup found = look_up(axis, coordinate);
  const Span span = TABLE(Span, axis->spans)[found.entry];
  window->first += span.first + found.moved;
  if (HAS_TOTALS) window->counted *= TABLE(COUNT, axis->counts)[found.entry];
  return span.count;
}

INLINE Window window_of(const Pass* pass, global const uchar* tables, uint pixel, uint channel) {
  Window window = cell_at(channel);
  window.width = add_axis(&pass->width, tables, peel(&pixel, pass->width.outputs), &window);
  window.height = add_axis(&pass->height, tables, peel(&pixel, pass->height.outputs), &window);
  window.depth = add_axis(&pass->depth, tables, peel(&pixel, pass->depth.outputs), &window);
  window.first += pixel * pass->image_step;
  return window;
}

/// A loop with `row` at the first cell of each row of a window, in order.
#define FOR_EACH_ROW(row, pass, window)                                                 \
  for (uint z = 0; z < (window).depth; ++z)                                             \
    for (uint y = 0, row = (window).first + z * (pass).depth.step; y < (window).height; \
         ++y, row += (pass).height.step)

/// The channels of a pixel's `vector`. The last one steps back to end with the pixel, and then
/// stores only the lanes that no other has.
INLINE uint first_channel(const Pass* pass, uint vector, int2* lanes) {
  const uint channel = ALIGNED ? vector * LANES : min(vector * LANES, pass->channels - LANES);
  *lanes = (int2)((int)(vector * LANES - channel), LANES);
  return channel;
}

INLINE Totals load(const Pass* pass, global const void* input, uint at) {
  if (HAS_TOTALS && pass->reads_totals) return LOAD(TOTAL, (global const TOTAL*)input + at);
  return lift(&pass->rules, LOAD(ELEMENT, (global const ELEMENT*)input + at));
}

/// A lane whose position is outside the input gets some other cell, for the caller to mask.
INLINE Totals gather(const Pass* pass, global const void* input, Positions wanted) {
  const Positions at = min(wanted, (Positions)(pass->input_count - 1));
#define LANE_OF(type, lane) ((global const type*)input)[at.s##lane]
  if (HAS_TOTALS && pass->reads_totals) return (Totals)(EACH_LANE(LANE_OF, TOTAL));
  return lift(&pass->rules, (Elements)(EACH_LANE(LANE_OF, ELEMENT)));
}

INLINE Totals masked(const Pass* pass, Totals totals, VECTOR(MASK) live) {
  return live ? totals : identity(&pass->rules);
}

INLINE void store(const Pass* pass, global const uchar* tables, Totals totals, Counts counted,
                  global void* output, uint at, int2 lanes) {
  if (HAS_TOTALS && pass->writes_totals) {
    STORE_LANES(TOTAL, totals, output, at, lanes);
  } else {
    const COUNT least = *TABLE(COUNT, pass->least_divisor);
    finish(&pass->rules, totals, counted < least ? least : counted, output, at, lanes);
  }
}
