// Runs one tile of the separable kernel: the passes before the turn, the turned ones, the finish.
#include <cstring>
#include <new>
#include <utility>

#include "cpu/finisher.h"
#include "cpu/separable_kernel.h"

namespace nnpool::cpu {

/// A box of outputs on its way through the buffers. Its "images" may be segments of one.
class SeparableKernel::Job {
 public:
  Job(const SeparableKernel& kernel, const Tile& tile, const Box& box, Loop images)
      : kernel_(kernel),
        nest_(kernel.nest()),
        routines_(tile.routines),
        workspace_(tile.operands.workspace),
        box_(box),
        images_(images),
        out_(tile.operands.output + kernel.out_offset(box)) {
    Index origin = 0;
    for (int d = kImages; d < kDimensions; ++d) {
      inputs_[d] = nest_.inputs_of(d, box[d]);
      inputs_[d].count = larger(inputs_[d].count, kernel.least_inputs_[d]);
      inputs_[d].begin = smaller(inputs_[d].begin, nest_[d].size - inputs_[d].count);
      origin += inputs_[d].begin * nest_.in_step(d);
      counts_[d] = inputs_[d].count;
    }
    counts_[kImages] = images.count;
    context_ = kernel.context_at(tile, origin);
    context_.position_offset = kernel.places_.positions;
  }

  void run() {
    const int turn = kernel_.turn_;
    const Places& places = kernel_.places_;
    uint8_t* partials = workspace_ + places.buffers[0];
    uint8_t* spare = workspace_ + places.buffers[1];
    for (int d = nest_.first(); d < turn; ++d) {
      if (d == nest_.first()) {
        fold_cells(d, partials);
      } else if (d == kWidth && kernel_.methods_[d] != Method::bundles && writes_output(kWidth)) {
        Pass pass = between_buffers(d, partials, out_, product(kImages, d), 1);
        pass.rows.out_step = nest_.out_step(kHeight);
        pass.out_step = nest_.out_step(kWidth);
        return fold(pass);
      } else if (d == kWidth && kernel_.finishes_pass_) {
        return finish_pass(partials);
      } else {
        fold_partials(d, partials, spare, product(kImages, d), 1);
        std::swap(partials, spare);
      }
    }
    if (turn == kChannels) return finish(partials, 0);
    const Index results = outputs(turn);
    if (writes_output(turn) && product(kImages, turn) >= routines_.lanes &&
        results * routines_.partial_bytes >= 16) {
      return fold_turned(partials, out_,
                         turn == nest_.first() ? images_.out_step : nest_.out_step(turn - 1), true);
    }
    const Index size = routines_.partial_bytes;
    const Index pitch = results == 1 ? size : larger<Index>(results * size, 16);
    fold_turned(partials, spare, pitch, false);
    finish(spare, pitch);
  }

 private:
  [[nodiscard]] Index product(int begin, int end) const {
    Index result = 1;
    for (int d = begin; d < end; ++d) result *= counts_[d];
    return result;
  }

  /// The box's outputs on the dimensions from `begin` in.
  [[nodiscard]] Index outputs(int begin) const {
    Index result = 1;
    for (int d = begin; d < kDimensions; ++d) result *= box_[d].count;
    return result;
  }

  /// Whether there is nothing to finish, and the dimensions outside `inner` are evenly spaced rows
  /// of the output, so that the last step can write there.
  [[nodiscard]] bool writes_output(int inner) const {
    if (!routines_.partials_are_outputs || context_.constants->clamps) return false;
    bool several = images_.count > 1;
    for (int d = nest_.first(); d < inner; ++d) {
      if (several && box_[d].count < nest_[d].output_size) return false;
      several = several || box_[d].count > 1;
    }
    return true;
  }

  void fold(const Pass& pass) const {
    const Places& places = kernel_.places_;
    auto* sweep_plan =
        reinterpret_cast<SweepPlan*>(workspace_ + places.sweep_plans[pass.dimension]);
    Passes(nest_, routines_, context_, workspace_ + places.scratch, sweep_plan).fold(pass);
  }

  /// Calls `act(offset)` for the values and, with indices, for their positions.
  template <typename Act>
  void for_values_and_positions(const Act& act) const {
    act(0);
    if (context_.position_offset != 0) act(context_.position_offset);
  }

