#include "cpu/finisher.h"

#include <algorithm>
#include <cstring>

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
    const bool contiguous = steps[d].in_step == line_ * steps[kChannels].in_step &&
                            steps[d].out_step == line_ * steps[kChannels].out_step;
    if (d < scope && steps[d].count > 1 && (!contiguous || !uniform || columns_ != nullptr)) break;
    if (!uniform) columns_ = columns.counts;
    line_dimension_ = d;
    line_ *= steps[d].count;
    counted_ = d == scope && columns_ != nullptr ? 1 : counted_ * run.counted;
  }
  if (columns_ == nullptr) return;
  if (columns.part.begin == box[scope].begin && columns.part.count == box[scope].count) return;
  columns.part = box[scope];
  if (routines.partial_bytes == sizeof(float)) {
    fill_columns(scope, reinterpret_cast<float*>(columns.counts));
  } else {
    fill_columns(scope, reinterpret_cast<double*>(columns.counts));
  }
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
template <typename Real>
void Finisher::fill_columns(int scope, Real* counts) const {
  Index filled = steps_[kChannels].count;
  std::fill_n(counts, filled, Real{1});
  for (int d = kWidth; d >= scope; --d) {
    for (Index j = box_[d].count - 1; j >= 0; --j) {
      const Index output = box_[d].begin + j;
      const auto counted = static_cast<Real>(nest_.run_at(d, output, output + 1).counted);
      for (Index i = 0; i < filled; ++i) counts[j * filled + i] = counts[i] * counted;
    }
    filled *= box_[d].count;
  }
  std::fill_n(counts + filled, routines_.lanes, Real{1});
}

// NOLINTNEXTLINE(misc-no-recursion)
void Finisher::finish_from(int dimension, const uint8_t* in, uint8_t* out, Index counted) const {
  const auto finish_rows = [&](const Lines& lines) {
    return line_ < routines_.lanes ? finish_narrow(lines) : routines_.finish(context_, lines);
  };
  if (dimension == line_dimension_) return finish_rows({in, out, {}, line_, counted, columns_});
  const Loop step = steps_[dimension];
  for (Index done = 0; done < step.count;) {
    const Run run = run_at(dimension, box_[dimension].begin + done);
    if (dimension + 1 == line_dimension_) {
      finish_rows({in + done * step.in_step,
                   out + done * step.out_step,
                   {run.outputs, step.in_step, step.out_step},
                   line_,
                   counted * run.counted,
                   columns_});
    } else {
      for (Index i = done; i < done + run.outputs; ++i) {
        finish_from(dimension + 1, in + i * step.in_step, out + i * step.out_step,
                    counted * run.counted);
      }
    }
    done += run.outputs;
  }
}

/// Lines shorter than a vector are finished into the staging area, and copied from there.
void Finisher::finish_narrow(const Lines& lines) const {
  const Index size = nest_.out_step(kChannels);
  const Index bytes = line_ * size;
  Context staged = context_;
  staged.output = staging_;
  staged.indices = staging_ + kStagedValueBytes;
  for (Index first = 0; first < lines.rows.count; first += kStagedRows) {
    Lines part = lines;
    part.in += first * lines.rows.in_step;
    part.out = staging_;
    part.rows = {smaller(kStagedRows, lines.rows.count - first), lines.rows.in_step, bytes};
    routines_.finish(staged, part);

    const Index together = lines.rows.out_step == bytes ? part.rows.count : 1;
    for (Index row = 0; row < part.rows.count; row += together) {
      uint8_t* out = lines.out + (first + row) * lines.rows.out_step;
      std::memcpy(out, staging_ + row * bytes, together * bytes);
      if (context_.indices == nullptr) continue;
      std::memcpy(context_.indices + (out - context_.output) / size * sizeof(int64_t),
                  staged.indices + row * line_ * sizeof(int64_t),
                  together * line_ * sizeof(int64_t));
    }
  }
}

}  // namespace nnpool::cpu
