// The general kernel. It folds a tile one axis at a time, from the outermost in, through buffers
// that stay in the cache. The lanes lie along whatever is inside the axis; once that is narrower
// than a vector, the tile is "turned": transposed, so that its rows become the lanes.
//
// This file plans the passes, the tiles and the workspace. separable_tile.cc runs a tile.
#ifndef NNPOOL_CPU_SEPARABLE_KERNEL_H_
#define NNPOOL_CPU_SEPARABLE_KERNEL_H_

#include "cpu/passes.h"
#include "cpu/tiled_kernel.h"

namespace nnpool::cpu {

class SeparableKernel final : public TiledKernel {
 public:
  SeparableKernel(const Pooling& pooling, const Routines& routines, const char* instruction_set);

  [[nodiscard]] const char* name() const override;
  [[nodiscard]] size_t workspace_bytes() const override { return places_.end; }

 private:
  class Job;

  /// Where each thing starts in the workspace. With indices, all before `positions` repeats there.
  struct Places {
    Index buffers[2];
    Index turned[2];
    Index scratch;
    Index positions;
    Index sweep_plans[kDimensions];
    Index columns;
    Index staging;
    Index end;
  };

  /// The most partials in a tile's buffers, and in one row of a turned tile. They are doubles
  /// because a tile is at first the whole tensor, whose mixed dimensions could overflow.
  struct Footprint {
    double buffer;
    double row;
  };

  void run_tile(const Tile& tile) const override;

  void choose_methods(const Routines& routines);
  [[nodiscard]] Index least_turned_vectors() const;
  void choose_tiles();
  void cut_outer(int dimension);
  [[nodiscard]] Index overlap(int dimension) const;
  [[nodiscard]] Index least_for_rows(int dimension) const;
  /// Cuts a dimension so that a buffer takes about `bytes`, leaving at least `least` outputs.
  void shrink(int dimension, Index bytes, Index least, Index multiple);
  [[nodiscard]] Index job_extent(int dimension) const;
  [[nodiscard]] Footprint footprint() const;
  void lay_out(const Routines& routines);

  Index lanes_;
  Index partial_bytes_;
  Method methods_[kDimensions] = {};
  /// The first dimension that is folded turned, or `kChannels` if none is.
  int turn_ = kChannels;
  /// The fewest input cells that a tile takes on a dimension, so that its lines fill a vector.
  Index least_inputs_[kDimensions] = {1, 1, 1, 1, 1};
  /// Whether there are too few images to turn, so that segments of one stand in for them.
  bool segments_ = false;
  /// Whether the pass over the width writes the outputs.
  bool finishes_pass_ = false;
  /// Whether a line that is finished spans pixels whose divisors differ.
  bool counts_by_lane_ = false;
  /// How many rows are turned at once.
  Index turned_rows_ = 0;
  Places places_ = {};
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_SEPARABLE_KERNEL_H_
