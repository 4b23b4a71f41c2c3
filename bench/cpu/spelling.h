// What an adapter asks about a layer in order to spell it in another interface's terms.
#ifndef NNPOOL_BENCH_CPU_SPELLING_H_
#define NNPOOL_BENCH_CPU_SPELLING_H_

#include <algorithm>
#include <vector>

#include "core/geometry.h"
#include "job.h"

namespace nnpool::bench {

using Integers = std::vector<int64_t>;

/// A field of each spatial axis, or a function of it, outermost first.
template <typename Get>
Integers per_axis(const Pooling& pooling, Get get) {
  Integers values;
  for (int a = 0; a < pooling.rank; ++a) values.push_back(std::invoke(get, pooling.axes[a]));
  return values;
}

template <typename Test>
bool every_axis(const Pooling& pooling, Test test) {
  return std::all_of(pooling.axes, pooling.axes + pooling.rank, test);
}

/// The dimensions in the order of `layout`. `size` is `&Axis::size` or `&Axis::output_size`.
inline Integers dimensions(const Pooling& pooling, Index Axis::*size, Layout layout) {
  Integers shape = per_axis(pooling, size);
  shape.insert(layout == Layout::channels_last ? shape.end() : shape.begin(), pooling.channels);
  shape.insert(shape.begin(), pooling.batch);
  return shape;
}

/// A 1-D layer as one row of a 2-D one; any other as it is.
inline Pooling as_rows(Pooling pooling) {
  if (pooling.rank == 1) {
    pooling.rank = 2;
    pooling.axes[1] = pooling.axes[0];
    pooling.axes[0] = {};
  }
  return pooling;
}

inline bool is_adaptive(const Pooling& pooling) { return pooling.axes[pooling.rank - 1].adaptive; }

inline bool is_dilated(const Pooling& pooling) {
  return !every_axis(pooling, [](const Axis& axis) { return axis.dilation == 1; });
}

/// Whether every window lies inside the input.
inline bool is_unclipped(const Pooling& pooling) {
  return every_axis(
      pooling, [](const Axis& axis) { return axis.pad_before + implied_pad_after(axis) == 0; });
}

inline bool is_global(const Pooling& pooling) {
  return is_unclipped(pooling) && !is_adaptive(pooling) &&
         every_axis(pooling, [](const Axis& axis) { return axis.window == axis.size; });
}

/// Whether ceil mode added an output.
inline bool overhangs(const Pooling& pooling) {
  return !every_axis(pooling,
                     [](const Axis& axis) { return implied_pad_after(axis) <= axis.pad_after; });
}

/// Whether a peer that never counts padding gives this layer's result.
inline bool ignores_padding(const Pooling& pooling) {
  return !counts_padding(pooling) || every_axis(pooling, [](const Axis& axis) {
    return axis.pad_before + std::min(axis.pad_after, implied_pad_after(axis)) == 0;
  });
}

/// Whether a peer that always divides by the whole window gives this layer's result.
inline bool divides_by_window(const Pooling& pooling) {
  return is_unclipped(pooling) || (counts_padding(pooling) && !overhangs(pooling));
}

inline bool clamps(const Pooling& pooling) {
  return pooling.float_clamp.low > -kInfinity || pooling.float_clamp.high < kInfinity;
}

inline bool is_8_bit(const Pooling& pooling) { return size_of(pooling.type) == 1; }

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_SPELLING_H_
