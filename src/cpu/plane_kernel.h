// The kernel for modest windows at small strides over one-channel planes. Each output is folded in
// registers, straight from the input, with neighbouring outputs in the lanes.
#ifndef NNPOOL_CPU_PLANE_KERNEL_H_
#define NNPOOL_CPU_PLANE_KERNEL_H_

#include "cpu/tiled_kernel.h"

namespace nnpool::cpu {

class PlaneKernel final : public TiledKernel {
 public:
  /// Whether the layer has one channel, a few rows in a window, and a routine for its rows.
  static bool takes(const Nest& nest, const Routines& routines);
  /// Whether that routine is an unrolled one.
  static bool unrolls(const Nest& nest, const Routines& routines);

  PlaneKernel(const Pooling& pooling, const Routines& routines, const char* instruction_set);

  [[nodiscard]] const char* name() const override {
    return window_ < 0 ? "planes" : "planes, unrolled";
  }
  [[nodiscard]] size_t workspace_bytes() const override { return blank_bytes_; }

 private:
  void count_columns(Index begin, Index count, uint8_t* counts) const;
  void find_end_rows();
  void fill_blank(uint8_t* blank) const;
  void run_tile(const Tile& tile) const override;
  void run_rows(const Tile& tile, Routine<Band> routine, Band band, Index begin, Index end) const;

  Index lanes_;
  Index partial_bytes_;
  /// The place in `kRowWindows`, or -1.
  int window_;
  Phases phases_;
  /// The output rows at the start and at the end for which an unrolled routine would read outside
  /// the input, and those at the end of a thread's share for which it would write outside that.
  Index head_rows_ = 0;
  Index tail_rows_ = 0;
  Index spilling_rows_ = 0;
  Index blank_bytes_ = 0;
  alignas(double) uint8_t first_counts_[kMostVectorBytes] = {};
  alignas(double) uint8_t last_counts_[3 * kMostVectorBytes] = {};
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_PLANE_KERNEL_H_
