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
constexpr Index kPieceBytes = 16384;
/// The hardware prefetches about this many streams well. Taps that lie far apart are each a stream.
constexpr Index kMostStreams = 8;
constexpr Index kFarBytes = 1024;

Index cascade_levels(Index taps) {
  Index levels = 0;
  for (Index parts = ceil_div(taps, kLeafTaps); parts > 1; parts = ceil_div(parts, kFanIn)) {
    ++levels;
  }
  return levels;
}

/// Two vectors' worth of pixels, and a vector more to read past them.
Index bundle_bytes(const Nest& nest, const Routines& routines) {
  if (nest.channels() > kMostBundledChannels) return 0;
  return (2 * nest.channels() + 1) * routines.lanes * routines.partial_bytes;
}

}  // namespace

bool slides(const Nest& nest, int dimension) {
  const Axis& axis = nest[dimension];
  // A slide reads a wider window's cells more often than a sweep, which matters more in wide
  // pixels.
  const Index widest = nest.channels() == 1 ? 9 : 7;
  return !axis.adaptive && axis.dilation == 1 && axis.stride == 1 &&
         axis.window >= Slide::kOutputs && axis.window <= widest &&
         nest.fewest_cells(dimension) > 0;
}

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
  const Index piece =
      smaller(kPieceBytes / routines.partial_bytes, nest.in_bytes()) + routines.lanes;
  const Index pieces = taps <= kMostStreams ? 0 : cascade_levels(taps) * kFanIn + 1;
  return bundle_bytes(nest, routines) + pieces * piece * routines.partial_bytes;
}

Passes::Passes(const Nest& nest, const Routines& routines, const Context& context, uint8_t* scratch,
               SweepPlan* sweep_plan)
    : nest_(nest),
      routines_(routines),
      context_(context),
      scratch_(scratch),
      sweep_plan_(sweep_plan),
      // Only floats round as they are added.
      leaf_taps_(is_float(context.constants->pooling.type) ? kLeafTaps : kMostTaps) {}

