// Cuts a layer into blocks of equal clipped window, and covers each block with vectors. It is the
// same code for every type and reduction, so a firmware links it once. On a small layer it is most
// of the cost: what holds for the whole layer is worked out once, and kept in memory.
#include "mcu/lanes/target.h"

#include "core/geometry.h"

namespace nnpool::mcu {
namespace {

// A second call of a kernel pays only for this many loads: of overhanging vectors in place of
// narrow ones, and of groups that leave some vectors over.
constexpr size_t kLeastOverhangingLoads = kPartialVectors ? 96 : 16;
constexpr size_t kLeastGroupedLoads = 64;

/// `count` evenly spaced outputs and their windows.
struct Loop {
  Index count;
  Step input_step;
  Step output_step;
};

/// Field by field: GCC would copy the whole struct by way of the stack.
NNPOOL_INLINE Loop copy_of(const Loop* loop) {
  loop = opaque(loop);
  return {loop->count, loop->input_step, loop->output_step};
}

/// A block and its outputs: `run` is contiguous in the output, and `near` and `far` repeat it.
/// They are the channels, the columns and the rows. With one channel, or a stride of one column, a
/// row of pixels is one run, and the other two are the rows and the images.
struct Walk : Block {
  Address input;
  Address output;
  Loop run;
  Loop near;
  Loop far;
  /// The one of the two that goes down the rows.
  Loop* down;
  /// The vectors of one sweep, the loop that must be innermost (or null), and the kernel.
  Loop vectors;
  const Loop* innermost;
  Sweep kernel;
};

/// The loads of `vectors` vectors at each step of `far`. It can wrap, which only forgoes a
/// shortcut.
NNPOOL_INLINE size_t loads(const Walk& walk, size_t vectors) {
  return vectors * walk.far.count * walk.area;
}

/// Calls the kernel for `count` vectors that are `pitch` outputs apart. The longest loop goes
/// innermost, and the kernel takes the next longest too.
__attribute__((noinline)) void run_kernel(Walk& walk, Index count, Index pitch) noexcept {
  walk.vectors = {count, pitch * walk.run.input_step, pitch * walk.run.output_step};
  const Loop* inner = &walk.near;
  const Loop* outer = &walk.far;
  const Loop* last = &walk.vectors;
  const bool fixed = !kCompact && walk.innermost != nullptr;
  if (fixed ? walk.innermost == outer : walk.far.count > walk.near.count) {
    inner = &walk.far;
    outer = &walk.near;
  }
  if (count > opaque(outer)->count) {
    last = outer;
    outer = &walk.vectors;
    if (count > inner->count && !fixed) {
      outer = inner;
      inner = &walk.vectors;
    }
  }
  const Loop in = copy_of(inner);
  const Loop out = copy_of(outer);
  walk.count = in.count;
  walk.input_step = in.input_step;
  walk.output_step = in.output_step;
  walk.input_skip = out.input_step - in.count * in.input_step;
  walk.output_skip = out.output_step - in.count * in.output_step;
  Address input = walk.input;
  Address output = walk.output;
  walk.output_end = output + out.count * out.output_step;
  for (Index left = opaque(last)->count; --left != 0; walk.output_end += last->output_step) {
    walk.kernel(walk, input, output);
    input += last->input_step;
    output += last->output_step;
  }
  walk.kernel(walk, input, output);
}

/// Covers the last `outputs` of a run that is at least as long as a vector. Where the vectors do
/// not come out even they overlap, which costs less than a scalar tail.
NNPOOL_INLINE void cover(Walk& walk, Index outputs, int log_lanes) {
  Index pitch = Index{1} << log_lanes;
  Index count = (outputs + pitch - 1) >> log_lanes;
  Index first = walk.run.count - (count << log_lanes);
  if (__builtin_expect(first != 0, 0)) {
    if (first < 0 && count == 2) return run_kernel(walk, 2, pitch + first);
    if (first < 0) {
      run_kernel(walk, 1, 0);
      first += pitch;
      --count;
    }
    walk.input += first * walk.run.input_step;
    walk.output += first * walk.run.output_step;
  }
  run_kernel(walk, count, pitch);
}

/// Gives the window the form that the kernels take best. Only an integer family, to which the order
/// of the cells does not matter, has a kernel of its own for `kNx3`.
NNPOOL_INLINE Shape simplify(Block& block, const Family& family) {
  Line& cells = block.cells;
  Line& lines = block.lines;
  const Index area = block.area;
  if (area == cells.count || area == lines.count || lines.step == cells.count * cells.step) {
    if (cells.count == 1) cells.step = lines.step;
    // One line. Four cells make a square, and up to sixteen make fours if those have a kernel.
    const bool fours = area % 4 == 0 && area >= 1 && area <= 16;
    if (!fours || (area != 4 && family.vector[kNx4] == family.vector[kAnyShape] &&
                   family.narrow[kNx4] == family.narrow[kAnyShape])) {
      cells.count = area;
      lines.count = area == 0 ? 0 : 1;
      return area == 2 ? k1x2 : area == 3 ? k1x3 : kAnyShape;
    }
    cells.count = area == 4 ? 2 : 4;
    lines = {area == 4 ? 2 : area >> 2, cells.count * cells.step};
  }
  if (area == 4) return k2x2;
  if (kCompact && kThumb1) return kAnyShape;
  // Lines of three or four cells, turning the window if need be.
  if (cells.count < 3 || cells.count > 4) {
    if (lines.count < 3 || lines.count > 4 || family.vector[kNx3] == family.vector[kAnyShape]) {
      return kAnyShape;
    }
    const Line across = cells;
    cells = lines;
    lines = across;
  }
  return static_cast<Shape>(kNx3 + cells.count - 3);
}

/// The shape in which the window slides down the image, or `kAnyShape`.
NNPOOL_INLINE Shape sliding_shape(const Walk& walk) {
  if (walk.area < 9 || walk.cells.count != walk.lines.count || walk.down->count < 3) {
    return kAnyShape;
  }
  const Step step = walk.down->input_step;
  if (walk.area == 25) return step == walk.lines.step ? k5x5By1 : kAnyShape;
  if (walk.area != 9) return kAnyShape;
  if (step == walk.lines.step) return k3x3By1;
  return step == 2 * walk.lines.step ? k3x3By2 : kAnyShape;
}

/// Pixels of fewer channels than a vector has lanes. A whole vector still computes one pixel: its
/// spare lanes read and write the next pixels, which are written again, rightly, after it. This
/// leaves the walk with the last few pixels of each row, which have too few after them.
NNPOOL_INLINE void pool_overhanging(Walk& walk, const Family& family, Shape shape) {
  Loop& across = walk.near;
  const Index kept = ((size_t{1} << family.log_lanes) - 1) / walk.run.count;
  const Index count = across.count - kept;
  if (count <= 0 || loads(walk, count) < kLeastOverhangingLoads) return;
  across.count = count;
  walk.kernel = family.vector[shape];
  if (shape >= kPlainShapes) walk.innermost = walk.down;
  run_kernel(walk, 1, 0);
  walk.innermost = nullptr;
  walk.input += count * across.input_step;
  walk.output += count * across.output_step;
  across.count = kept;
}

/// A run that is shorter than a vector, unaligned, or (with one channel) spread over the input.
__attribute__((noinline)) void pool_narrow(Walk& walk, const Family& family, Shape shape,
                                           Shape vector_shape) noexcept {
  const Index outputs = walk.run.count;
  if (walk.down == &walk.far) {
    if (!kAlignedVectors) pool_overhanging(walk, family, vector_shape);
  } else if (!kCompact && !kAlignedVectors && walk.cells.step == family.input_size) {
    walk.kernel = family.pairs[shape];
    if (walk.kernel != nullptr && walk.run.input_step == 2 * walk.cells.step &&
        (shape != kNx3 || walk.area == 9)) {
      walk.lanes = smaller(outputs, Index{1} << family.log_pair_lanes);
      if (outputs >> family.log_pair_lanes != 0) return cover(walk, outputs, family.log_pair_lanes);
      if (kPartialVectors) return run_kernel(walk, 1, 0);
    }
    // A line must be a vector long, and some more, to pay for folding the lanes into one output.
    walk.kernel = family.along;
    if (walk.kernel != nullptr && walk.cells.count >= 8 + (1 << family.log_lanes)) {
      return run_kernel(walk, outputs, 1);
    }
  }
  const bool partial =
      kPartialVectors && family.log_narrow_lanes != 0 && walk.run.input_step == family.input_size;
  walk.lanes = partial ? outputs : 1;
  walk.kernel = family.narrow[shape];
  run_kernel(walk, partial ? 1 : outputs, 1);
}

/// The largest group that leaves no vector over, or else the largest of all.
NNPOOL_INLINE Multiple multiple_of(size_t vectors) {
  if (vectors % 4 == 0) return kOfFour;
  if (vectors % 3 == 0) return kOfThree;
  return vectors % 2 == 0 ? kOfTwo : kOfFour;
}

/// Picks a block's kernel, from the widest that its run fills.
NNPOOL_INLINE void pool_block(Walk& walk, const Family& family) noexcept {
  Index outputs = walk.run.count;
  const bool aligned = !kAlignedVectors || ((walk.input | walk.output | walk.layer->channels) &
                                            family.alignment_mask) == 0;
  const bool wide =
      aligned && walk.run.input_step == family.input_size && outputs >> family.log_lanes != 0;
  const Shape sliding = kCompact ? kAnyShape : sliding_shape(walk);
  const bool slides = sliding != kAnyShape && family.vector[sliding] != nullptr;
  Shape shape = sliding;
  if (slides && wide) {
    walk.innermost = walk.down;
  } else {
    walk.innermost = nullptr;
    shape = simplify(walk, family);
    if (!wide) return pool_narrow(walk, family, shape, slides ? sliding : shape);
  }
  const auto vectors = static_cast<size_t>(outputs >> family.log_lanes);
  if (!kCompact && !kAlignedVectors && vectors > 1 && family.groups != nullptr) {
    const Multiple multiple = multiple_of(vectors);
    if (const Index pitch = family.groups->vectors[multiple][shape] << family.log_lanes;
        pitch != 0) {
      const Index groups = outputs / pitch;
      const Index rest = outputs - groups * pitch;
      walk.kernel = family.groups->kernels[multiple][shape];
      if (rest == 0) return run_kernel(walk, groups, pitch);
      if (loads(walk, groups * walk.near.count) >= kLeastGroupedLoads) {
        run_kernel(walk, groups, pitch);
        outputs = rest;
      }
    }
  }
  walk.kernel = family.vector[shape];
  cover(walk, outputs, family.log_lanes);
}

/// Neighbouring outputs on one axis whose windows are equally long.
struct Band {
  Index outputs;
  Index first;
  Index cells;
};

NNPOOL_INLINE Band band_at(const Side& side, Index output) {
  const Index start = output * side.stride - side.pad_before;
  const Index room = side.size - side.window - start;
  if ((start | room) >= 0) {
    const Index left = side.output_size - output;
    if ((left - 1) * side.stride <= room) return {left, start, side.window};
    return {static_cast<Index>(static_cast<size_t>(room) / side.stride) + 1, start, side.window};
  }
  // What `window_at` gives, but an empty window's `first` can be anything.
  const Index first = larger<Index>(start, 0);
  return {1, first, larger<Index>(smaller(start + side.window, side.size) - first, 0)};
}

}  // namespace

NNPOOL_FLAT Index counted_at(const Layer& layer, Index y, Index x) noexcept {
  if (layer.rules->divisor == Divisor::fixed) return layer.rules->fixed_divisor;
  return window_at(axis_of(layer.rows), y).padded_count *
         window_at(axis_of(layer.columns), x).padded_count;
}

NNPOOL_FLAT void pool_blocks(const Layer& layer, const Family& family) noexcept {
  const Step pixel = layer.channels * family.input_size;
  const Step row = layer.columns.size * pixel;
  const Step output_pixel = layer.channels * family.output_size;
  const Step output_row = layer.columns.output_size * output_pixel;
  Walk walk;
  walk.layer = &layer;
  walk.run = {layer.channels, family.input_size, family.output_size};
  Index images = layer.images;
  // Where a band's columns are counted, and what each counts for.
  Index* across = &walk.near.count;
  Index across_scale = 1;
  if (layer.channels == 1 || layer.columns.stride == 1) {
    across = &walk.run.count;
    across_scale = layer.channels;
    walk.down = &walk.near;
    walk.run.input_step *= layer.columns.stride;
    walk.far = {images, layer.rows.size * row, layer.rows.output_size * output_row};
    images = 1;
  } else {
    walk.down = &walk.far;
    walk.near.input_step = layer.columns.stride * pixel;
    walk.near.output_step = output_pixel;
  }
  walk.down->input_step = layer.rows.stride * row;
  walk.down->output_step = output_row;

  auto image = reinterpret_cast<Address>(layer.input);
  auto output = reinterpret_cast<Address>(layer.output);
  for (Index y = 0;;) {
    const Band rows = band_at(layer.rows, y);
    walk.down->count = rows.outputs;
    Index x = 0;
    do {
      const Band columns = band_at(layer.columns, x);
      walk.input = image + rows.first * row + columns.first * pixel;
      walk.output = output + x * output_pixel;
      walk.cells = {columns.cells, pixel};
      walk.lines = {rows.cells, row};
      *across = columns.outputs * across_scale;
      walk.area = walk.divisor = rows.cells * columns.cells;
      bool plain = static_cast<size_t>(walk.area - 1) < family.most_cells;
      if (__builtin_expect(layer.counted != nullptr, 0)) {
        walk.divisor = layer.counted(layer, y, x);
        plain = plain && walk.divisor == walk.area;
      }
      x += columns.outputs;
      pool_block(walk, plain || family.otherwise == nullptr ? family : *family.otherwise);
    } while (x < layer.columns.output_size);
    output += rows.outputs * output_row;
    y += rows.outputs;
    if (y < layer.rows.output_size) continue;
    if (--images == 0) break;
    image += layer.rows.size * row;
    y = 0;
  }
}

}  // namespace nnpool::mcu
