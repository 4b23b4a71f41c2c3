#include "cpu/separable_kernel.h"

#include "cpu/finisher.h"

namespace nnpool::cpu {
namespace {

/// A buffer's usual size, which spreads a tile's set-up over enough work, and the most that it may
/// grow to before an inner dimension is cut.
constexpr Index kNearBytes = Index{32} << 10;
constexpr Index kFarBytes = Index{128} << 10;
/// Rows of fewer vectors than this are short.
constexpr Index kShortRowVectors = 4;
/// The fewest vectors of channels in a tile that does not have them all.
constexpr Index kLeastCutVectors = 4;
/// No machine has the memory for a workspace of more items, so sizes stop here instead of
/// overflowing.
constexpr Index kMostItems = Index{1} << 46;

Index items(double count) { return static_cast<Index>(smaller<double>(count, kMostItems)); }

}  // namespace

SeparableKernel::SeparableKernel(const Pooling& pooling, const Routines& routines,
                                 const char* instruction_set)
    : TiledKernel(pooling, routines, instruction_set),
      lanes_(routines.lanes),
      partial_bytes_(routines.partial_bytes) {
  choose_methods(routines);
  choose_tiles();
  lay_out(routines);
}

const char* SeparableKernel::name() const {
  if (methods_[kWidth] == Method::spans) return "separable, spans";
  if (methods_[kWidth] == Method::bundles) return "separable, bundles";
  return turn_ == kChannels ? "separable" : "separable, turned";
}

void SeparableKernel::choose_methods(const Routines& routines) {
  const Nest& n = nest();
  for (int d = kWidth; d >= n.first(); --d) {
    methods_[d] = sweeps(n, d) ? Method::sweep : Method::direct;
    if (routines.from_cells.slide != nullptr && slides(n, d)) methods_[d] = Method::slide;
    const Index line = n.in_step(d) / n.in_step(kChannels);
    // A small plane's short rows fill vectors badly. Turned whole, many planes fill them all.
    const bool small = n.channels() < lanes_ && overlap(d) > 0 &&
                       line < kShortRowVectors * lanes_ && n[kImages].size >= lanes_ &&
                       line * n[d].size <= kFarBytes / 2 / partial_bytes_ / lanes_;
    if (line < lanes_ || small) turn_ = d;
  }
  if (turn_ != kChannels && turn_ != n.first()) {
    least_inputs_[turn_] = ceil_div(lanes_ * n.in_step(kChannels), n.in_step(turn_));
  }
  // A turned row is contiguous, so it takes the dimensions inside it whole.
  for (int d = turn_ + 1; d < kChannels; ++d) least_inputs_[d] = n[d].size;
  // Long windows on the last axis can have the lanes inside them. That needs no turn, and leaves no
  // part of a vector idle.
  const Index channels = n.channels();
  if (turn_ >= kWidth && methods_[kWidth] == Method::direct && n[kWidth].dilation == 1 &&
      channels <= kMostBundledChannels) {
    const Index vectors = n.fewest_cells(kWidth) / lanes_;
    const bool whole_lines = n.in_step(kWidth) % (2 * kMostVectorBytes) == 0;
    if (channels == 1 && routines.from_cells.spans != nullptr) {
      if (vectors >= (n.first() == kWidth ? 1 : 2)) methods_[kWidth] = Method::spans;
    } else if (channels < lanes_ ? vectors >= kLeastBundles
                                 : vectors * lanes_ >= 512 && !whole_lines) {
      methods_[kWidth] = Method::bundles;
    }
    if (methods_[kWidth] != Method::direct) turn_ = kChannels;
  }
  constexpr Index kMostFinishedTaps = 16;
  finishes_pass_ = routines.finish_pass != nullptr && turn_ == kChannels && channels >= lanes_ &&
                   methods_[kWidth] == Method::direct && most_cells(n[kWidth]) <= kMostFinishedTaps;
  // Under a wide window many pixels have a divisor of their own. Such a line needs all the
  // channels.
  const bool wide = methods_[kWidth] == Method::sweep && most_cells(n[kWidth]) > n[kWidth].size / 6;
  counts_by_lane_ = channels < (wide ? kLeastCutVectors : 1) * lanes_;
  segments_ = turn_ == n.first() && n[kImages].size < lanes_ &&
              n.interior(turn_).count >= 4 * lanes_ * n[kImages].size;
}

/// A sweep is quickest with several vectors at once, and a turned row has no others to offer.
Index SeparableKernel::least_turned_vectors() const {
  return turn_ == kWidth && methods_[kWidth] == Method::sweep ? 4
         : methods_[kWidth] == Method::slide                  ? 2
                                                              : 1;
}

/// Outer dimensions are cut first, since that keeps the reads long and costs no overlap inside.
void SeparableKernel::choose_tiles() {
  const Nest& n = nest();
  if (segments_) {
    set_extent(kImages, 1);
    return shrink(turn_, kNearBytes, lanes_ * larger<Index>(4 * overlap(turn_), 8), lanes_);
  }
  cut_outer(kImages);
  if (turn_ != n.first()) cut_outer(n.first());
  for (int d = n.first() + 1; d < turn_; ++d) {
    // Where windows overlap, neighbouring tiles fold the same cells, so cutting is put off.
    const Index least = larger(4 * overlap(d), least_for_rows(d));
    shrink(d, overlap(d) == 0 ? kNearBytes : kFarBytes, least, 1);
  }
  if (turn_ != kChannels) {
    const Index least = 4 * larger(overlap(turn_), lanes_);
    return shrink(turn_, turn_ == n.first() ? kNearBytes : kFarBytes, least, 1);
  }
  if (n.channels() >= lanes_ && methods_[kWidth] != Method::bundles) {
    shrink(kChannels, kFarBytes / 2, kLeastCutVectors * lanes_, kLeastCutVectors * lanes_);
  }
  // Long windows leave few partials, so their tiles are cut by the input instead, for threads.
  set_extent(kImages, smaller(extent(kImages), 4 * kFarBytes / n.in_step(kImages)));
}

/// Cuts the images, or the axis of the first pass, neither of which makes a tile fold a cell twice
/// unless it sweeps.
void SeparableKernel::cut_outer(int dimension) {
  const Index swept = methods_[dimension] == Method::sweep ? 2 * overlap(dimension) + 2 : 1;
  const Index for_rows = least_for_rows(dimension);
  if (methods_[dimension] == Method::slide) {
    return shrink(dimension, kNearBytes, larger(2 * Slide::kOutputs, for_rows),
                  for_rows >= lanes_ ? larger(lanes_, Slide::kOutputs) : Slide::kOutputs);
  }
  // Whole vectors of rows leave no lane idle once they are turned.
  shrink(dimension, kNearBytes, larger(swept, for_rows), for_rows >= lanes_ ? lanes_ : 1);
}

/// How many later windows start inside a window.
Index SeparableKernel::overlap(int dimension) const {
  const Axis& axis = nest()[dimension];
  if (axis.adaptive) return 0;
  return smaller((nest().most_inputs(dimension, 1) - 1) / axis.stride, kMostItems);
}

/// The fewest outputs on a dimension that give a turned tile enough rows.
Index SeparableKernel::least_for_rows(int dimension) const {
  if (turn_ == kChannels) return 1;
  Index inside = 1;
  for (int d = dimension + 1; d < turn_; ++d) inside *= extent(d);
  return ceil_div(lanes_ * least_turned_vectors(), inside);
}

void SeparableKernel::shrink(int dimension, Index bytes, Index least, Index multiple) {
  const double share = static_cast<double>(bytes) / (footprint().buffer * partial_bytes_);
  if (share >= 1) return;
  const Index size = extent(dimension);
  const Index wanted = larger(static_cast<Index>(share * static_cast<double>(size)), least);
  const Index parts = larger<Index>(size / larger<Index>(wanted, 1), 1);
  if (parts > 1) set_extent(dimension, round_up(ceil_div(size, parts), multiple));
}

/// The most outputs on a dimension that go through the buffers together.
Index SeparableKernel::job_extent(int dimension) const {
  if (segments_ && dimension == kImages) return lanes_;
  if (segments_ && dimension == turn_) return ceil_div(extent(turn_), lanes_);
  if (dimension == kChannels) return extent(kChannels) + nest().channels() % extent(kChannels);
  return extent(dimension);
}

SeparableKernel::Footprint SeparableKernel::footprint() const {
  double counts[kDimensions];
  for (int d = kImages; d < kDimensions; ++d) {
    counts[d] = static_cast<double>(larger(nest().most_inputs(d, job_extent(d)), least_inputs_[d]));
  }
  const auto product = [&](int begin, int end) {
    double result = 1;
    for (int d = begin; d < end; ++d) result *= counts[d];
    return result;
  };
  Footprint most = {0, 0};
  for (int d = nest().first(); d < kChannels; ++d) {
    // A transpose moves at least 16 bytes of a row.
    if (d == turn_) most.row = larger(product(turn_, kDimensions), 16.0 / partial_bytes_);
    counts[d] = static_cast<double>(job_extent(d));
    if (d < turn_) most.buffer = larger(most.buffer, product(kImages, kDimensions));
    if (d >= turn_) most.row = larger(most.row, product(turn_, kDimensions));
  }
  const auto lanes = static_cast<double>(lanes_);
  const double rows = __builtin_ceil(product(kImages, turn_) / lanes) * lanes;
  most.buffer = larger(most.buffer, rows * most.row);
  return most;
}

void SeparableKernel::lay_out(const Routines& routines) {
  Index end = 0;
  // Each place has room for a vector to run past its end.
  const auto take = [&](Index bytes) {
    const Index begin = end;
    end += round_up(bytes, kMostVectorBytes) + kMostVectorBytes;
    return begin;
  };
  const Footprint most = footprint();
  const Index buffer_bytes = items(most.buffer) * partial_bytes_;
  const Index row_bytes = items(most.row) * partial_bytes_;
  if (turn_ != kChannels) {
    const Index least = least_turned_vectors();
    turned_rows_ = lanes_ * smaller(larger(kNearBytes / (row_bytes * lanes_), least),
                                    ceil_div(buffer_bytes, row_bytes * lanes_));
  }
  for (Index& place : places_.buffers) place = take(buffer_bytes);
  for (Index& place : places_.turned) place = take(turned_rows_ * row_bytes);
  places_.scratch = take(Passes::scratch_bytes(nest(), routines));
  if (constants().pooling.indices != IndexOrder::none) places_.positions = take(end);

  Index columns = counts_by_lane_ && constants().counts ? nest().channels() : 0;
  for (int d = nest().first(); d < kChannels; ++d) {
    if (methods_[d] == Method::sweep)
      places_.sweep_plans[d] = take(SweepPlan::bytes(smaller(job_extent(d), kMostItems)));
    if (d >= smaller<int>(turn_, kWidth)) columns *= job_extent(d);
  }
  places_.columns =
      take(static_cast<Index>(sizeof(Columns)) + smaller(columns, kMostItems) * partial_bytes_);
  places_.staging = take(Finisher::kStagedBytes);
  places_.end = end;
}

}  // namespace nnpool::cpu
