// What the CPU kernels share: the layer's nest and constants, its cut into boxes of outputs, and
// the second try at a box in which the quick routines met a NaN.
#ifndef NNPOOL_CPU_TILED_KERNEL_H_
#define NNPOOL_CPU_TILED_KERNEL_H_

#include <optional>

#include "core/kernel.h"
#include "cpu/constants.h"
#include "cpu/nest.h"
#include "cpu/routines.h"

namespace nnpool::cpu {

/// The outputs of one tile.
struct Box {
  Part parts[kDimensions];
  Part& operator[](int dimension) { return parts[dimension]; }
  const Part& operator[](int dimension) const { return parts[dimension]; }
};

/// One tile's work.
struct Tile {
  const Routines& routines;
  const Operands& operands;
  Box box;
  /// The end of the outputs of this thread's tiles, if tiles are contiguous in memory.
  uint8_t* slice_end;
  /// Whether the workspace is not yet as this thread's last tile left it.
  bool first;
  Lookahead* lookahead;
};

class TiledKernel : public Kernel {
 public:
  [[nodiscard]] const char* instruction_set() const final { return instruction_set_; }
  [[nodiscard]] Index tiles() const final;
  void run(const Operands& operands, Index begin, Index end) const final;

  /// The most elements from a tile's first input to its last.
  [[nodiscard]] Index reach() const;

 protected:
  TiledKernel(const Pooling& pooling, const Routines& routines, const char* instruction_set);

  virtual void run_tile(const Tile& tile) const = 0;

  [[nodiscard]] const Constants& constants() const { return constants_; }
  [[nodiscard]] const Nest& nest() const { return nest_; }

  /// A tile's outputs along a dimension: at first, all of them.
  [[nodiscard]] Index extent(int dimension) const { return extents_[dimension]; }
  /// The last tile has what is left; of the channels, it has that as well as a whole extent.
  void set_extent(int dimension, Index outputs);
  /// Cuts tiles that are contiguous in memory and move about `bytes`, splitting no dimension inside
  /// `innermost` and that one only at a `multiple`.
  void cut_in_order(Index bytes, int innermost, Index multiple);

  /// For a tile whose positions count from the input's byte `origin`.
  [[nodiscard]] Context context_at(const Tile& tile, Index origin) const {
    const Operands& operands = tile.operands;
    return {&constants_,
            tile.lookahead,
            operands.input + origin,
            origin / nest_.in_step(kChannels),
            operands.output,
            operands.indices,
            0};
  }
  /// The offset of a box's first output.
  [[nodiscard]] Index out_offset(const Box& box) const;

 private:
  [[nodiscard]] Box box_at(Index tile) const;
  [[nodiscard]] std::optional<Lookahead> lookahead_from(const Operands& operands, Index tile) const;

  Constants constants_;
  Nest nest_;
  const Routines* routines_;
  const char* instruction_set_;
  bool looks_ahead_;
  Index extents_[kDimensions];
  Index counts_[kDimensions];
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_TILED_KERNEL_H_
