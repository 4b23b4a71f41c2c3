// The kernel for 2x2 and 3x3 windows over one-channel planes. Each output is folded in registers,
// straight from the input, with neighbouring outputs in the lanes.
#ifndef NNPOOL_CPU_PLANE_KERNEL_H_
#define NNPOOL_CPU_PLANE_KERNEL_H_

#include <vector>

#include "cpu/tiled_kernel.h"

namespace nnpool::cpu {

class PlaneKernel final : public TiledKernel {
 public:
  /// Whether the layer has a small window, of which only the outer columns are ever padding.
  static bool takes(const Nest& nest, const Routines& routines);

  PlaneKernel(const Pooling& pooling, const Routines& routines, const char* instruction_set);

  [[nodiscard]] const char* name() const override { return "planes"; }
  [[nodiscard]] size_t workspace_bytes() const override;

 private:
  void run_tile(const Tile& tile) const override;

  Index lanes_;
  int small_window_;
  /// The cells that each output row counts, and then each output column.
  std::vector<float> counts_;
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_PLANE_KERNEL_H_
