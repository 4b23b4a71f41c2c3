#include "cpu/pixel_kernel.h"

#include <cstring>
#include <utility>

namespace nnpool::cpu {
namespace {

constexpr Index kTileBytes = Index{96} << 10;
/// Small windows are computed two rows at a time, so their tiles keep some rows together.
constexpr Index kLeastRows = 4;
constexpr Index kLongRowBytes = Index{1} << 20;
constexpr Index kLeastPixels = 16;
/// The pixels that lie within a vector of an end fill less than two vectors.
constexpr Index kStagedBytes = 2 * kMostVectorBytes;

/// The workspace starts with the outputs that are then thinned or copied, and a vector to spare.
constexpr Index kThinnedBytes = 4096;
constexpr Index kCopiedPixels = kThinnedBytes / kMostVectorBytes;
constexpr Index kBufferBytes = kThinnedBytes + kMostVectorBytes;

/// The place in `kSmallWindows` of the layer's window, or -1.
int small_window_of(const Nest& nest) {
  // Pixels this far apart share the cache's sets, and a patch has more of them than a set has ways.
  constexpr Index kAliasingBytes = 2048;
  // At stride 2 a patch shares little, and from half that size its streams cost more than it saves.
  const Index pixel = nest.in_step(kWidth);
  const bool scatters =
      pixel % kAliasingBytes == 0 || (nest[kWidth].stride > 1 && pixel >= kAliasingBytes / 2);
  if (nest.first() != kHeight || scatters) return -1;
  const auto has = [&](int dimension, int window, int stride) {
    const Axis& axis = nest[dimension];
    return axis.window == window && axis.stride == stride && axis.dilation == 1;
  };
  for (int i = 0; i < kSmallWindowCount; ++i) {
    const SmallWindow& window = kSmallWindows[i];
    if (has(kHeight, window.side, window.stride) && has(kWidth, window.side, window.stride)) {
      return i;
    }
  }
  return -1;
}

/// Whether `Routines::numbered_pixels` has the layer's rules, and the nest its axes.
bool takes_numbered(const Pooling& pooling, const Nest& nest) {
  return pooling.reduction == Reduction::max && pooling.nan == NanRule::propagate &&
         pooling.layout == Layout::channels_last && nest.first() == kChannels - pooling.rank &&
         nest.channels() == pooling.channels &&
         nest.in_step(kImages) / nest.in_step(kChannels) <= INT32_MAX;
}

/// How many of `count` positions, `step` apart, lie within `room` of the first.
Index fitting(Index count, Index room, Index step) {
  if (room >= (count - 1) * step) return count;
  return room < 0 ? 0 : room / step + 1;
}

}  // namespace

bool PixelKernel::thins(const Nest& nest, const Routines& routines) {
  return !nest[kWidth].adaptive && nest.out_step(kWidth) <= Thinning::kMostBytes &&
         nest.stride(kWidth) * nest.channels() <= routines.pixel_lanes / 2;
}

PixelKernel::PixelKernel(const Pooling& pooling, const Routines& routines,
                         const char* instruction_set)
    : TiledKernel(pooling, routines, instruction_set),
      lanes_(routines.pixel_lanes),
      small_window_(routines.small_pixels[0] == nullptr ? -1 : small_window_of(nest())),
      thins_(thins(nest(), routines)),
      numbered_(routines.numbered_pixels != nullptr && takes_numbered(pooling, nest())),
      prefetches_(nest().outgrows_cache() && nest().channels() >= 2 * lanes_ &&
                  small_window_ >= 0 && kSmallWindows[small_window_].side == 3) {
  const auto whole = [&](int dimension) { return Window{0, most_cells(nest()[dimension]), 0}; };
  whole_taps_ = list_taps(
      {whole(kDepth), whole(kHeight), whole(kWidth)},
      {nest().tap_step(kDepth), nest().tap_step(kHeight), nest().tap_step(kWidth)}, whole_offsets_);
  if (thins_) thinning_ = {nest().out_step(kWidth), nest().stride(kWidth)};
  if (small_window_ >= 0 && nest().in_step(kHeight) <= kLongRowBytes) {
    cut_in_order(kTileBytes, kHeight, kLeastRows);
  } else {
    cut_in_order(kTileBytes, kWidth, kLeastPixels);
  }
}

size_t PixelKernel::workspace_bytes() const {
  if (nest().channels() >= lanes_) return 0;
  return kBufferBytes + (most_cells(constants().pooling) + 1) * kStagedBytes;
}

void PixelKernel::run_tile(const Tile& given) const {
  const Nest& n = nest();
  const Box& box = given.box;
  // The last pixels before the end are folded in another order, so that must not vary with threads.
  Tile tile = given;
  tile.slice_end = tile.operands.output + n.out_step(kChannels);
  for (int d = kImages; d < kDimensions; ++d) tile.slice_end += (box[d].end() - 1) * n.out_step(d);
  Index origin = 0;
  for (int d = kImages; tile.operands.indices != nullptr && d < kChannels; ++d)
    origin += n.inputs_of(d, box[d]).begin * n.in_step(d);
  Context context = context_at(tile, origin);
  if (prefetches_) context.lookahead = nullptr;

  if (n.first() == kWidth) {
    // With one axis, the images are the rows.
    const Run single = n.run_at(kHeight, 0, 1);
    Block rows = {};
    rows.in = tile.operands.input + box[kImages].begin * n.in_step(kImages);
    rows.out = tile.operands.output + box[kImages].begin * n.out_step(kImages);
    rows.rows = {box[kImages].count, n.in_step(kImages), n.out_step(kImages)};
    return run_rows(tile, context, rows, single, single);
  }
  for (Index image = box[kImages].begin; image < box[kImages].end(); ++image) {
    for (Index z = box[kDepth].begin; z < box[kDepth].end(); ++z) {
      const Run depth = n.run_at(kDepth, z, z + 1);
      for (Index y = box[kHeight].begin; y < box[kHeight].end();) {
        const Run height = n.run_at(kHeight, y, box[kHeight].end());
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

/// Whether so many neighbouring narrow pixels are pooled as one line, which fills a vector.
bool PixelKernel::is_dense(Index pixels) const {
  return (thins_ || nest()[kWidth].stride == 1) && pixels * nest().channels() >= lanes_;
}

/// Cuts rows whose windows are clipped alike into blocks whose windows are all the same.
void PixelKernel::run_rows(const Tile& tile, const Context& context, const Block& rows,
                           const Run& depth, const Run& height) const {
  const Nest& n = nest();
  const Index steps[] = {n.tap_step(kDepth), n.tap_step(kHeight), n.tap_step(kWidth)};
  const Part columns = tile.box[kWidth];
  // A narrow pixel is written as a whole vector, over the pixels after it. So the interior goes
  // first, and the edges are then copied into place.
  const bool narrow = n.channels() < lanes_;
  Index x = narrow
                ? clamped(n.interior(kWidth).begin, Range<Index>{columns.begin, columns.end() - 1})
                : columns.begin;
  for (Index done = 0; done < columns.count;) {
    const Run width = n.run_at(kWidth, x, columns.end());
    Index offsets[kMostTaps];
    Block block = rows;
    block.in += width.window.first * n.in_step(kWidth);
    block.out += x * n.out_step(kWidth);
    block.pixels = {width.outputs, n.stride(kWidth) * n.in_step(kWidth), n.out_step(kWidth)};
    block.line = n.channels();
    block.prefetches = prefetches_;
    block.counted = constants().counts ? depth.counted * height.counted * width.counted : 0;
    const Window windows[] = {depth.window, height.window, width.window};
    block.taps = depth.window.count * height.window.count * width.window.count;
    block.offsets = whole_offsets_;
    if (block.taps != whole_taps_) {
      list_taps(windows, steps, offsets);
      block.offsets = offsets;
    }
    if (numbered_ && block.taps > 0) {
      run_numbered(tile, context, block, windows);
    } else if (!narrow) {
      run_block(tile, context, block);
    } else if (is_dense(width.outputs)) {
      run_dense(tile, context, block);
    } else if (done == 0) {
      run_narrow(tile, context, block);
    } else {
      block.pixels = std::exchange(block.rows, {});
      run_copied(tile, context, block);
    }
    done += width.outputs;
    x = x + width.outputs == columns.end() ? columns.begin : x + width.outputs;
  }
}

void PixelKernel::run_block(const Tile& tile, const Context& context, const Block& block) const {
  if (block.pixels.count == 1) {
    // The routine interleaves several pixels, and a column's are in its rows.
    Block column = block;
    std::swap(column.rows, column.pixels);
    return tile.routines.pixels(context, column);
  }
  const Index side = small_window_ < 0 ? 0 : kSmallWindows[small_window_].side;
  const bool whole = side > 0 && block.taps == side * side;
  (whole ? tile.routines.small_pixels[small_window_] : tile.routines.pixels)(context, block);
}

void PixelKernel::run_numbered(const Tile& tile, const Context& context, const Block& block,
                               const Window (&windows)[kMaxRank]) const {
  const Nest& n = nest();
  const Steps steps = index_steps(constants().pooling);
  const auto step = [&](int dimension) { return steps.axes[dimension - kDepth]; };
  int32_t tap_steps[kMostTaps];
  list_taps(windows,
            {n.dilation(kDepth) * step(kDepth), n.dilation(kHeight) * step(kHeight),
             n.dilation(kWidth) * step(kWidth)},
            tap_steps);
  Index first = (block.in - tile.operands.input) / n.in_step(kImages) * steps.batch;
  for (int d = kDepth; d <= kWidth; ++d) first += windows[d - kDepth].first * step(d);
  const Index row_step = n.first() == kWidth ? steps.batch : n.stride(kHeight) * step(kHeight);
  tile.routines.numbered_pixels(
      context, {block, first, row_step, n.stride(kWidth) * step(kWidth), steps.channel, tap_steps});
}

/// At stride 1, a run of pixels is one long pixel. Where a vector holds several strides, it is
/// still quickest to pool at stride 1, with every lane in use, and keep the pixels that are wanted.
void PixelKernel::run_dense(const Tile& tile, const Context& context, const Block& block) const {
  const Index stride = nest().stride(kWidth);
  if (stride == 1) {
    Block merged = block;
    merged.line *= std::exchange(merged.pixels.count, 1);
    std::swap(merged.rows, merged.pixels);
    return tile.routines.pixels(context, merged);
  }
  // Short rows go several at a time, and long ones in even parts.
  const Index parts = ceil_div(block.pixels.count, kThinnedBytes / thinning_.step);
  const Index pitch = block.pixels.count * thinning_.step;
  const Index rows = parts == 1 ? kThinnedBytes / pitch : 1;
  Block dense = block;
  dense.rows = {};
  dense.out = tile.operands.workspace;
  for (Index row = 0; row < block.rows.count; row += rows) {
    dense.pixels = {smaller(rows, block.rows.count - row), block.rows.in_step, pitch};
    for (Index left = parts, done = 0; left > 0; --left) {
      const Index count = (block.pixels.count - done) / left;
      dense.in = block.in + row * block.rows.in_step + done * block.pixels.in_step;
      dense.line = ((count - 1) * stride + 1) * block.line;
      tile.routines.pixels(context, dense);
      tile.routines.thin(thinning_, dense.out,
                         block.out + row * block.rows.out_step + done * thinning_.bytes,
                         {dense.pixels.count, pitch, block.rows.out_step}, count);
      done += count;
    }
  }
}

/// The bytes by which a block's first vector could move and stay in the input, and in the tile's
/// outputs.
PixelKernel::Room PixelKernel::room_of(const Tile& tile, const Block& block) const {
  const Index last_tap = block.taps == 0 ? 0 : block.offsets[block.taps - 1];
  return {tile.operands.input + nest().in_bytes() - block.in - last_tap -
              lanes_ * nest().in_step(kChannels),
          tile.slice_end - block.out - lanes_ * nest().out_step(kChannels)};
}

/// Runs pixels narrower than a vector: together, except for the rows that come near an end.
void PixelKernel::run_narrow(const Tile& tile, const Context& context, const Block& block) const {
  const Room room = room_of(tile, block);
  const Index last = block.pixels.count - 1;
  Block part = block;
  part.rows.count = smaller(
      fitting(block.rows.count, room.in - last * block.pixels.in_step, block.rows.in_step),
      fitting(block.rows.count, room.out - last * block.pixels.out_step, block.rows.out_step));
  if (part.rows.count > 0) run_block(tile, context, part);
  for (Index row = std::exchange(part.rows.count, 1); row < block.rows.count; ++row) {
    part.in = block.in + row * block.rows.in_step;
    part.out = block.out + row * block.rows.out_step;
    const Room left = room_of(tile, part);
    part.pixels.count = smaller(fitting(block.pixels.count, left.in, block.pixels.in_step),
                                fitting(block.pixels.count, left.out, block.pixels.out_step));
    if (part.pixels.count > 0) run_block(tile, context, part);
    part.in += part.pixels.count * block.pixels.in_step;
    part.out += part.pixels.count * block.pixels.out_step;
    part.pixels.count = block.pixels.count - part.pixels.count;
    run_copied(tile, context, part);
  }
}

/// Runs one row of narrow pixels into the workspace, and copies each to its place.
void PixelKernel::run_copied(const Tile& tile, const Context& context, const Block& block) const {
  const Index bytes = nest().out_step(kWidth);
  const Index readable = fitting(block.pixels.count, room_of(tile, block).in, block.pixels.in_step);
  Index offsets[kMostTaps];
  for (Index done = 0; done < block.pixels.count;) {
    const Index count =
        done < readable ? smaller(readable - done, kCopiedPixels) : block.pixels.count - done;
    Block part = block;
    part.in += done * block.pixels.in_step;
    part.out = tile.operands.workspace;
    part.pixels = {count, block.pixels.in_step, bytes};
    if (done >= readable) stage_cells(tile.operands.workspace + kBufferBytes, offsets, part);
    tile.routines.pixels(context, part);
    for (Index i = 0; i < count; ++i, ++done) {
      std::memcpy(block.out + done * block.pixels.out_step, part.out + i * bytes, bytes);
    }
  }
}

/// Makes a block that ends within a vector of the input's end read a padded copy instead.
void PixelKernel::stage_cells(uint8_t* staged, Index* offsets, Block& block) const {
  const Index bytes = nest().in_step(kWidth);
  uint8_t* to = staged;
  for (Index tap = 0; tap < block.taps; ++tap) {
    offsets[tap] = to - staged;
    for (Index pixel = 0; pixel < block.pixels.count; ++pixel, to += bytes) {
      std::memcpy(to, block.in + pixel * block.pixels.in_step + block.offsets[tap], bytes);
    }
  }
  std::memset(to, 0, kMostVectorBytes);
  block.in = staged;
  block.pixels.in_step = bytes;
  block.offsets = offsets;
}

}  // namespace nnpool::cpu
