// One launch of a layer, as the planner describes it to the tables and to the device.
#ifndef NNPOOL_OPENCL_STAGE_H_
#define NNPOOL_OPENCL_STAGE_H_

#include <array>

#include "nnpool/pooling.h"

namespace nnpool::opencl {

/// One for each kernel.
enum class Traversal : uint8_t { pool_channels, pool_rows, reduce_channels, reduce_cells, fold };

const char* kernel_name(Traversal traversal);

/// The places in `Stage::axes`.
inline constexpr int kDepth = 0;
inline constexpr int kHeight = 1;
inline constexpr int kWidth = 2;

// A work-item adds at most this many cells one after another, along one axis and in all. That
// bounds a float's error by 144 * 2^-24 < 1e-5. Longer windows go to teams, which compensate.
inline constexpr Index kShortAxis = 48;
inline constexpr Index kShortWindow = 128;

/// `outputs` windows of `window` cells that follow one another.
constexpr Axis tiled(Index outputs, Index window) {
  Axis axis;
  axis.size = outputs * window;
  axis.output_size = outputs;
  axis.window = axis.stride = window;
  return axis;
}

constexpr bool is_tiled(const Axis& axis) {
  return !axis.adaptive && axis.pad_before == 0 && axis.dilation == 1 &&
         axis.stride == axis.window && axis.size == axis.output_size * axis.window;
}

/// A pooling of `[images, depth, height, width, channels]`. Channels first is the case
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

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_STAGE_H_