  /// The first pass, from the input, in which the box's inner dimensions may have gaps.
  void fold_cells(int dimension, uint8_t* out) {
    const Index size = routines_.partial_bytes;
    const Index out_step = product(dimension + 1, kDimensions) * size;
    Index line = counts_[kChannels];
    Loop loops[kMaxRank];
    int used = 0;
    for (int d = kWidth; d > dimension; --d) {
      if (used == 0 && line * nest_.in_step(kChannels) == nest_.in_step(d)) {
        line *= counts_[d];
      } else {
        loops[used++] = {counts_[d], nest_.in_step(d), product(d + 1, kDimensions) * size};
      }
    }
    loops[used] = {images_.count, images_.in_step, box_[dimension].count * out_step};

    for (Index i = 0; i < loops[2].count; ++i) {
      for (Index j = 0; j < loops[1].count; ++j) {
        fold({dimension, kernel_.methods_[dimension], true,
              context_.origin + i * loops[2].in_step + j * loops[1].in_step,
              out + i * loops[2].out_step + j * loops[1].out_step, inputs_[dimension].begin,
              box_[dimension], loops[0], line, nest_.in_step(dimension), out_step});
      }
    }
    counts_[dimension] = box_[dimension].count;
  }

  /// A later pass, between dense buffers in which each element has `width` lanes.
  [[nodiscard]] Pass between_buffers(int dimension, const uint8_t* in, uint8_t* out, Index rows,
                                     Index width) const {
    const Index line = product(dimension + 1, kDimensions) * width;
    const Index step = line * routines_.partial_bytes;
    const Part inputs = inputs_[dimension];
    const Part outputs = box_[dimension];
    const Loop steps = {rows, inputs.count * step, outputs.count * step};
    const Method method = kernel_.methods_[dimension];
    return {dimension, method, false, in, out, inputs.begin, outputs, steps, line, step, step};
  }

  void fold_partials(int dimension, const uint8_t* in, uint8_t* out, Index rows, Index width) {
    fold(between_buffers(dimension, in, out, rows, width));
    counts_[dimension] = box_[dimension].count;
  }

  /// Folds the width from a buffer straight to outputs, in blocks whose windows count alike.
  void finish_pass(const uint8_t* partials) const {
    const Index pixel = counts_[kChannels] * routines_.partial_bytes;
    const Index row = counts_[kWidth] * pixel;
    Index offsets[kMostTaps];
    for (Index tap = 0; tap < most_cells(nest_[kWidth]); ++tap) {
      offsets[tap] = tap * nest_.dilation(kWidth) * pixel;
    }
    Block block = {};
    block.line = counts_[kChannels];
    block.offsets = offsets;
    const auto fold_rows = [&](uint8_t* out, Index rows, Index counted) {
      for (Index x = box_[kWidth].begin; x < box_[kWidth].end();) {
        const Run run = nest_.run_at(kWidth, x, box_[kWidth].end());
        block.in = partials + (run.window.first - inputs_[kWidth].begin) * pixel;
        block.out = out + (x - box_[kWidth].begin) * nest_.out_step(kWidth);
        block.rows = {rows, row, nest_.out_step(kHeight)};
        block.pixels = {run.outputs, nest_.stride(kWidth) * pixel, nest_.out_step(kWidth)};
        if (run.outputs == 1) std::swap(block.rows, block.pixels);
        block.taps = run.window.count;
        block.counted = counted * run.counted;
        routines_.finish_pass(context_, block);
        x += run.outputs;
      }
      partials += rows * row;
    };
    for (Index image = 0; image < images_.count; ++image) {
      for (Index z = 0; z < box_[kDepth].count; ++z) {
        const Run depth = nest_.run_at(kDepth, box_[kDepth].begin + z, box_[kDepth].end());
        for (Index y = 0; y < box_[kHeight].count;) {
          const Run height = nest_.run_at(kHeight, box_[kHeight].begin + y, box_[kHeight].end());
          fold_rows(out_ + image * images_.out_step + z * nest_.out_step(kDepth) +
                        y * nest_.out_step(kHeight),
                    height.outputs, depth.counted * height.counted);
          y += height.outputs;
        }
      }
    }
  }

  /// Makes partials of the input's rows, for a tile that is turned before any pass.
  void convert(Index columns, uint8_t* out) const {
    const Index cell = nest_.in_step(kChannels);
    const Index no_offset = 0;
    Block block = {context_.origin, out, {}, images_, columns, &no_offset, 1, 0, nullptr};
    block.pixels.out_step = columns * routines_.partial_bytes;
    if (images_.in_step == columns * cell) block.line *= std::exchange(block.pixels.count, 1);
    if (block.line >= routines_.lanes) return routines_.from_cells.direct(context_, block);

    // Lines narrower than a vector are read from a padded copy, which keeps their positions.
    uint8_t* staged = workspace_ + kernel_.places_.staging;
    std::memset(staged, 0, kMostVectorBytes);
    Context context = context_;
    Block row = block;
    row.in = staged;
    row.pixels.count = 1;
    for (Index i = 0; i < block.pixels.count; ++i, row.out += block.pixels.out_step) {
      std::memcpy(staged, block.in + i * block.pixels.in_step, block.line * cell);
      context.origin = staged - i * block.pixels.in_step;
      routines_.from_cells.direct(context, row);
    }
  }