void Passes::fold(const Pass& pass) const {
  if (pass.method == Method::slide && pass.outputs.count >= Slide::kOutputs) return slide(pass);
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
  Loop rows = pass.rows;
  if (pass.method == Method::spans) {
    if (pixels.count == 1) std::swap(rows, pixels);
    return source(pass.from_cells).spans(context_, {first.in, first.out, rows, pixels, first.taps});
  }
  if (pixels.in_step == first.line * element_bytes(first.from_cells) &&
      pixels.out_step == first.line * routines_.partial_bytes) {
    first.line *= std::exchange(pixels.count, 1);
  }
  if (first.taps <= leaf_taps_ && !scatters(first)) {
    // The routine interleaves several pixels, so give it the longer loop if it has too few.
    if (pixels.count < 4 && rows.count > pixels.count) std::swap(rows, pixels);
    return fold_short(first, rows, pixels);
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

bool Passes::scatters(const Column& column) const {
  // Sums of bytes are widened after each group, which pays only for longer steps.
  const bool widens = element_bytes(column.from_cells) == 1 && routines_.partial_bytes > 1;
  const Index far = widens ? 2 * kFarBytes : nest_.outgrows_cache() ? kFarBytes / 2 : kFarBytes;
  return column.taps > kMostStreams + 1 && column.step >= far &&
         column.line * element_bytes(column.from_cells) >= kFarBytes / 2;
}

/// Folds a few taps at a time, carrying the total in the output or `scratch`. A group's taps
/// are spread over the column, so that each goes on reading where the last group's stopped.
void Passes::fold_in_groups(const Column& column, uint8_t* scratch) const {
  // A last vector that overlaps its neighbour must not find that one's new total.
  const bool overlaps = column.line % kMostLanes != 0;
  const uint8_t* carried = nullptr;
  Index groups = ceil_div(column.taps, kMostStreams);
  Column group = column;
  group.step *= groups;
  for (Index left = column.taps; groups > 0; --groups) {
    group.taps = ceil_div(left, groups);
    group.out = overlaps && groups % 2 == 0 ? scratch : column.out;
    fold_short(group, {}, {}, carried);
    carried = group.out;
    group.in += column.step;
    left -= group.taps;
  }
}

void Passes::fold_short(const Column& column, Loop rows, Loop pixels,
                        const uint8_t* carried) const {
  Index offsets[kMostTaps];
  for (Index tap = 0; tap < column.taps; ++tap) offsets[tap] = tap * column.step;
  source(column.from_cells)
      .direct(context_,
              {column.in, column.out, rows, pixels, column.line, offsets, column.taps, 0, carried});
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
  const bool scattered = scatters(column);
  // Groups make a short chain, so a leaf of them can be longer.
  const Index leaf_taps = scattered ? kLeafTaps * kMostStreams : leaf_taps_;
  if (column.taps <= leaf_taps) {
    return scattered ? fold_in_groups(column, scratch) : fold_short(column, {}, {});
  }
  Index part_taps = leaf_taps;
  while (ceil_div(column.taps, kFanIn) > part_taps) part_taps *= kFanIn;
  const Index parts = ceil_div(column.taps, part_taps);
  const Index pitch = round_up(column.line, routines_.lanes) * routines_.partial_bytes;

  Column part = {column.from_cells, column.in, scratch, column.line, part_taps, column.step};
  Index done = 0;
  if (part_taps == leaf_taps && !scattered) {
    done = column.taps / leaf_taps;
    fold_short(part, {}, {done, leaf_taps * column.step, pitch});
  }
  for (; done < parts; ++done) {
    part.in = column.in + done * part_taps * column.step;
    part.out = scratch + done * pitch;
    part.taps = smaller(part_taps, column.taps - done * part_taps);
    cascade(part, scratch + kFanIn * pitch);
  }
  fold_short({false, scratch, column.out, column.line, parts, pitch}, {}, {});
}

void Passes::slide(const Pass& pass) const {
  const Axis& axis = nest_[pass.dimension];
  source(pass.from_cells)
      .slide(context_, {pass.in, pass.out, pass.rows, pass.line, pass.in_step, pass.out_step,
                        axis.size - pass.inputs_begin,
                        pass.outputs.begin - axis.pad_before - pass.inputs_begin, axis.window,
                        pass.outputs.count});
}

/// A group's pivot is the end of its first window, and it takes every window that starts before it.
Index Passes::plan_sweep(const Pass& pass, Pivot* pivots, Index* reaches) const {
  const Axis axis = nest_[pass.dimension];
  const auto offset = [begin = pass.inputs_begin, step = pass.in_step](Index cell) {
    return (cell - begin) * step;
  };
  Index count = 0;
  const auto start = [&](Index output) { return output * axis.stride - axis.pad_before; };
  const auto end = [&](Index output) { return smaller(start(output) + axis.window, axis.size); };
  const Index last_output = pass.outputs.end();
  for (Index next = pass.outputs.begin; next < last_output;) {
    const Index first = next;
    const Index pivot = end(first);
    next = smaller(ceil_div(pivot + axis.pad_before, axis.stride), last_output);
    const Index suffixes = next - first;
    Index prefixes = 0;
    for (Index j = 0; j < suffixes; ++j) {
      reaches[suffixes - 1 - j] = offset(larger<Index>(start(first + j), 0));
      if (end(first + j) > pivot) reaches[suffixes + prefixes++] = offset(end(first + j) - 1);
    }
    reaches += suffixes + prefixes;
    pivots[count++] = {offset(pivot), (next - 1 - pass.outputs.begin) * pass.out_step, suffixes,
                       prefixes};
  }
  return count;
}

void Passes::sweep(const Pass& pass) const {
  auto* const pivots = reinterpret_cast<Pivot*>(sweep_plan_ + 1);
  auto* const reaches = reinterpret_cast<Index*>(pivots + pass.outputs.count);
  const std::array<Index, 5> key = {pass.outputs.begin, pass.outputs.count, pass.inputs_begin,
                                    pass.in_step, pass.out_step};
  if (sweep_plan_->key != key) *sweep_plan_ = {key, plan_sweep(pass, pivots, reaches)};
  source(pass.from_cells)
      .sweep(context_, {pass.in, pass.out, pass.rows, pass.line, pass.in_step, pass.out_step,
                        pivots, pivots + sweep_plan_->pivots, reaches});
}

/// Folds a window's whole bundles of `lanes` pixels to one, puts the pixels that are left over
/// after it, and folds those few. That writes a whole vector, so the outputs come in order.
void Passes::bundles(const Pass& pass) const {
  const Index lanes = routines_.lanes;
  const Index pixel_bytes = pass.line * routines_.partial_bytes;
  uint8_t* const bundle = scratch_;
  const Index bytes = bundle_bytes(nest_, routines_);
  if (pass.line < lanes) std::memset(bundle, 0, bytes);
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
