// The traversals for long windows on one axis, global pooling above all: a team of work-items
// shares a window, and reduces it through local memory. Work-groups and teams are powers of two.

/// A total of any number of terms. Floats carry Kahan's compensation, so that the error does not
/// grow with the window.
typedef struct {
  Totals totals;
  Totals excess;
} Accumulator;

INLINE void accumulate(Accumulator* sum, Totals term) {
#if TOTALS_ROUND
  const Totals corrected = term - sum->excess;
  const Totals totals = sum->totals + corrected;
  const Totals excess = (totals - sum->totals) - corrected;
  // Compensating an infinity would turn it into NaN.
  sum->excess = fabs(excess) <= FLT_MAX ? excess : 0.0F;
  sum->totals = totals;
#else
  sum->totals = COMBINE(sum->totals, term);
#endif
}

/// Reduces every `team`-th of `count` vectors that lie `step` apart, from the `member`-th on. Four
/// loads are in flight at once.
INLINE Totals reduce_vectors(const Pass* pass, global const void* input, uint first, uint step,
                             uint count, uint member) {
  const uint team = 1 << pass->team_shift;
  const uint leap = step * team;
  Accumulator sum = {identity(&pass->rules), 0};
  uint at = first + member * step;
  uint i = member;
  for (; i + 3 * team < count; i += 4 * team, at += 4 * leap) {
    const Totals front = COMBINE(load(pass, input, at), load(pass, input, at + leap));
    const Totals back = COMBINE(load(pass, input, at + 2 * leap), load(pass, input, at + 3 * leap));
    accumulate(&sum, COMBINE(front, back));
  }
  for (; i < count; i += team, at += leap) accumulate(&sum, load(pass, input, at));
  return sum.totals;
}

/// Gives member 0 the total of its team, whose members are `spacing` apart in the work-group.
INLINE Totals reduce_team(const Pass* pass, local Totals* shared, Totals totals, uint member,
                          uint spacing) {
#if !ON_CPU
  for (uint rest = (1 << pass->team_shift) / 2; rest > 0; rest /= 2) {
    if (member >= rest && member < 2 * rest) shared[get_local_id(0)] = totals;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member < rest) totals = COMBINE(totals, shared[get_local_id(0) + rest * spacing]);
  }
#endif
  return totals;
}

/// One part of a window. The output has the parts of each window side by side, for the next launch.
INLINE Window part_of(const Pass* pass, global const uchar* tables, uint output_pixel,
                      uint channel) {
  const uint skipped = peel(&output_pixel, pass->parts) * pass->share;
  Window window = window_of(pass, tables, output_pixel, channel);
  window.first += skipped * pass->width.step;
  window.width = min(sub_sat(window.width, skipped), pass->share);
  return window;
}

/// A vector is neighbouring channels, and neighbouring work-items are in different teams, so that
/// they read one pixel between them. It needs `channels >= LANES`.
kernel void reduce_channels(TENSORS, const Pass pass, local Totals* shared) {
  const uint teams = get_local_size(0) >> pass.team_shift;
  const uint member = (uint)get_local_id(0) / teams;
  const uint item = get_group_id(0) * teams + (get_local_id(0) & (teams - 1));
  // Work-items past the end stay, to meet the barriers.
  const bool live = item < pass.items;
  uint pixel = live ? item : 0;
  int2 lanes;
  const uint channel = first_channel(&pass, peel(&pixel, pass.per_pixel), &lanes);
  const Window window = part_of(&pass, tables, pixel, channel);

  const uint cells = live ? window.width : 0;
  Totals totals = reduce_vectors(&pass, input, window.first, pass.width.step, cells, member);
  totals = reduce_team(&pass, shared, totals, member, teams);
  if (live && member == 0) {
    store(&pass, tables, totals, window.counted, output, pixel * pass.channels + channel, lanes);
  }
}

/// A vector is neighbouring cells of one window, and neighbouring work-items are in one team: for
/// channels first, or few channels.
kernel void reduce_cells(TENSORS, const Pass pass, local Totals* shared) {
  const uint team = 1 << pass.team_shift;
  const uint member = get_local_id(0) & (team - 1);
  const uint item = get_global_id(0) >> pass.team_shift;
  const bool live = item < pass.items;
  uint pixel = live ? item : 0;
  const uint channel = peel(&pixel, pass.per_pixel);
  const Window window = part_of(&pass, tables, pixel, channel);

  const uint cells = live ? window.width : 0;
  const uint step = pass.width.step;
  const uint whole = step == 1 ? cells / LANES : 0;
  Accumulator sum = {reduce_vectors(&pass, input, window.first, LANES, whole, member), 0};
  // The tail of a contiguous window, or all of one whose cells lie apart.
  for (uint i = (whole + member) * LANES; i < cells; i += team * LANES) {
    const Positions cell = i + LANE_NUMBERS;
    const bool contiguous = step == 1 && window.first + i + LANES <= pass.input_count;
    const Totals loaded = contiguous ? load(&pass, input, window.first + i)
                                     : gather(&pass, input, window.first + cell * step);
    accumulate(&sum, masked(&pass, loaded, CONVERT(MASK, cell < cells)));
  }
  const Totals totals = reduce_team(&pass, shared, sum.totals, member, 1);
  if (live && member == 0) {
    const TOTAL total = ACROSS(COMBINE, totals);
    store(&pass, tables, total, window.counted, output, item, (int2)(0, 1));
  }
}
