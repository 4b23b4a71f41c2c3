// What the firmware kernels work on. mcu.h reduces a checked `Pooling` to a `Layer`; blocks.cc cuts
// that into `Block`s and hands each to the kernels of a `Family`. All steps are in bytes.
#ifndef NNPOOL_MCU_LAYER_H_
#define NNPOOL_MCU_LAYER_H_

#include "nnpool/pooling.h"

/// Kernels are built from small functions that must dissolve into their loops, at -Os too. With
/// no optimiser to clean up after it, inlining would only fill the flash.
#ifdef __OPTIMIZE__
#define NNPOOL_INLINE inline __attribute__((always_inline))
#else
#define NNPOOL_INLINE inline
#endif

/// For an entry point: with the core's checks inlined into it, its `Pooling` never reaches memory.
#define NNPOOL_FLAT __attribute__((flatten))

namespace nnpool::mcu {

/// The rules that a plain maximum or average does not need.
struct Rules {
  Divisor divisor;
  Rounding rounding;
  NanRule nan;
  bool empty_is_zero;
  bool shifts_divisor;
  uint8_t output_shift;
  Index fixed_divisor;
  int32_t zero_point;
  Range<float> float_clamp;
};

/// An `Axis` without dilation or adaptive bins.
struct Side {
  Index size;
  Index output_size;
  Index window;
  Index stride;
  Index pad_before;
  Index pad_after;
};

NNPOOL_INLINE Side side_of(const Axis& axis) {
  return {axis.size, axis.output_size, axis.window, axis.stride, axis.pad_before, axis.pad_after};
}

NNPOOL_INLINE Axis axis_of(const Side& side) {
  return {side.size, side.output_size, side.window,   side.stride,
          1,         side.pad_before,  side.pad_after};
}

/// `images` images of `rows` by `columns` pixels of `channels` elements. Channels first is the same
/// with one channel, and an image for each plane.
struct Layer {
  const uint8_t* input;
  uint8_t* output;
  Index images;
  Index channels;
  Side rows;
  Side columns;
  Range<int32_t> integer_clamp;
  /// What `check_and_pool` needs: whether a window without a cell is refused.
  bool needs_cells;
  const Rules* rules;
  /// `counted_at`, or null if a window counts just its cells.
  Index (*counted)(const Layer& layer, Index y, Index x) noexcept;
};

/// An address and a distance in bytes. They wrap, because a loop's last step can leave its tensor.
using Address = uintptr_t;
using Step = uintptr_t;

/// `count` evenly spaced things in the input.
struct Line {
  Index count;
  Step step;
};

/// Outputs whose windows, once clipped to the input, have one shape: `lines` of `cells`.
struct Block {
  Line cells;
  Line lines;
  /// The inner loop over the outputs.
  Index count;
  Step input_step;
  Step output_step;
  /// The outer loop: from the end of one inner loop to the start of the next, and where to stop.
  Step input_skip;
  Step output_skip;
  Address output_end;
  /// The window's cells, and what it counts as: more with counted padding.
  Index area;
  Index divisor;
  /// The lanes in use, where a vector can be partly filled.
  Index lanes;
  const Layer* layer;
};

/// Computes one vector of outputs at each step of the block's two loops.
using Sweep = void (*)(const Block& block, Address from, Address to) noexcept;

/// The windows that have kernels of their own, as lines by cells. `N` is two or more.
enum Shape : uint8_t {
  kAnyShape,
  k1x2,
  k1x3,
  k2x2,
  kNx3,
  kNx4,
  kPlainShapes,
  // These slide down the image, sharing lines with the next window, at a stride of 1 or 2.
  k3x3By1 = kPlainShapes,
  k3x3By2,
  k5x5By1,
  kShapes,
};

/// What a run's number of vectors is a multiple of.
enum Multiple : uint8_t { kOfTwo, kOfThree, kOfFour, kMultiples };

/// Kernels that take several vectors at once, to share address arithmetic and loops. `vectors` is
/// how many a kernel takes, or 0 where there is none.
struct Groups {
  uint8_t vectors[kMultiples][kShapes];
  Sweep kernels[kMultiples][kShapes];
};

/// The kernels of one reduction on one type.
struct Family {
  uint8_t input_size;
  uint8_t output_size;
  /// What the two addresses and the channels must be multiples of for a vector, less one.
  uint8_t alignment_mask;
  /// The base-2 logarithm of the outputs in one step of `vector`, `narrow` and `pairs`.
  uint8_t log_lanes;
  uint8_t log_narrow_lanes;
  uint8_t log_pair_lanes;
  /// The kernels take windows of 1 to `most_cells` cells that count as what they hold. The other
  /// windows go to `otherwise`, unless it is null.
  size_t most_cells;
  const Family* otherwise;

  /// A whole vector; and less than one, as one lane or a partly filled vector.
  /// Only the sliding shapes can be null.
  Sweep vector[kShapes];
  Sweep narrow[kPlainShapes];
  // The rest can be null.
  const Groups* groups;
  /// One channel at stride 2, where a load holds the even and the odd cells. `kNx3` is 3 by 3.
  Sweep pairs[kPlainShapes];
  /// One channel and long lines: vectors run along the line.
  Sweep along;
};

/// What the window of an output counts as, with counted padding or a fixed divisor.
Index counted_at(const Layer& layer, Index y, Index x) noexcept;

/// Computes every output of a checked layer, before any integer clamp.
void pool_blocks(const Layer& layer, const Family& family) noexcept;

/// Does that if the layer's sizes and buffers pass the core's checks, and tells whether they did.
bool check_and_pool(const Layer& layer, const Family& family) noexcept;

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_LAYER_H_
