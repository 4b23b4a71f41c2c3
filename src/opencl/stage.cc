#include "opencl/stage.h"

#include "core/geometry.h"

namespace nnpool::opencl {

const char* kernel_name(Traversal traversal) {
  constexpr const char* kNames[] = {"pool_channels", "pool_rows", "reduce_channels", "reduce_cells",
                                    "fold"};
  return kNames[static_cast<int>(traversal)];
}

Index Stage::output_count() const {
  Index count = images * parts * channels;
  for (const Axis& axis : axes) count *= axis.output_size;
  return count;
}

Index Stage::items_per_row(Index lanes) const {
  const Index pixels = width().output_size * parts;
  if (traversal == Traversal::pool_rows) return ceil_div(pixels * channels, lanes);
  const bool vectors =
      traversal == Traversal::pool_channels || traversal == Traversal::reduce_channels;
  return pixels * (vectors ? ceil_div(channels, lanes) : channels);
}

Index Stage::items(Index lanes) const {
  return images * axes[kDepth].output_size * ceil_div(axes[kHeight].output_size, strip_rows) *
         items_per_row(lanes);
}

Index Stage::lane_stride() const {
  const Axis& axis = width();
  if (axis.adaptive || axis.window > kShortAxis || extent(axis) > INT32_MAX) return 0;
  if (axis.stride == 1) return 1;
  return axis.stride == 2 && axis.dilation == 1 && channels == 1 ? 2 : 0;
}

bool Stage::is_aligned(Index lanes) const {
  switch (traversal) {
    case Traversal::pool_channels:
    case Traversal::reduce_channels: return channels % lanes == 0;
    case Traversal::pool_rows:
      return lane_stride() == 2 && is_tiled(width()) && width().output_size % lanes == 0;
    case Traversal::reduce_cells:
      return channels == 1 && is_tiled(width()) && width().window % lanes == 0;
    default: return false;
  }
}

}  // namespace nnpool::opencl
