// The kernel for modest windows over interleaved channels. Each output is folded in registers,
// straight from the input, with the channels in the lanes.
#ifndef NNPOOL_CPU_PIXEL_KERNEL_H_
#define NNPOOL_CPU_PIXEL_KERNEL_H_

#include "cpu/tiled_kernel.h"

namespace nnpool::cpu {

class PixelKernel final : public TiledKernel {
 public:
  /// Whether a vector holds several strides of the layer's pixels.
  static bool thins(const Nest& nest, const Routines& routines);

  /// The layer's windows have at most `kMostTaps` cells.
  PixelKernel(const Pooling& pooling, const Routines& routines, const char* instruction_set);

  [[nodiscard]] const char* name() const override {
    return small_window_ < 0 ? "pixels" : "pixels, unrolled";
  }
  [[nodiscard]] size_t workspace_bytes() const override;

 private:
  struct Room {
    Index in;
    Index out;
  };

  void run_tile(const Tile& given) const override;
  void run_rows(const Tile& tile, const Context& context, const Block& rows, const Run& depth,
                const Run& height) const;
  void run_block(const Tile& tile, const Context& context, const Block& block) const;
  void run_numbered(const Tile& tile, const Context& context, const Block& block,
                    const Window (&windows)[kMaxRank]) const;
  [[nodiscard]] bool is_dense(Index pixels) const;
  void run_dense(const Tile& tile, const Context& context, const Block& block) const;
  void run_narrow(const Tile& tile, const Context& context, const Block& block) const;
  void run_copied(const Tile& tile, const Context& context, const Block& block) const;
  void stage_cells(uint8_t* staged, Index* offsets, Block& block) const;
  [[nodiscard]] Room room_of(const Tile& tile, const Block& block) const;

  Index lanes_;
  int small_window_;
  bool thins_;
  bool numbered_;
  bool prefetches_;
  Thinning thinning_;
  /// The taps of the largest window.
  Index whole_taps_;
  Index whole_offsets_[kMostTaps];
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_PIXEL_KERNEL_H_
