#include "cpu/pick_kernel.h"

#include <algorithm>
#include <utility>

#include "cpu/counts.h"

namespace nnpool::cpu {
namespace {

/// A tile is read once for each run of rows and each stretch, so it stays near the core.
constexpr Index kTileBytes = Index{64} << 10;
/// An inner loop of this length wastes little on its last four.
constexpr Index kLongLoop = 12;
constexpr Index kMostWindowRows = 32;
constexpr size_t kMostStretches = 32;

/// The most outputs from `first` on that fill one vector from two. It may be none.
Stretch longest_group(const Nest& nest, Index lanes, Index first) {
  const Axis& row = nest[kWidth];
  const Index most = smaller(row.output_size - first, lanes / nest.channels());
  Stretch group = {first, row.size, 0, 0, 1};
  Index end = 0;
  bool lacks_taps = false;
  for (; group.pixels < most; ++group.pixels) {
    const Window window = window_at(row, first + group.pixels);
    const Index begin = smaller(group.first_column, window.first);
    end = larger(end, window.first + (window.count - 1) * nest.dilation(kWidth) + 1);
    lacks_taps = lacks_taps || window.count < most_cells(row);
    if ((end - begin) * nest.channels() + (lacks_taps ? 1 : 0) > 2 * lanes) break;
    group.first_column = begin;
    group.columns = end - begin;
  }
  return group;
}

}  // namespace

std::vector<Stretch> PickKernel::cut_row(const Nest& nest, const Routines& routines) {
  if (routines.picks == nullptr || nest.channels() > routines.lanes ||
      nest.channels() * routines.partial_bytes % 2 != 0 ||
      most_cells(nest[kWidth]) > 2 * routines.lanes ||
      most_cells(nest[kDepth]) * most_cells(nest[kHeight]) > kMostWindowRows ||
      nest.may_have_empty_windows()) {
    return {};
  }
  const Part interior = nest.interior(kWidth);
  std::vector<Stretch> stretches;
  for (Index next = 0; next < nest[kWidth].output_size;) {
    Stretch stretch = longest_group(nest, routines.lanes, next);
    if (stretch.pixels == 0 || stretches.size() == kMostStretches) return {};
    if (next >= interior.begin) {
      stretch.groups = larger<Index>((interior.end() - next) / stretch.pixels, 1);
    }
    next += stretch.groups * stretch.pixels;
    stretches.push_back(stretch);
  }
  return stretches;
}

PickKernel::PickKernel(const Pooling& pooling, const Routines& routines,
                       const char* instruction_set, std::vector<Stretch> stretches)
    : TiledKernel(pooling, routines, instruction_set), stretches_(std::move(stretches)) {
  // The longest goes first, and so reads the rows in the order of memory.
  std::swap(stretches_.front(), *std::max_element(stretches_.begin(), stretches_.end(),
                                                  [](const Stretch& a, const Stretch& b) {
                                                    return a.groups < b.groups;
                                                  }));
  const Index taps = most_cells(nest()[kWidth]);
  units_.resize(stretches_.size() * taps);
  for (const Stretch& stretch : stretches_) {
    picks_.push_back(picks_for(stretch, routines, &units_[picks_.size() * taps]));
  }
  cut_in_order(kTileBytes, kWidth, kMostLanes);
}

Picks PickKernel::picks_for(const Stretch& stretch, const Routines& routines, Units* units) const {
  const Pooling& pooling = constants().pooling;
  const Axis& row = nest()[kWidth];
  const Index channels = nest().channels();
  const Index unit = pick_bytes(routines.partial_bytes);
  const Index pixel_units = channels * routines.partial_bytes / unit;
  const Index last_unit = 2 * kMostVectorBytes / unit - 1;
  Picks picks = {};
  picks.columns = stretch.columns * channels;
  picks.outputs = stretch.pixels * channels;
  picks.units = units->bytes;
  picks.taps = most_cells(row);
  Index counts[kMostLanes];
  std::fill_n(counts, kMostLanes, 1);
  for (Index pixel = 0; pixel < stretch.pixels; ++pixel) {
    const Window window = window_at(row, stretch.first_output + pixel);
    std::fill_n(counts + pixel * channels, channels, counted_cells(pooling, window));
    for (Index tap = 0; tap < picks.taps; ++tap) {
      const Index column = window.first + tap * nest().dilation(kWidth) - stretch.first_column;
      for (Index i = 0; i < pixel_units; ++i) {
        // An index fits the low byte of its unit.
        units[tap].bytes[(pixel * pixel_units + i) * unit] =
            static_cast<uint8_t>(tap < window.count ? column * pixel_units + i : last_unit);
      }
    }
  }
  if (std::equal(counts + 1, counts + picks.outputs, counts)) {
    picks.counted = counts[0];
  } else if (!is_extreme(pooling.reduction)) {
    with_counts(routines.partial_bytes, picks.counts,
                [&](auto* typed) { std::copy_n(counts, routines.lanes, typed); });
  }
  return picks;
}

void PickKernel::run_tile(const Tile& tile) const {
  const Nest& n = nest();
  const Box& box = tile.box;
  Index offsets[kMostWindowRows];
  PickedBlock rows;
  rows.offsets = offsets;
  rows.groups = {box[kImages].count, n.in_step(kImages), n.out_step(kImages)};
  for (Index z = box[kDepth].begin; z < box[kDepth].end(); ++z) {
    const Run depth = n.run_at(kDepth, z, z + 1);
    for (Index y = box[kHeight].begin; y < box[kHeight].end(); y += rows.rows.count) {
      const Run height = n.run_at(kHeight, y, box[kHeight].end());
      rows.in = tile.operands.input + box[kImages].begin * n.in_step(kImages) +
                depth.window.first * n.in_step(kDepth) + height.window.first * n.in_step(kHeight);
      rows.out = tile.operands.output + box[kImages].begin * n.out_step(kImages) +
                 z * n.out_step(kDepth) + y * n.out_step(kHeight);
      rows.rows = {height.outputs, n.stride(kHeight) * n.in_step(kHeight), n.out_step(kHeight)};
      rows.taps = list_taps({depth.window, height.window, {0, 1, 1}},
                            {n.tap_step(kDepth), n.tap_step(kHeight), 0}, offsets);
      rows.counted = depth.counted * height.counted;
      run_rows(tile, rows);
    }
  }
}

/// Runs rows whose windows are clipped alike, in the images that `rows.groups` steps through. A
/// group belongs to the tile that has its first output.
void PickKernel::run_rows(const Tile& tile, const PickedBlock& rows) const {
  const Nest& n = nest();
  const Context context = context_at(tile, 0);
  const Part outputs = tile.box[kWidth];
  const Picks* picks = picks_.data();
  for (const Stretch& stretch : stretches_) {
    const auto groups_before = [&](Index output) {
      return clamped(ceil_div(output - stretch.first_output, stretch.pixels),
                     Range<Index>{0, stretch.groups});
    };
    const bool whole = outputs.count == n[kWidth].output_size;
    const Index first = whole ? 0 : groups_before(outputs.begin);
    const Loop along = {(whole ? stretch.groups : groups_before(outputs.end())) - first,
                        stretch.pixels * n.stride(kWidth) * n.in_step(kWidth),
                        stretch.pixels * n.out_step(kWidth)};
    // The routine takes two loops, and has the most to do at once if the longest is innermost.
    Loop loops[] = {rows.groups, rows.rows, along};
    if (loops[2].count < kLongLoop) {
      if (loops[2].count < loops[1].count) std::swap(loops[2], loops[1]);
      if (loops[2].count < kLongLoop && loops[2].count < loops[0].count)
        std::swap(loops[2], loops[0]);
    }
    if (loops[1].count < loops[0].count) std::swap(loops[1], loops[0]);
    PickedBlock block = rows;
    block.in += stretch.first_column * n.in_step(kWidth) + first * along.in_step;
    block.out += stretch.first_output * n.out_step(kWidth) + first * along.out_step;
    block.rows = loops[1];
    block.groups = loops[2];
    block.picks = picks++;
    for (Index i = 0; i < loops[0].count && along.count > 0; ++i) {
      tile.routines.picks(context, block);
      block.in += loops[0].in_step;
      block.out += loops[0].out_step;
    }
  }
}

}  // namespace nnpool::cpu
