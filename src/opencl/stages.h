// Kernel choice: how a layer is cut into launches, and which traversal each one uses.
#ifndef NNPOOL_OPENCL_STAGES_H_
#define NNPOOL_OPENCL_STAGES_H_

#include <array>
#include <vector>

#include "nnpool/pooling.h"
#include "opencl/hardware.h"

namespace nnpool::opencl {

/// One for each kernel.
enum class Traversal : uint8_t { pool_channels, pool_rows, reduce_channels, reduce_cells, fold };

const char* kernel_name(Traversal traversal);

/// The places in `Stage::axes`.
inline constexpr int kDepth = 0;
inline constexpr int kHeight = 1;
inline constexpr int kWidth = 2;

/// One launch: a pooling of `[images, depth, height, width, channels]`. Channels first is the case
/// of one channel and many images, and a launch for one axis sees the axes inside it as channels.
struct Stage {
  Traversal traversal = Traversal::pool_channels;
  Index images = 1;
  Index channels = 1;
  std::array<Axis, kMaxRank> axes;
  /// The layer's own axes, with the same outputs, from which the last stage takes its divisors.
  std::array<Axis, kMaxRank> counted;
  /// The output rows that one work-item takes.
  Index strip_rows = 1;
  /// Each window is cut into `parts` of `share` cells, and a `team` of work-items reduces each.
  Index parts = 1;
  Index share = 0;
  Index team = 1;

  [[nodiscard]] const Axis& width() const { return axes[kWidth]; }
  [[nodiscard]] bool has_teams() const {
    return traversal == Traversal::reduce_channels || traversal == Traversal::reduce_cells;
  }
  [[nodiscard]] Index output_count() const;
  /// The pieces of work side by side in one output row, and in all. A team has one piece.
  [[nodiscard]] Index items_per_row(Index lanes) const;
  [[nodiscard]] Index items(Index lanes) const;
  /// For `pool_rows`: the distance between the cells of neighbouring outputs, if whole vectors can
  /// be loaded, else 0.
  [[nodiscard]] Index lane_stride() const;
  /// Whether every vector that it loads or stores lies at a multiple of its size.
  [[nodiscard]] bool is_aligned(Index lanes) const;
};

/// The most work-items in a work-group: enough to hide a barrier, and few enough for any GPU to
/// hold several groups at once.
inline constexpr Index kLargestGroup = 256;

std::vector<Stage> plan_stages(const Pooling& pooling, Index lanes, const Hardware& hardware);

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_STAGES_H_
