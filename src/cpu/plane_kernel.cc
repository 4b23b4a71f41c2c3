#include "cpu/plane_kernel.h"

#include <algorithm>
#include <cstring>

namespace nnpool::cpu {
namespace {

constexpr Index kTileBytes = Index{64} << 10;

struct Workspace {
  uint8_t before_head[kMostVectorBytes];
  uint8_t head[kMostVectorBytes];
  uint8_t tail[kMostVectorBytes + Source::kOverrun];
  uint8_t blank[kBlankBytes];
  Spill spill;
};

/// The place in `kRowWindows` of the first that can express the axis, or -1.
int row_window_of(const Axis& axis) {
  if (axis.adaptive || axis.dilation != 1 || axis.pad_before < 0) return -1;
  for (int i = 0; i < kRowWindowCount; ++i) {
    const RowWindow& window = kRowWindows[i];
    if (axis.window == window.width && axis.stride == window.stride &&
        axis.pad_before <= window.left) {
      return i;
    }
  }
  return -1;
}

}  // namespace

bool PlaneKernel::takes(const Nest& nest, const Routines& routines) {
  const int window = row_window_of(nest[kWidth]);
  if (nest.channels() != 1 || window < 0 || routines.planes[window] == nullptr) return false;
  // Every output must have a column of its own in the row.
  const Axis& row = nest[kWidth];
  const Index available = row.size + row.pad_before - kRowWindows[window].left;
  if ((row.output_size - 1) * row.stride >= available) return false;
  for (int d = kDepth; d <= kWidth; ++d) {
    const Axis& axis = nest[d];
    if (axis.adaptive || axis.dilation != 1 || axis.window > kMostRows ||
        nest.fewest_cells(d) < 1) {
      return false;
    }
  }
  return nest[kDepth].window * nest[kHeight].window <= kMostRows;
}

PlaneKernel::PlaneKernel(const Pooling& pooling, const Routines& routines,
                         const char* instruction_set)
    : TiledKernel(pooling, routines, instruction_set),
      lanes_(routines.lanes),
      window_(row_window_of(nest()[kWidth])) {
  cut_in_order(kTileBytes, kWidth, kMostLanes);
  if (is_extreme(pooling.reduction)) return;
  // Fewer outputs than a window is wide are clipped at the end, so two vectors hold them.
  const Part interior = nest().interior(kWidth);
  clipped_ = interior.count == 0 ? 0 : interior.end() / lanes_ * lanes_;
  count_columns(0, lanes_, first_counts_);
  count_columns(clipped_, 2 * lanes_, last_counts_);
  std::fill_n(whole_counts_, lanes_, static_cast<float>(nest()[kWidth].window));
}

size_t PlaneKernel::workspace_bytes() const { return sizeof(Workspace); }

void PlaneKernel::count_columns(Index begin, Index count, float* counts) const {
  std::fill_n(counts, count, 1);
  const Index end = smaller(begin + count, nest()[kWidth].output_size);
  for (Index at = begin; at < end;) {
    const Run run = nest().run_at(kWidth, at, end);
    std::fill_n(counts + (at - begin), run.outputs, static_cast<float>(run.counted));
    at += run.outputs;
  }
}

/// A band with what is particular to these outputs of a row filled in.
Band PlaneKernel::columns_of(Part outputs) const {
  const Axis& axis = nest()[kWidth];
  Band band = {};
  band.anchor = outputs.begin * axis.stride - axis.pad_before + kRowWindows[window_].left;
  band.available = axis.size - band.anchor;
  band.outputs = outputs.count;
  band.first_counts = outputs.begin == 0 ? first_counts_ : whole_counts_;
  band.clipped = larger<Index>(clipped_ - outputs.begin, 0);
  band.last_counts = last_counts_ + clamped(outputs.begin - clipped_, Range<Index>{0, kCountLanes});
  return band;
}

void PlaneKernel::describe_rows(const Run& depth, const Run& height, RowRun& rows) const {
  rows.outputs = height.outputs;
  rows.in = height.window.first * nest().in_step(kHeight);
  rows.taps = 0;
  for (Index d = 0; d < depth.window.count; ++d) {
    for (Index h = 0; h < height.window.count; ++h) {
      rows.offsets[rows.taps++] = d * nest().in_step(kDepth) + h * nest().in_step(kHeight);
    }
  }
  rows.counted = static_cast<float>(depth.counted * height.counted);
}

void PlaneKernel::run_tile(const Tile& tile) const {
  const Nest& n = nest();
  const Box& box = tile.box;
  const uint8_t* input = tile.operands.input;
  auto& workspace = *reinterpret_cast<Workspace*>(tile.operands.workspace);
  const Index safe_end = larger<Index>(n.in_bytes() - kMostVectorBytes, 0);
  if (tile.first) {
    workspace = {};
    const auto zero_point = static_cast<int16_t>(constants().pooling.input.zero_point);
    const Index cell = n.in_step(kChannels);
    for (Index at = 0; zero_point != 0 && at < kBlankBytes; at += cell) {
      std::memcpy(workspace.blank + at, &zero_point, cell);
    }
    std::memcpy(workspace.head, input, n.in_bytes() - safe_end);
    std::memcpy(workspace.tail, input + safe_end, n.in_bytes() - safe_end);
  }
  Spill& spill = workspace.spill;
  spill.last_whole = tile.slice_end - lanes_ * n.out_step(kWidth);
  spill.first = nullptr;

  RowRun runs[2 * kMostRows];
  Band band = columns_of(box[kWidth]);
  band.source = {input, safe_end, workspace.head, workspace.tail};
  band.blank = workspace.blank;
  band.spill = &spill;
  band.runs = runs;
  band.square = n.first() == kHeight && n[kHeight].window == n[kWidth].window;
  band.rows = {0, n.stride(kHeight) * n.in_step(kHeight), n.out_step(kHeight)};
  band.out = tile.operands.output + out_offset(box);

  // Rows must be written in order, so images go together only if they have one slice each.
  const Index together = n[kDepth].output_size == 1 ? box[kImages].count : 1;
  band.planes = {together, n.in_step(kImages), n.out_step(kImages)};
  const Context context = context_at(tile.operands, 0);
  for (Index image = box[kImages].begin; image < box[kImages].end(); image += together) {
    for (Index z = box[kDepth].begin; z < box[kDepth].end(); ++z) {
      const Run depth = n.run_at(kDepth, z, z + 1);
      band.in = image * n.in_step(kImages) + depth.window.first * n.in_step(kDepth) +
                band.anchor * n.in_step(kWidth);
      band.run_count = 0;
      for (Index y = box[kHeight].begin; y < box[kHeight].end();) {
        const Run run = n.run_at(kHeight, y, box[kHeight].end());
        describe_rows(depth, run, runs[band.run_count++]);
        y += run.outputs;
      }
      tile.routines.planes[window_](context, band);
      band.out += n.out_step(kDepth);
    }
  }
  if (spill.first != nullptr) {
    std::memcpy(spill.first, spill.bytes + (spill.first - spill.last_whole),
                tile.slice_end - spill.first);
  }
}

}  // namespace nnpool::cpu
