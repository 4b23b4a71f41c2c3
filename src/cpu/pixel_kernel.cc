#include "cpu/pixel_kernel.h"

#include <cstring>

namespace nnpool::cpu {
namespace {

constexpr Index kTileBytes = Index{96} << 10;
/// The pixels that lie within a vector of an end fill less than two vectors.
constexpr Index kStagedBytes = 2 * kMostVectorBytes;

}  // namespace

int small_window_of(const Nest& nest) {
  if (nest.first() != kHeight) return -1;
  const auto has = [&](int dimension, int window, int stride) {
    const Axis& axis = nest[dimension];
    return axis.window == window && axis.stride == stride && axis.dilation == 1;
  };
  for (int i = 0; i < kSmallWindowCount; ++i) {
    const SmallWindow& window = kSmallWindows[i];
    if (has(kHeight, window.height, window.stride) && has(kWidth, window.width, window.stride)) {
      return i;
    }
  }
  return -1;
}

PixelKernel::PixelKernel(const Pooling& pooling, const Routines& routines,
                         const char* instruction_set)
    : TiledKernel(pooling, routines, instruction_set),
      lanes_(routines.pixel_lanes),
      small_window_(routines.small_pixels[0] == nullptr ? -1 : small_window_of(nest())) {
  cut_in_order(kTileBytes, kWidth, 64);
}

size_t PixelKernel::workspace_bytes() const {
  return nest().channels() < lanes_ ? (most_cells(constants().pooling) + 3) * kStagedBytes : 0;
}

void PixelKernel::run_tile(const Tile& tile) const {
  const Nest& n = nest();
  const Box& box = tile.box;
  Index origin = 0;
  for (int d = kImages; d < kChannels; ++d) origin += n.inputs_of(d, box[d]).begin * n.in_step(d);
  const Context context = context_at(tile.operands, origin);
  // A narrow pixel is written as a whole vector, so pixels must come in order: row by row.
  const bool narrow = n.channels() < lanes_;

  for (Index image = box[kImages].begin; image < box[kImages].end(); ++image) {
    for (Index z = box[kDepth].begin; z < box[kDepth].end(); ++z) {
      const Run depth = n.run_at(kDepth, z, z + 1);
      for (Index y = box[kHeight].begin; y < box[kHeight].end();) {
        const Run height = n.run_at(kHeight, y, narrow ? y + 1 : box[kHeight].end());
        Block rows = {};
        rows.in = tile.operands.input + image * n.in_step(kImages) +
                  depth.window.first * n.in_step(kDepth) + height.window.first * n.in_step(kHeight);
        rows.out = tile.operands.output + image * n.out_step(kImages) + z * n.out_step(kDepth) +
                   y * n.out_step(kHeight);
        rows.rows = {height.outputs, n.stride(kHeight) * n.in_step(kHeight), n.out_step(kHeight)};
        run_rows(tile, context, rows, depth, height);
        y += height.outputs;
      }
    }
  }
}

/// Cuts rows whose windows are clipped alike into blocks whose windows are all the same.
void PixelKernel::run_rows(const Tile& tile, const Context& context, const Block& rows,
                           const Run& depth, const Run& height) const {
  const Nest& n = nest();
  const auto tap_step = [&](int dimension) { return n.dilation(dimension) * n.in_step(dimension); };
  const Index steps[] = {tap_step(kDepth), tap_step(kHeight), tap_step(kWidth)};
  Index offsets[kMostTaps];
  for (Index x = tile.box[kWidth].begin; x < tile.box[kWidth].end();) {
    const Run width = n.run_at(kWidth, x, tile.box[kWidth].end());
    Block block = rows;
    block.in += width.window.first * n.in_step(kWidth);
    block.out += x * n.out_step(kWidth);
    block.pixels = {width.outputs, n.stride(kWidth) * n.in_step(kWidth), n.out_step(kWidth)};
    block.line = n.channels();
    block.counted = constants().counts ? depth.counted * height.counted * width.counted : 0;
    block.offsets = offsets;
    for (Index d = 0; d < depth.window.count; ++d) {
      for (Index h = 0; h < height.window.count; ++h) {
        for (Index w = 0; w < width.window.count; ++w) {
          offsets[block.taps++] = d * steps[0] + h * steps[1] + w * steps[2];
        }
      }
    }
    if (block.line < lanes_ && n[kWidth].stride == 1) {
      // At stride 1, a run of pixels is one long pixel.
      block.line *= width.outputs;
      block.pixels.count = 1;
    }
    if (block.line < lanes_) {
      run_narrow(tile, context, block);
    } else {
      run_block(tile, context, block);
    }
    x += width.outputs;
  }
}

void PixelKernel::run_block(const Tile& tile, const Context& context, const Block& block) const {
  if (small_window_ >= 0) {
    const SmallWindow& window = kSmallWindows[small_window_];
    if (block.taps == Index{window.height} * window.width &&
        block.pixels.count >= pixels_at_once(window)) {
      return tile.routines.small_pixels[small_window_](context, block);
    }
  }
  tile.routines.pixels(context, block);
}

/// Runs one row of pixels narrower than a vector. Those whose vector would leave the input or this
/// thread's outputs go through the workspace.
void PixelKernel::run_narrow(const Tile& tile, const Context& context, const Block& block) const {
  const Index cell = nest().in_step(kChannels);
  const Index output = nest().out_step(kChannels);
  const auto fitting = [&](Index room, Index step) {
    if (room >= (block.pixels.count - 1) * step) return block.pixels.count;
    return room < 0 ? 0 : room / step + 1;
  };
  const Index last_tap = block.taps == 0 ? 0 : block.offsets[block.taps - 1];
  const Index in_room = tile.operands.input + nest().in_bytes() - block.in;
  const Index readable = fitting(in_room - last_tap - lanes_ * cell, block.pixels.in_step);
  const Index writable =
      fitting(tile.slice_end - block.out - lanes_ * output, block.pixels.out_step);

  Block part = block;
  part.pixels.count = smaller(readable, writable);
  if (part.pixels.count > 0) run_block(tile, context, part);
  if (part.pixels.count == block.pixels.count) return;

  uint8_t* const out = block.out + part.pixels.count * block.pixels.out_step;
  part.in += part.pixels.count * block.pixels.in_step;
  part.out = tile.operands.workspace;
  part.pixels.count = block.pixels.count - part.pixels.count;
  Index offsets[kMostTaps];
  if (readable < block.pixels.count) {
    uint8_t* const staged = tile.operands.workspace + 2 * kStagedBytes;
    const Index bytes = block.line * cell;
    uint8_t* to = staged;
    for (Index tap = 0; tap < block.taps; ++tap) {
      offsets[tap] = to - staged;
      for (Index pixel = 0; pixel < part.pixels.count; ++pixel, to += bytes) {
        std::memcpy(to, part.in + pixel * block.pixels.in_step + block.offsets[tap], bytes);
      }
    }
    std::memset(to, 0, kMostVectorBytes);
    part.in = staged;
    part.pixels.in_step = bytes;
    part.offsets = offsets;
  }
  tile.routines.pixels(context, part);
  std::memcpy(out, part.out, part.pixels.count * block.line * output);
}

}  // namespace nnpool::cpu
