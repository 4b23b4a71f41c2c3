#include "cpu/plane_kernel.h"

#include <cstring>

#include "cpu/pixel_kernel.h"

namespace nnpool::cpu {
namespace {

/// A band and the prefetched next one share the first-level cache.
constexpr Index kTileBytes = Index{8} << 10;
constexpr Index kLeastRows = 4;

struct Workspace {
  uint8_t before_head[kMostVectorBytes];
  uint8_t head[Source::kReach];
  uint8_t tail[2 * Source::kReach];
  uint8_t spill[2 * kMostVectorBytes];
};

}  // namespace

bool PlaneKernel::takes(const Nest& nest, const Routines& routines) {
  const int window = small_window_of(nest);
  if (nest.channels() != 1 || window < 0 || routines.small_planes[window] == nullptr) return false;
  const Axis& axis = nest[kWidth];
  const Index last_start = (axis.output_size - 1) * axis.stride - axis.pad_before;
  return (axis.pad_before == 0 || axis.pad_before == 1) &&
         last_start + axis.window - 2 < axis.size && nest.fewest_cells(kHeight) > 0;
}

PlaneKernel::PlaneKernel(const Pooling& pooling, const Routines& routines,
                         const char* instruction_set)
    : TiledKernel(pooling, routines, instruction_set),
      lanes_(routines.lanes),
      small_window_(small_window_of(nest())) {
  cut_in_order(kTileBytes, kHeight, kLeastRows);
  if (is_extreme(pooling.reduction)) return;
  counts_.reserve(nest()[kHeight].output_size + nest()[kWidth].output_size + lanes_);
  for (const int d : {kHeight, kWidth}) {
    const Index outputs = nest()[d].output_size;
    for (Index at = 0; at < outputs;) {
      const Run run = nest().run_at(d, at, outputs);
      counts_.insert(counts_.end(), run.outputs, static_cast<float>(run.counted));
      at += run.outputs;
    }
  }
  counts_.insert(counts_.end(), lanes_, 1);
}

size_t PlaneKernel::workspace_bytes() const { return sizeof(Workspace); }

void PlaneKernel::run_tile(const Tile& tile) const {
  const Nest& n = nest();
  const Part planes = tile.box[kImages];
  const Part rows = tile.box[kHeight];
  const uint8_t* input = tile.operands.input;
  auto& workspace = *reinterpret_cast<Workspace*>(tile.operands.workspace);
  const Index safe_end = larger<Index>(n.in_bytes() - Source::kReach, 0);
  if (tile.first) {
    workspace = {};
    std::memcpy(workspace.head, input, n.in_bytes() - safe_end);
    std::memcpy(workspace.tail, input + safe_end, n.in_bytes() - safe_end);
  }

  Band band = {};
  band.source = {input, safe_end, workspace.head, workspace.tail};
  band.in = planes.begin * n.in_step(kImages);
  band.out = tile.operands.output + out_offset(tile.box);
  band.planes = {planes.count, n.in_step(kImages), n.out_step(kImages)};
  band.height = n[kHeight].size;
  band.width = n[kWidth].size;
  band.out_width = n[kWidth].output_size;
  band.pad_left = n[kWidth].pad_before;
  band.first_row = rows.begin * n[kHeight].stride - n[kHeight].pad_before;
  band.out_rows = rows.count;
  if (!counts_.empty()) {
    band.row_counts = counts_.data() + rows.begin;
    band.column_counts = counts_.data() + n[kHeight].output_size;
  }
  const Index vector_bytes = lanes_ * n.out_step(kWidth);
  uint8_t* const end = band.out + planes.count * rows.count * n.out_step(kHeight);
  band.last_whole = end - vector_bytes;
  band.spill = workspace.spill;
  band.in_ahead = input + (planes.end() - 1) * n.in_step(kImages) +
                  n.inputs_of(kHeight, rows).end() * n.in_step(kHeight);
  band.out_ahead = end;
  tile.routines.small_planes[small_window_](context_at(tile.operands, 0), band);

  if (band.out_width < lanes_) {
    const Index spilled =
        smaller((lanes_ - 1) / band.out_width * n.out_step(kHeight), end - band.out);
    std::memcpy(end - spilled, workspace.spill + vector_bytes - spilled, spilled);
  }
}

}  // namespace nnpool::cpu
