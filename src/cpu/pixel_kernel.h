// The kernel for modest windows over interleaved channels. Each output is folded in registers,
// straight from the input, with the channels in the lanes.
#ifndef NNPOOL_CPU_PIXEL_KERNEL_H_
#define NNPOOL_CPU_PIXEL_KERNEL_H_

#include "cpu/tiled_kernel.h"

namespace nnpool::cpu {

class PixelKernel final : public TiledKernel {
 public:
  /// The layer's windows have at most `kMostTaps` cells.
  PixelKernel(const Pooling& pooling, const Routines& routines, const char* instruction_set);

  [[nodiscard]] const char* name() const override {
    return small_window_ < 0 ? "pixels" : "pixels, unrolled";
  }
  [[nodiscard]] size_t workspace_bytes() const override;

 private:
  void run_tile(const Tile& tile) const override;
  void run_rows(const Tile& tile, const Context& context, const Block& rows, const Run& depth,
                const Run& height) const;
  void run_block(const Tile& tile, const Context& context, const Block& block) const;
  void run_narrow(const Tile& tile, const Context& context, const Block& block) const;

  Index lanes_;
  int small_window_;
};

/// The place in `kSmallWindows` of the layer's window, or -1.
int small_window_of(const Nest& nest);

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_PIXEL_KERNEL_H_
