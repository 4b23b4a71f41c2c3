#include "cpu/plane_kernel.h"

#include "cpu/counts.h"
#include "cpu/ends.h"

namespace nnpool::cpu {
namespace {

constexpr Index kTileBytes = Index{64} << 10;

Phases phases_of(const Axis& axis) {
  const Index reach = extent(axis) - 1;
  Phases phases = {reach / axis.stride + 1, 0, 0};
  for (Index phase = 0; phase < axis.stride; phase += axis.dilation) {
    phases.whole_block |= 1U << phase;
    if (phase <= reach % axis.stride) phases.last_block |= 1U << phase;
  }
  return phases;
}

/// The place in `kRowWindows` of the first that can express the layer's window, or -1.
int row_window_of(const Nest& nest, const Routines& routines) {
  const Axis& row = nest[kWidth];
  const bool square = nest.first() == kHeight && nest[kHeight].window == row.window;
  if (routines.square_planes[0] == nullptr || row.dilation != 1) return -1;
  if (!square && nest.first() != kWidth) return -1;
  for (int i = 0; i < kRowWindowCount; ++i) {
    const RowWindow& window = kRowWindows[i];
    // Every output must have a column of its own in the row.
    if (row.window == window.width && row.stride == window.stride &&
        row.pad_before <= window.left &&
        (row.output_size - 1) * row.stride < row.size + row.pad_before - window.left) {
      return i;
    }
  }
  return -1;
}

}  // namespace

bool PlaneKernel::takes(const Nest& nest, const Routines& routines) {
  const Axis& row = nest[kWidth];
  if (nest.channels() != 1 || routines.strips[0] == nullptr || row.stride > kMostStripStride ||
      row.stride % row.dilation != 0 || nest[kHeight].window > kMostRows ||
      nest[kDepth].window > kMostRows / nest[kHeight].window ||
      nnpool::extent(nest[kHeight]) > kMostRows || nest.may_have_empty_windows()) {
    return false;
  }
  for (int d = kDepth; d <= kWidth; ++d) {
    if (nest[d].adaptive || nest[d].pad_before < 0) return false;
  }
  // Only a row's first group may start in the padding, and only its last two may be clipped.
  return phases_of(row).blocks - 1 <= routines.lanes / 2 && row.pad_before <= routines.lanes;
}

bool PlaneKernel::unrolls(const Nest& nest, const Routines& routines) {
  return row_window_of(nest, routines) >= 0;
}

PlaneKernel::PlaneKernel(const Pooling& pooling, const Routines& routines,
                         const char* instruction_set)
    : TiledKernel(pooling, routines, instruction_set),
      lanes_(routines.lanes),
      partial_bytes_(routines.partial_bytes),
      window_(row_window_of(nest(), routines)),
      phases_(phases_of(nest()[kWidth])) {
  const Nest& n = nest();
  cut_in_order(kTileBytes, kWidth, kMostLanes);
  if (window_ >= 0) find_end_rows();
  if (is_extreme(pooling.reduction)) return;
  count_columns(0, lanes_, first_counts_);
  count_columns(interior_end(n[kWidth]) - lanes_, 3 * lanes_, last_counts_);
  if (window_ >= 0 && n.fewest_cells(kHeight) < n[kHeight].window) {
    // A row is read from a vector before it to a group after it.
    blank_bytes_ = n.most_inputs(kWidth, extent(kWidth)) * n.in_step(kWidth) +
                   (kMostStripStride + 2) * kMostVectorBytes;
  }
}

/// Outputs that are not in the row count one column.
void PlaneKernel::count_columns(Index begin, Index count, uint8_t* counts) const {
  with_counts(partial_bytes_, counts, [&](auto* typed) {
    std::fill_n(typed, count, 1);
    const Index end = smaller(begin + count, nest()[kWidth].output_size);
    for (Index at = larger<Index>(begin, 0); at < end;) {
      const Run run = nest().run_at(kWidth, at, end);
      std::fill_n(typed + (at - begin), run.outputs, run.counted);
      at += run.outputs;
    }
  });
}

void PlaneKernel::find_end_rows() {
  const Nest& n = nest();
  const Axis& row = n[kWidth];
  const RowWindow& window = kRowWindows[window_];
  const Index height = n[kHeight].output_size;
  const Index rows = n[kImages].size * height;
  // The cell at which the first or the last input row of an output row starts.
  const auto row_start = [&](Index output, bool last) {
    const Window taps = window_at(n[kHeight], output % height);
    const Index y = taps.first + (last ? (taps.count - 1) * n.dilation(kHeight) : 0);
    return (output / height * n[kHeight].size + y) * row.size;
  };
  const Index anchor = window.left - row.pad_before;
  const Index groups = groups_read(window, lanes_, row.size - anchor, row.output_size);
  const Index read = anchor + groups * lanes_ * window.stride;
  const Index cells = n[kImages].size * n[kHeight].size * row.size;
  while (anchor > 0 && head_rows_ < rows && row_start(head_rows_, false) + anchor < lanes_) {
    ++head_rows_;
  }
  // Rows of a dilated window do not end in order, so this goes on for a window's height.
  for (Index back = 1; back <= smaller(rows, tail_rows_ + n.dilation(kHeight)); ++back) {
    if (read > cells - row_start(rows - back, true)) tail_rows_ = back;
  }
  spilling_rows_ = ceil_div(round_up(row.output_size, lanes_), row.output_size) - 1;
}

void PlaneKernel::fill_blank(uint8_t* blank) const {
  // Adding minus zero changes no float.
  const Pooling& pooling = constants().pooling;
  const int bits = 8 * static_cast<int>(size_of(pooling.type));
  const uint64_t ones = UINT64_MAX >> (64 - bits);
  const uint64_t cell = is_float(pooling.type) ? ones / 2 + 1 : pooling.input.zero_point & ones;
  std::fill_n(reinterpret_cast<uint64_t*>(blank), blank_bytes_ / sizeof cell,
              UINT64_MAX / ones * cell);
}

void PlaneKernel::run_tile(const Tile& tile) const {
  const Nest& n = nest();
  const Box& box = tile.box;
  Band band;
  band.input = tile.operands.input;
  band.blank = nullptr;
  if (blank_bytes_ > 0) {
    if (tile.first) fill_blank(tile.operands.workspace);
    band.blank = tile.operands.workspace + kMostVectorBytes;
  }
  band.plane_step = n.in_step(kImages);
  band.width = n[kWidth].size;
  band.first_output = box[kWidth].begin;
  band.first_column = band.first_output * n[kWidth].stride - n[kWidth].pad_before;
  band.outputs = box[kWidth].count;
  band.phases = phases_;
  band.counts = {first_counts_, last_counts_, interior_end(n[kWidth]) - lanes_};

  // A tile's output rows are consecutive, as they are numbered through the whole tensor.
  Index begin = 0;
  Index count = 1;
  Index rows = 1;
  for (int d = kImages; d < kWidth; ++d) {
    begin = begin * n[d].output_size + box[d].begin;
    count *= box[d].count;
    rows *= n[d].output_size;
  }
  const Index end = begin + count;
  const Routine<Band> strips = tile.routines.strips[n[kWidth].stride - 1];
  if (window_ < 0) return run_rows(tile, strips, band, begin, end);

  const Index room = tile.slice_end - tile.operands.output;
  const Index own_rows = room == n.out_bytes() ? rows : room / n.out_step(kHeight);
  Index safe_begin = clamped(head_rows_, Range<Index>{begin, end});
  Index safe_end = smaller(rows - tail_rows_, own_rows - spilling_rows_);
  // A long row is cut between whole vectors, so only its first and last parts come near an end.
  if (box[kWidth].begin > 0) safe_begin = begin;
  if (box[kWidth].end() + 2 * kMostLanes < n[kWidth].output_size) safe_end = end;
  safe_end = clamped(safe_end, Range<Index>{safe_begin, end});
  const auto& unrolled =
      n.first() == kWidth ? tile.routines.flat_planes : tile.routines.square_planes;
  if (begin < safe_begin) run_rows(tile, strips, band, begin, safe_begin);
  run_rows(tile, unrolled[window_], band, safe_begin, safe_end);
  if (safe_end < end) run_rows(tile, strips, band, safe_end, end);
}

/// Cuts the output rows `[begin, end)` into bands whose planes all have the same runs.
void PlaneKernel::run_rows(const Tile& tile, Routine<Band> routine, Band band, Index begin,
                           Index end) const {
  const Nest& n = nest();
  const Index height = n[kHeight].output_size;
  const Index depth = n[kDepth].output_size;
  RowRun runs[kMostRuns];
  band.runs = runs;
  for (; begin < end; begin += band.rows.count) {
    const Index plane = begin / height;
    const Index first = begin % height;
    const Index last = smaller(height, first + end - begin);
    const Run slices = n.run_at(kDepth, plane % depth, plane % depth + 1);
    band.in = plane / depth * n.in_step(kImages) + slices.window.first * n.in_step(kDepth);
    band.out =
        tile.operands.output + begin * n.out_step(kHeight) + band.first_output * n.out_step(kWidth);
    band.rows = {first == 0 && depth == 1 ? end - begin : last - first,
                 n.stride(kHeight) * n.in_step(kHeight), n.out_step(kHeight)};
    band.run_count = 0;
    for (Index y = first; y < last;) {
      const Run run = n.run_at(kHeight, y, last);
      RowRun& rows = runs[band.run_count++];
      rows.outputs = run.outputs;
      rows.in = run.window.first * n.in_step(kHeight);
      rows.counted = slices.counted * run.counted;
      rows.taps = list_taps({slices.window, run.window, {0, 1, 1}},
                            {n.tap_step(kDepth), n.tap_step(kHeight), 0}, rows.offsets);
      for (Index tap = rows.taps; tap < n[kHeight].window; ++tap) {
        rows.offsets[tap] = rows.offsets[tap - 1];
      }
      y += run.outputs;
    }
    // With one axis, the images are the rows of one run.
    if (n.first() == kWidth) runs[0].outputs = band.rows.count;
    Ends ends(band.input, n.in_bytes(), band.out, tile.slice_end - band.out);
    band.ends = &ends;
    routine(context_at(tile, 0), band);
    ends.flush();
  }
}

}  // namespace nnpool::cpu
