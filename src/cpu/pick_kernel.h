// The kernel for short rows and narrow pixels, where lanes can be picked freely. Each output is
// folded in registers, straight from the input, with neighbouring outputs in the lanes.
#ifndef NNPOOL_CPU_PICK_KERNEL_H_
#define NNPOOL_CPU_PICK_KERNEL_H_

#include <vector>

#include "cpu/tiled_kernel.h"

namespace nnpool::cpu {

/// Groups of `pixels` outputs along a row that are all picked alike.
struct Stretch {
  Index first_output;
  Index first_column;
  Index pixels;
  Index columns;
  Index groups;
};

class PickKernel final : public TiledKernel {
 public:
  /// Cuts a row into stretches, or gives none if the kernel cannot take the layer.
  static std::vector<Stretch> cut_row(const Nest& nest, const Routines& routines);

  PickKernel(const Pooling& pooling, const Routines& routines, const char* instruction_set,
             std::vector<Stretch> stretches);

  [[nodiscard]] const char* name() const override { return "picks"; }
  [[nodiscard]] size_t workspace_bytes() const override { return 0; }

 private:
  struct alignas(kMostVectorBytes) Units {
    uint8_t bytes[kMostVectorBytes];
  };

  [[nodiscard]] Picks picks_for(const Stretch& stretch, const Routines& routines,
                                Units* units) const;
  void run_tile(const Tile& tile) const override;
  void run_rows(const Tile& tile, const PickedBlock& rows) const;

  std::vector<Stretch> stretches_;
  std::vector<Units> units_;
  std::vector<Picks> picks_;
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_PICK_KERNEL_H_
