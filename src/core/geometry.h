// Which inputs feed an output: window clipping, divisors and index numbering, written once for
// every back end. All of it expects a checked `Pooling`.
#ifndef NNPOOL_CORE_GEOMETRY_H_
#define NNPOOL_CORE_GEOMETRY_H_

#include "core/numbers.h"
#include "nnpool/pooling.h"

namespace nnpool {

/// One output's window on one axis, clipped to the input: the cells `first + i * dilation` for
/// `i < count`. An empty window's `first` is still inside the input.
struct Window {
  Index first;
  Index count;
  /// `count`, plus the window's cells in the declared padding.
  Index padded_count;
};

/// The distance from a window's first cell to one past its last.
constexpr Index extent(const Axis& axis) { return (axis.window - 1) * axis.dilation + 1; }

/// How many cells of the window at `start` lie before `position`.
constexpr Index cells_before(const Axis& axis, Index start, Index position) {
  const Index distance = larger<Index>(position - start, 0);
  return smaller(axis.dilation == 1 ? distance : ceil_div(distance, axis.dilation), axis.window);
}

constexpr Window window_at(const Axis& axis, Index output) {
  if (axis.adaptive) {
    const Index first = output * axis.size / axis.output_size;
    const Index count = ceil_div((output + 1) * axis.size, axis.output_size) - first;
    return {first, count, count};
  }
  const Index start = output * axis.stride - axis.pad_before;
  const Index skipped = cells_before(axis, start, 0);
  const Index count = cells_before(axis, start, axis.size) - skipped;
  const Index first =
      count > 0 ? start + skipped * axis.dilation : clamped(start, Range<Index>{0, axis.size - 1});
  return {first, count, cells_before(axis, start, axis.size + larger<Index>(axis.pad_after, 0))};
}

/// One past the last output whose window ends inside the input. Not for adaptive axes.
constexpr Index interior_end(const Axis& axis) {
  const Index room = axis.size + axis.pad_before - extent(axis);
  return room < 0 ? 0 : smaller(room / axis.stride + 1, axis.output_size);
}

/// The least `pad_after` that holds the last window, for runtimes that give the output size.
constexpr Index implied_pad_after(const Axis& axis) {
  return larger<Index>(
      (axis.output_size - 1) * axis.stride + extent(axis) - axis.size - axis.pad_before, 0);
}

/// An upper bound on `Window::count`.
constexpr Index most_cells(const Axis& axis) {
  if (axis.adaptive) {
    const bool even = axis.size % axis.output_size == 0;
    return smaller(ceil_div(axis.size, axis.output_size) + (even ? 0 : 1), axis.size);
  }
  return smaller(axis.window, axis.dilation == 1 ? axis.size : ceil_div(axis.size, axis.dilation));
}

/// An upper bound on the input cells in one output's window.
constexpr Index most_cells(const Pooling& pooling) {
  Index cells = 1;
  for (int a = 0; a < pooling.rank; ++a) cells *= most_cells(pooling.axes[a]);
  return cells;
}

/// Whether counted padding can change this layer's result.
constexpr bool counts_padding(const Pooling& pooling) {
  return pooling.divisor == Divisor::padded_cells && !is_extreme(pooling.reduction);
}

/// One axis's factor in the number of cells that a window counts.
constexpr Index counted_cells(const Pooling& pooling, const Window& window) {
  return counts_padding(pooling) ? window.padded_count : window.count;
}

/// The divisor of a window, given the product of its axes' `counted_cells`.
constexpr Index divisor_for(const Pooling& pooling, Index counted) {
  if (pooling.divisor == Divisor::fixed) return pooling.fixed_divisor;
  const bool never_zero = pooling.empty_window == EmptyWindow::zero && is_mean(pooling.reduction);
  return counted == 0 && never_zero ? 1 : counted;
}

/// An upper bound on `counted_cells`.
constexpr Index most_counted_cells(const Pooling& pooling, const Axis& axis) {
  return counts_padding(pooling) && !axis.adaptive ? axis.window : most_cells(axis);
}

/// An upper bound on `divisor_for`.
constexpr Index largest_divisor(const Pooling& pooling) {
  Index counted = 1;
  for (int a = 0; a < pooling.rank; ++a) counted *= most_counted_cells(pooling, pooling.axes[a]);
  return divisor_for(pooling, counted);
}

/// The cells of an unclipped window, to which `Arithmetic::signed_powers` scales every window.
constexpr double whole_window(const Pooling& pooling) {
  double cells = 1;
  for (int a = 0; a < pooling.rank; ++a) cells *= static_cast<double>(pooling.axes[a].window);
  return cells;
}

/// The axis in place `slot` of depth, height and width. A lower rank gets leading axes of one cell.
constexpr Axis axis_of_three(const Pooling& pooling, int slot) {
  const int a = slot - (kMaxRank - pooling.rank);
  return a < 0 ? Axis{} : pooling.axes[a];
}

/// How far a flat position moves for one step along each dimension.
struct Steps {
  Index batch;
  Index channel;
  Index axes[kMaxRank];  ///< Depth, height and width.
};

constexpr Steps dense_steps(Layout layout, Index channels, Index depth, Index height, Index width) {
  const Index plane = depth * height * width;
  const Index pixel = layout == Layout::channels_last ? channels : 1;
  return {plane * channels,
          layout == Layout::channels_last ? 1 : plane,
          {height * width * pixel, width * pixel, pixel}};
}

constexpr Steps input_steps(const Pooling& pooling, Layout layout) {
  return dense_steps(layout, pooling.channels, axis_of_three(pooling, 0).size,
                     axis_of_three(pooling, 1).size, axis_of_three(pooling, 2).size);
}

constexpr Steps output_steps(const Pooling& pooling) {
  return dense_steps(pooling.layout, pooling.channels, axis_of_three(pooling, 0).output_size,
                     axis_of_three(pooling, 1).output_size, axis_of_three(pooling, 2).output_size);
}

/// The numbering of `Pooling::indices`.
constexpr Steps index_steps(const Pooling& pooling) {
  const IndexOrder order = pooling.indices;
  const bool interleaved = order == IndexOrder::channels_last || order == IndexOrder::image;
  Steps steps = input_steps(pooling, interleaved ? Layout::channels_last : Layout::channels_first);
  if (order == IndexOrder::plane || order == IndexOrder::image) steps.batch = 0;
  if (order == IndexOrder::plane) steps.channel = 0;
  if (order == IndexOrder::column_major) {
    steps.axes[0] = 1;
    steps.axes[1] = axis_of_three(pooling, 0).size;
    steps.axes[2] = steps.axes[1] * axis_of_three(pooling, 1).size;
  }
  return steps;
}

}  // namespace nnpool

#endif  // NNPOOL_CORE_GEOMETRY_H_
