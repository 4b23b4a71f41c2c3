// The input cells of one output, for the reference kernel: the only code there that knows of
// layouts and addresses.
#ifndef NNPOOL_REFERENCE_CELLS_H_
#define NNPOOL_REFERENCE_CELLS_H_

#include "core/geometry.h"

namespace nnpool::reference {

template <typename T>
class Cells {
 public:
  Cells(const Pooling& pooling, const void* input)
      : pooling_(pooling),
        input_(static_cast<const uint8_t*>(input)),
        axes_{axis_of_three(pooling, 0), axis_of_three(pooling, 1), axis_of_three(pooling, 2)},
        in_(input_steps(pooling, pooling.layout)),
        out_(output_steps(pooling)),
        numbering_(index_steps(pooling)) {}

  /// Moves to the window of the output at this position in memory.
  void seek(Index output) {
    image_ = output / out_.batch;
    channel_ = output / out_.channel % pooling_.channels;
    for (int a = 0; a < kMaxRank; ++a) {
      windows_[a] = window_at(axes_[a], output / out_.axes[a] % axes_[a].output_size);
    }
  }

  /// Calls `visit(value, index)` for each cell inside the input: row by row, left to right.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (Index d = 0; d < windows_[0].count; ++d) {
      for (Index h = 0; h < windows_[1].count; ++h) {
        for (Index w = 0; w < windows_[2].count; ++w) {
          T value;
          __builtin_memcpy(&value, input_ + position(in_, d, h, w) * sizeof(T), sizeof(T));
          visit(value, position(numbering_, d, h, w));
        }
      }
    }
  }

  [[nodiscard]] Index divisor() const {
    Index counted = 1;
    for (const Window& window : windows_) counted *= counted_cells(pooling_, window);
    return divisor_for(pooling_, counted);
  }

 private:
  [[nodiscard]] Index position(const Steps& steps, Index d, Index h, Index w) const {
    return image_ * steps.batch + channel_ * steps.channel +
           (windows_[0].first + d * axes_[0].dilation) * steps.axes[0] +
           (windows_[1].first + h * axes_[1].dilation) * steps.axes[1] +
           (windows_[2].first + w * axes_[2].dilation) * steps.axes[2];
  }

  const Pooling& pooling_;
  const uint8_t* input_;
  Axis axes_[kMaxRank];
  Steps in_;
  Steps out_;
  Steps numbering_;
  Index image_ = 0;
  Index channel_ = 0;
  Window windows_[kMaxRank] = {};
};

}  // namespace nnpool::reference

#endif  // NNPOOL_REFERENCE_CELLS_H_
