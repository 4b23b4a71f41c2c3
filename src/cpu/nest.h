// A layer as the kernels see it: images x depth x height x width x channels, in memory order.
// Channels first is many images of one channel, so no kernel asks for the layout.
#ifndef NNPOOL_CPU_NEST_H_
#define NNPOOL_CPU_NEST_H_

#include "core/geometry.h"
#include "nnpool/pooling.h"

namespace nnpool::cpu {

/// The dimensions of a `Nest`. Those between the first and the last are pooled.
enum Dimension : int { kImages, kDepth, kHeight, kWidth, kChannels, kDimensions };

/// The positions `[begin, begin + count)` along one dimension.
struct Part {
  Index begin;
  Index count;
  [[nodiscard]] Index end() const { return begin + count; }
};

/// Consecutive outputs whose windows differ only by the stride.
struct Run {
  Index outputs;
  /// The first output's.
  Window window;
  Index counted;
};

/// Writes where each cell of a window lies from its first, given the `steps` between taps on each
/// axis. Returns how many there are.
template <typename Offset>
Index list_taps(const Window (&windows)[kMaxRank], const Index (&steps)[kMaxRank],
                Offset* offsets) {
  Index taps = 0;
  for (Index d = 0; d < windows[0].count; ++d) {
    for (Index h = 0; h < windows[1].count; ++h) {
      for (Index w = 0; w < windows[2].count; ++w) {
        offsets[taps++] = static_cast<Offset>(d * steps[0] + h * steps[1] + w * steps[2]);
      }
    }
  }
  return taps;
}

class Nest {
 public:
  /// Simplifies the layer: unpooled axes join the images or the channels, even adaptive bins become
  /// windows, and neighbouring axes that are pooled whole become one.
  explicit Nest(const Pooling& pooling);

  /// The images and the channels are axes with a window of one.
  [[nodiscard]] const Axis& operator[](int dimension) const { return axes_[dimension]; }
  [[nodiscard]] Index channels() const { return axes_[kChannels].size; }
  /// The outermost pooled dimension. Those between it and the images have one cell.
  [[nodiscard]] int first() const { return first_; }

  /// Bytes between neighbours along a dimension.
  [[nodiscard]] Index in_step(int dimension) const { return in_steps_[dimension]; }
  [[nodiscard]] Index out_step(int dimension) const { return out_steps_[dimension]; }
  [[nodiscard]] Index in_bytes() const { return axes_[kImages].size * in_steps_[kImages]; }
  [[nodiscard]] Index out_bytes() const { return axes_[kImages].size * out_steps_[kImages]; }
  /// Whether the tensors are larger than a core's usual share of the last cache.
  [[nodiscard]] bool outgrows_cache() const { return in_bytes() > (Index{24} << 20) - out_bytes(); }

  /// Cells between the windows of a run, and between a window's taps. A step beyond the input is
  /// never taken, so it is cut to a length that can be counted in bytes.
  [[nodiscard]] Index stride(int dimension) const {
    return smaller(axes_[dimension].stride, axes_[dimension].size);
  }
  [[nodiscard]] Index dilation(int dimension) const {
    return smaller(axes_[dimension].dilation, axes_[dimension].size);
  }
  /// Bytes between a window's taps.
  [[nodiscard]] Index tap_step(int dimension) const {
    return dilation(dimension) * in_step(dimension);
  }

  /// The outputs whose windows are whole and a stride apart.
  [[nodiscard]] Part interior(int dimension) const { return interiors_[dimension]; }

  /// The longest run that starts at `output` and ends by `end`.
  [[nodiscard]] Run run_at(int dimension, Index output, Index end) const {
    const Axis& axis = axes_[dimension];
    const Part inside = interiors_[dimension];
    if (output >= inside.begin && output < inside.end()) {
      return {smaller(inside.end(), end) - output,
              {output * axis.stride - axis.pad_before, axis.window, axis.window},
              axis.window};
    }
    const Window window = window_at(axis, output);
    return {1, window, counted_cells(pooling_, window)};
  }

  /// A range of at least one cell that holds the windows of `outputs`.
  [[nodiscard]] Part inputs_of(int dimension, Part outputs) const;
  /// An upper bound on the length of that range.
  [[nodiscard]] Index most_inputs(int dimension, Index outputs) const;
  /// A lower bound on the cells of a window on an undilated axis.
  [[nodiscard]] Index fewest_cells(int dimension) const;
  /// False if every window is sure to have a cell.
  [[nodiscard]] bool may_have_empty_windows() const;

 private:
  const Pooling& pooling_;
  Axis axes_[kDimensions];
  int first_ = kWidth;
  Index in_steps_[kDimensions];
  Index out_steps_[kDimensions];
  Part interiors_[kDimensions];
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_NEST_H_
