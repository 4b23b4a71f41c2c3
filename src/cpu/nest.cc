#include "cpu/nest.h"

namespace nnpool::cpu {
namespace {

Axis unpooled(Index size) { return {size, size}; }

bool is_unpooled(const Axis& axis) {
  return !axis.adaptive && axis.window == 1 && axis.pad_before == 0 &&
         axis.output_size == axis.size && (axis.stride == 1 || axis.size == 1);
}

/// Whether the axis has one output, which reads and counts exactly the cells of the input.
bool is_whole(const Pooling& pooling, const Axis& axis) {
  if (axis.output_size != 1) return false;
  const Window window = window_at(axis, 0);
  return window.count == axis.size && counted_cells(pooling, window) == axis.size;
}

Axis simplified(const Pooling& pooling, Axis axis) {
  if (is_whole(pooling, axis) || (axis.adaptive && axis.size % axis.output_size == 0)) {
    const Index window = axis.size / axis.output_size;
    return {axis.size, axis.output_size, window, window};
  }
  if (axis.window == 1) axis.dilation = 1;
  return axis;
}

}  // namespace

Nest::Nest(const Pooling& pooling) : pooling_(pooling) {
  const bool interleaved = pooling.layout == Layout::channels_last;
  Index images = pooling.batch * (interleaved ? 1 : pooling.channels);
  Index channels = interleaved ? pooling.channels : 1;

  Axis pooled[kMaxRank];
  int rank = 0;
  for (int a = 0; a < pooling.rank; ++a) {
    const Axis axis = simplified(pooling, pooling.axes[a]);
    if (is_unpooled(axis) && (rank == 0 || axis.size == 1)) {
      images *= axis.size;
    } else if (rank > 0 && is_whole(pooling, axis) && is_whole(pooling, pooled[rank - 1])) {
      const Index cells = pooled[rank - 1].size * axis.size;
      pooled[rank - 1] = {cells, 1, cells, cells};
    } else {
      pooled[rank++] = axis;
    }
  }
  while (rank > 0 && is_unpooled(pooled[rank - 1])) channels *= pooled[--rank].size;
  if (rank == 0) {
    channels *= images;
    images = 1;
  }

  first_ = kChannels - larger(rank, 1);
  axes_[kImages] = unpooled(images);
  for (int a = 0; a < rank; ++a) axes_[first_ + a] = pooled[a];
  axes_[kChannels] = unpooled(channels);

  Index in_step = size_of(pooling.type);
  Index out_step = size_of(output_type(pooling));
  for (int d = kChannels; d >= kImages; --d) {
    const Axis& axis = axes_[d];
    in_steps_[d] = in_step;
    out_steps_[d] = out_step;
    in_step *= axis.size;
    out_step *= axis.output_size;
    const Index begin = ceil_div(larger<Index>(axis.pad_before, 0), axis.stride);
    interiors_[d] = {begin, axis.adaptive ? 0 : larger<Index>(interior_end(axis) - begin, 0)};
  }
}

Part Nest::inputs_of(int dimension, Part outputs) const {
  const Axis& axis = axes_[dimension];
  if (axis.adaptive) {
    const Index first = window_at(axis, outputs.begin).first;
    const Window last = window_at(axis, outputs.end() - 1);
    return {first, last.first + last.count - first};
  }
  const Index start = outputs.begin * axis.stride - axis.pad_before;
  const Index first = clamped(start, Range<Index>{0, axis.size - 1});
  const Index end = start + (outputs.count - 1) * axis.stride + extent(axis);
  return {first, clamped(end, Range<Index>{first + 1, axis.size}) - first};
}

Index Nest::most_inputs(int dimension, Index outputs) const {
  const Axis& axis = axes_[dimension];
  return smaller(axis.size, axis.adaptive ? ceil_div(outputs * axis.size, axis.output_size) + 1
                                          : (outputs - 1) * axis.stride + extent(axis));
}

Index Nest::fewest_cells(int dimension) const {
  const Axis& axis = axes_[dimension];
  if (axis.adaptive) return larger<Index>(axis.size / axis.output_size, 1);
  return smaller(window_at(axis, 0).count, window_at(axis, axis.output_size - 1).count);
}

bool Nest::may_have_empty_windows() const {
  for (int d = kDepth; d <= kWidth; ++d) {
    if (axes_[d].dilation > axes_[d].size || fewest_cells(d) < 1) return true;
  }
  return false;
}

}  // namespace nnpool::cpu
