#include "cpu/passes.h"

#include <cstring>
#include <utility>

namespace nnpool::cpu {
namespace {

// A cascade folds a long window in pieces of `kLeafTaps`, and then those `kFanIn` at a time. That
// keeps its reads close together and a sum's error small.
constexpr Index kLeafTaps = 32;
constexpr Index kFanIn = 16;
/// The most bytes of partials in one line of a cascade.
constexpr Index kPieceBytes = 1024;

Index cascade_levels(Index taps) {
  Index levels = 0;
  for (Index parts = ceil_div(taps, kLeafTaps); parts > 1; parts = ceil_div(parts, kFanIn)) {
    ++levels;
  }
  return levels;
}

/// Two vectors' worth of pixels, and a vector more to read past them.
Index bundle_bytes(const Nest& nest, const Routines& routines) {
  if (nest.channels() >= routines.lanes) return 0;
  return (2 * nest.channels() + 1) * routines.lanes * routines.partial_bytes;
}

}  // namespace

bool sweeps(const Nest& nest, int dimension) {
  const Axis& axis = nest[dimension];
  if (axis.adaptive || axis.dilation != 1 || axis.output_size < 3) return false;
  // A sweep reads each cell twice, and moves each output three times.
  return most_cells(axis) > 2 * axis.stride + 4 && nest.fewest_cells(dimension) > 0;
}

Index longest_chain(const Nest& nest, int dimension) {
  const Index cells = most_cells(nest[dimension]);
  if (sweeps(nest, dimension)) return cells;
  // Spans and bundles end with one more fold, over the lanes.
  return smaller(cells, 2 * kLeafTaps + kFanIn * cascade_levels(cells));
}

Index Passes::scratch_bytes(const Nest& nest, const Routines& routines) {
  Index taps = 1;
  for (int d = nest.first(); d < kChannels; ++d) taps = larger(taps, most_cells(nest[d]));
  return bundle_bytes(nest, routines) + cascade_levels(taps) * kFanIn * kPieceBytes;
}

void Passes::fold(const Pass& pass) const {
  if (pass.method == Method::sweep) return sweep(pass);
  if (pass.method == Method::bundles) return bundles(pass);
  for (Index at = pass.outputs.begin; at < pass.outputs.end();) {
    const Run run = nest_.run_at(pass.dimension, at, pass.outputs.end());
    fold_run(pass,
             {pass.from_cells, pass.in + (run.window.first - pass.inputs_begin) * pass.in_step,
              pass.out + (at - pass.outputs.begin) * pass.out_step, pass.line, run.window.count,
              run.window.count > 1 ? nest_.dilation(pass.dimension) * pass.in_step : 0},
             {run.outputs, run.outputs > 1 ? nest_.stride(pass.dimension) * pass.in_step : 0,
              pass.out_step});
    at += run.outputs;
  }
}

void Passes::fold_run(const Pass& pass, Column first, Loop pixels) const {
  const Loop rows = pass.rows;
  if (pass.method == Method::spans) {
    return source(pass.from_cells).spans(context_, {first.in, first.out, rows, pixels, first.taps});
  }
  if (pixels.in_step == first.line * element_bytes(first.from_cells) &&
      pixels.out_step == first.line * routines_.partial_bytes) {
    first.line *= std::exchange(pixels.count, 1);
  }
  if (first.taps <= kLeafTaps) {
    // The routine interleaves several pixels, so give it the longer loop if it has too few.
    return pixels.count < 4 && rows.count > pixels.count ? fold_short(first, pixels, rows)
                                                         : fold_short(first, rows, pixels);
  }
  for (Index row = 0; row < rows.count; ++row) {
    for (Index pixel = 0; pixel < pixels.count; ++pixel) {
      Column column = first;
      column.in += row * rows.in_step + pixel * pixels.in_step;
      column.out += row * rows.out_step + pixel * pixels.out_step;
      fold_long(column, scratch_);
    }
  }
}

void Passes::fold_short(const Column& column, Loop rows, Loop pixels) const {
  Index offsets[kMostTaps];
  for (Index tap = 0; tap < column.taps; ++tap) offsets[tap] = tap * column.step;
  source(column.from_cells)
      .direct(context_,
              {column.in, column.out, rows, pixels, column.line, offsets, column.taps, 0});
}

void Passes::fold_long(const Column& column, uint8_t* scratch) const {
  const Index most = kPieceBytes / routines_.partial_bytes;
  for (Index next = 0; next < column.line; next += most) {
    const Index at = smaller(next, column.line - routines_.lanes);
    Column piece = column;
    piece.in += at * element_bytes(column.from_cells);
    piece.out += at * routines_.partial_bytes;
    piece.line = smaller(most, column.line - at);
    cascade(piece, scratch);
  }
}

// NOLINTNEXTLINE(misc-no-recursion)
void Passes::cascade(const Column& column, uint8_t* scratch) const {
  if (column.taps <= kLeafTaps) return fold_short(column, {}, {});
  Index part_taps = kLeafTaps;
  while (ceil_div(column.taps, kFanIn) > part_taps) part_taps *= kFanIn;
  const Index parts = ceil_div(column.taps, part_taps);
  const Index pitch = round_up(column.line, routines_.lanes) * routines_.partial_bytes;

  Column part = {column.from_cells, column.in, scratch, column.line, part_taps, column.step};
  Index done = 0;
  if (part_taps == kLeafTaps) {
    done = column.taps / kLeafTaps;
    fold_short(part, {}, {done, kLeafTaps * column.step, pitch});
  }
  for (; done < parts; ++done) {
    part.in = column.in + done * part_taps * column.step;
    part.out = scratch + done * pitch;
    part.taps = smaller(part_taps, column.taps - done * part_taps);
    cascade(part, scratch + kFanIn * pitch);
  }
  fold_short({false, scratch, column.out, column.line, parts, pitch}, {}, {});
}

void Passes::sweep(const Pass& pass) const {
  Interval* next = intervals_;
  for (Index at = pass.outputs.begin; at < pass.outputs.end();) {
    const Run run = nest_.run_at(pass.dimension, at, pass.outputs.end());
    const Index length = run.window.count * pass.in_step;
    const Index advance = nest_.stride(pass.dimension) * pass.in_step;
    const Index first = (run.window.first - pass.inputs_begin) * pass.in_step;
    for (Index i = 0; i < run.outputs; ++i) {
      *next++ = {first + i * advance, first + i * advance + length};
    }
    at += run.outputs;
  }
  const Loop axis = {pass.outputs.count, pass.in_step, pass.out_step};
  source(pass.from_cells)
      .sweep(context_, {pass.in, pass.out, pass.rows, axis, pass.line, intervals_});
}

/// Folds a window's whole bundles of `lanes` pixels to one, puts the pixels that are left over
/// after it, and folds those few. That writes a whole vector, so the outputs come in order.
void Passes::bundles(const Pass& pass) const {
  const Index lanes = routines_.lanes;
  const Index pixel_bytes = pass.line * routines_.partial_bytes;
  uint8_t* const bundle = scratch_;
  const Index bytes = bundle_bytes(nest_, routines_);
  std::memset(bundle, 0, bytes);
  for (Index row = 0; row < pass.rows.count; ++row) {
    for (Index j = 0; j < pass.outputs.count; ++j) {
      const Window window = window_at(nest_[pass.dimension], pass.outputs.begin + j);
      const uint8_t* in =
          pass.in + row * pass.rows.in_step + (window.first - pass.inputs_begin) * pass.in_step;
      const Index rest = window.count % lanes;
      if (rest != 0) {
        fold_short({pass.from_cells, in + (window.count - lanes) * pass.in_step,
                    bundle + rest * pixel_bytes, lanes * pass.line, 1, 0},
                   {}, {});
      }
      fold_long({pass.from_cells, in, bundle, lanes * pass.line, window.count / lanes,
                 lanes * pass.in_step},
                scratch_ + bytes);
      uint8_t* out = pass.out + row * pass.rows.out_step + j * pass.out_step;
      fold_short({false, bundle, out, pass.line, lanes + rest, pixel_bytes}, {}, {});
    }
  }
}

}  // namespace nnpool::cpu