  /// Folds the dimensions from the turn in, some rows at a time, to rows `pitch` bytes apart.
  /// Unless they are `exact`, it may write whole vectors of rows.
  void fold_turned(uint8_t* partials, uint8_t* out, Index pitch, bool exact) {
    const int turn = kernel_.turn_;
    const Index lanes = routines_.lanes;
    const Index size = routines_.partial_bytes;
    const Index rows = product(kImages, turn);
    const Index columns = product(turn, kDimensions);
    const uint8_t* in = partials;
    Matrix source = {exact ? rows : round_up(rows, lanes), columns, columns * size};
    if (turn == nest_.first() && routines_.cells_are_partials && rows >= lanes &&
        source.pitch >= 16) {
      in = context_.origin;
      source = {rows, columns, images_.in_step};
    } else {
      if (turn == nest_.first()) convert(columns, partials);
      for_values_and_positions([&](Index at) {
        std::memset(partials + at + rows * source.pitch, 0, (source.rows - rows) * source.pitch);
      });
    }

    for (Index next = 0; next < source.rows;) {
      const Index width = smaller(smaller(kernel_.turned_rows_, source.rows / lanes * lanes),
                                  round_up(source.rows - next, lanes));
      const Index first = smaller(next, source.rows - width);
      uint8_t* turned = workspace_ + kernel_.places_.turned[0];
      uint8_t* spare = workspace_ + kernel_.places_.turned[1];
      for_values_and_positions([&](Index at) {
        routines_.to_lanes(in + at + first * source.pitch, turned + at,
                           {width, columns, source.pitch});
      });
      for (int d = turn; d < kChannels; ++d) counts_[d] = inputs_[d].count;
      for (int d = turn; d < kChannels; ++d) {
        fold_partials(d, turned, spare, product(turn, d), width);
        std::swap(turned, spare);
      }
      const Index results = product(turn, kDimensions);
      for_values_and_positions([&](Index at) {
        uint8_t* to = out + at + first * pitch;
        if (results == 1) {
          std::memcpy(to, turned + at, width * size);
        } else {
          routines_.from_lanes(turned + at, to, {width, results, pitch});
        }
      });
      next = first + width;
    }
  }

  void finish(const uint8_t* partials, Index turned_pitch) const {
    const int turn = kernel_.turn_;
    Loop steps[kDimensions];
    Index in_step = routines_.partial_bytes;
    for (int d = kChannels; d >= kImages; --d) {
      steps[d] = {counts_[d], in_step, d == kImages ? images_.out_step : nest_.out_step(d)};
      in_step = d == turn && turned_pitch != 0 ? turned_pitch : in_step * counts_[d];
    }
    const int scope = kernel_.counts_by_lane_ ? smaller<int>(turn, kWidth) : kChannels;
    Finisher(nest_, routines_, context_, box_, steps, scope,
             *reinterpret_cast<Columns*>(workspace_ + kernel_.places_.columns),
             workspace_ + kernel_.places_.staging)
        .finish(partials, out_);
  }

  const SeparableKernel& kernel_;
  const Nest& nest_;
  const Routines& routines_;
  uint8_t* workspace_;
  const Box& box_;
  Loop images_;
  uint8_t* out_;
  Context context_;
  Part inputs_[kDimensions];
  /// The shape of the partials: outputs on the dimensions folded so far, inputs on the others.
  Index counts_[kDimensions];
};

void SeparableKernel::run_tile(const Tile& tile) const {
  const Nest& n = nest();
  if (tile.first) {
    uint8_t* const workspace = tile.operands.workspace;
    reinterpret_cast<Columns*>(workspace + places_.columns)->part = {};
    for (int d = n.first(); d < kChannels; ++d) {
      if (methods_[d] == Method::sweep) new (workspace + places_.sweep_plans[d]) SweepPlan{};
    }
  }
  Box box = tile.box;
  const Loop images = {box[kImages].count, n.in_step(kImages), n.out_step(kImages)};
  if (!segments_) return Job(*this, tile, box, images).run();

  // Whole windows go in equal segments, one to a lane. The others leave all lanes idle but one.
  const Part interior = n.interior(turn_);
  const Index end = box[turn_].end();
  for (Index at = box[turn_].begin; at < end;) {
    const Index length = at < interior.begin ? 0 : (smaller(interior.end(), end) - at) / lanes_;
    if (length > 0) {
      box[turn_] = {at, length};
      const Loop segments = {lanes_, length * n.stride(turn_) * n.in_step(turn_),
                             length * n.out_step(turn_)};
      Job(*this, tile, box, segments).run();
      at += lanes_ * length;
    } else {
      const Index limit = at < interior.begin ? smaller(interior.begin, end) : end;
      box[turn_] = {at, smaller(limit - at, job_extent(turn_))};
      Job(*this, tile, box, images).run();
      at += box[turn_].count;
    }
  }
}

}  // namespace nnpool::cpu
