// The kernel for narrow windows over one-channel planes. Each output is folded in registers,
// straight from the input, with neighbouring outputs in the lanes.
#ifndef NNPOOL_CPU_PLANE_KERNEL_H_
#define NNPOOL_CPU_PLANE_KERNEL_H_

#include "cpu/tiled_kernel.h"

namespace nnpool::cpu {

class PlaneKernel final : public TiledKernel {
 public:
  /// Whether the layer has one channel, one of `kRowWindows`, and a few cells on the other axes.
  static bool takes(const Nest& nest, const Routines& routines);

  PlaneKernel(const Pooling& pooling, const Routines& routines, const char* instruction_set);

  [[nodiscard]] const char* name() const override { return "planes"; }
  [[nodiscard]] size_t workspace_bytes() const override;

 private:
  /// Only totals count their cells, and they have lanes of f32.
  static constexpr Index kCountLanes = kMostVectorBytes / sizeof(float);

  void run_tile(const Tile& tile) const override;
  void count_columns(Index begin, Index count, float* counts) const;
  void describe_rows(const Run& depth, const Run& height, RowRun& rows) const;
  [[nodiscard]] Band columns_of(Part outputs) const;

  Index lanes_;
  int window_;
  /// The columns that outputs count: in the first vector, in a whole one, and from `clipped_` on.
  float first_counts_[kCountLanes] = {};
  float whole_counts_[kCountLanes] = {};
  float last_counts_[3 * kCountLanes] = {};
  Index clipped_ = 0;
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_PLANE_KERNEL_H_
