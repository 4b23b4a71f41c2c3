#include "cpu/finisher.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/counts.h"

namespace nnpool::cpu {

Finisher::Finisher(const Nest& nest, const Routines& routines, const Context& context,
                   const Box& box, const Loop (&steps)[kDimensions], int scope, Columns& columns,
                   uint8_t* staging)
    : nest_(nest),
      routines_(routines),
      context_(context),
      box_(box),
      steps_(steps),
      staging_(staging),
      line_(steps[kChannels].count) {
  for (int d = kWidth; d >= kImages; --d) {
    const Run run = run_at(d, box[d].begin);
    const bool uniform = run.outputs == steps[d].count;
    const bool contiguous = is_contiguous(steps[d]);
    if (d < scope && steps[d].count > 1 && (!contiguous || !uniform || columns_ != nullptr)) break;
    if (!uniform) columns_ = columns.counts;
    line_dimension_ = d;
    line_ *= steps[d].count;
    counted_ = d == scope && columns_ != nullptr ? 1 : counted_ * run.counted;
  }
  if (columns_ == nullptr) return;
  if (columns.part.begin == box[scope].begin && columns.part.count == box[scope].count) return;
  columns.part = box[scope];
  with_counts(routines.partial_bytes, columns.counts,
              [&](auto* counts) { fill_columns(scope, counts); });
}

/// Whether the step leads from the end of one line to the next, on both sides.
bool Finisher::is_contiguous(Loop step) const {
  return step.in_step == line_ * steps_[kChannels].in_step &&
         step.out_step == line_ * steps_[kChannels].out_step;
}

/// The outputs from this one on that count as many cells.
Run Finisher::run_at(int dimension, Index output) const {
  const Index end = box_[dimension].begin + steps_[dimension].count;
  if (dimension == kImages || !context_.constants->counts) return {end - output, {}, 1};
  Run run = nest_.run_at(dimension, output, end);
  while (output + run.outputs < end) {
    const Run next = nest_.run_at(dimension, output + run.outputs, end);
    if (next.counted != run.counted) break;
    run.outputs += next.outputs;
  }
  return run;
}

/// Builds the counts from the innermost dimension out, each time from the last output back, so
/// that the first output's copy is the pattern until it is scaled itself.
template <typename Count>
void Finisher::fill_columns(int scope, Count* counts) const {
  Index filled = steps_[kChannels].count;
  std::fill_n(counts, filled, Count{1});
  for (int d = kWidth; d >= scope; --d) {
    for (Index j = box_[d].count - 1; j >= 0; --j) {
      const Index output = box_[d].begin + j;
      const auto counted = static_cast<Count>(nest_.run_at(d, output, output + 1).counted);
      for (Index i = 0; i < filled; ++i)
        counts[j * filled + i] = static_cast<Count>(counts[i] * counted);
    }
    filled *= box_[d].count;
  }
  std::fill_n(counts + filled, routines_.lanes, Count{1});
}

void Finisher::finish(const uint8_t* partials, uint8_t* out) const {
  finish_from(kImages, {partials, out, {}, {}, line_, counted_, columns_});
}

/// Each run of outputs that count alike becomes a loop of `lines`, which has room for two.
// NOLINTNEXTLINE(misc-no-recursion)
void Finisher::finish_from(int dimension, const Lines& lines) const {
  if (dimension == line_dimension_) {
    return lines.line < routines_.lanes ? finish_narrow(lines) : routines_.finish(context_, lines);
  }
  const Loop step = steps_[dimension];
  for (Index done = 0; done < step.count;) {
    const Run run = run_at(dimension, box_[dimension].begin + done);
    Lines part = lines;
    part.in += done * step.in_step;
    part.out += done * step.out_step;
    part.counted *= run.counted;
    Loop outer;
    if (dimension + 1 == line_dimension_ && columns_ == nullptr && is_contiguous(step)) {
      part.line *= run.outputs;
    } else if (run.outputs > 1) {
      outer = std::exchange(part.rows, part.pixels);
      part.pixels = {run.outputs, step.in_step, step.out_step};
    }
    for (Index i = 0; i < outer.count; ++i, part.in += outer.in_step, part.out += outer.out_step) {
      finish_from(dimension + 1, part);
    }
    done += run.outputs;
  }
}

/// Lines shorter than a vector are finished into the staging area, and copied from there.
void Finisher::finish_narrow(const Lines& lines) const {
  const Index size = nest_.out_step(kChannels);
  const Index bytes = lines.line * size;
  const Loop pixels = lines.pixels;
  Context staged = context_;
  staged.output = staging_;
  staged.indices = staging_ + kStagedValueBytes;
  for (Index row = 0; row < lines.rows.count; ++row) {
    for (Index first = 0; first < pixels.count; first += kStagedLines) {
      Lines part = lines;
      part.in += row * lines.rows.in_step + first * pixels.in_step;
      part.out = staging_;
      part.rows = {};
      part.pixels = {smaller(kStagedLines, pixels.count - first), pixels.in_step, bytes};
      routines_.finish(staged, part);

      const Index together = pixels.out_step == bytes ? part.pixels.count : 1;
      for (Index i = 0; i < part.pixels.count; i += together) {
        uint8_t* out = lines.out + row * lines.rows.out_step + (first + i) * pixels.out_step;
        std::memcpy(out, staging_ + i * bytes, together * bytes);
        if (context_.indices == nullptr) continue;
        std::memcpy(context_.indices + (out - context_.output) / size * sizeof(int64_t),
                    staged.indices + i * lines.line * sizeof(int64_t),
                    together * lines.line * sizeof(int64_t));
      }
    }
  }
}

}  // namespace nnpool::cpu
