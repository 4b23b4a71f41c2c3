#include "opencl/tables.h"

#include <cstring>

#include "core/geometry.h"
#include "opencl/rules.h"

namespace nnpool::opencl {
namespace {

/// The size of the widest vector in a table.
constexpr Index kTableAlignment = 64;

/// Kernels work out positions modulo 2^32, which is right for every cell inside the input.
uint32_t position(Index cells, Index step = 1) {
  return static_cast<uint32_t>(cells) * static_cast<uint32_t>(step);
}

Divider divider(Index value) {
  uint32_t shift = 0;
  while (int64_t{1} << shift < value) ++shift;
  const uint64_t multiplier = (((uint64_t{1} << shift) - value) << 32) / value + 1;
  return {position(value), static_cast<uint32_t>(multiplier), shift};
}

/// The outputs `[low, high)` whose windows lie wholly inside the input.
Range<Index> interior_of(const Axis& axis) {
  if (axis.adaptive) return {0, 0};
  return {ceil_div(larger<Index>(axis.pad_before, 0), axis.stride), interior_end(axis)};
}

}  // namespace

Tables::Tables(const Pooling& pooling, const Program& program)
    : pooling_(pooling),
      program_(program),
      least_divisor_(append_counts({divisor_for(pooling, 0)})) {}

template <typename T>
uint32_t Tables::append(const std::vector<T>& table) {
  const std::size_t offset = round_up(static_cast<Index>(bytes_.size()), kTableAlignment);
  const std::size_t size = table.size() * sizeof(T);
  bytes_.resize(offset + size);
  if (size != 0) std::memcpy(&bytes_[offset], table.data(), size);
  return static_cast<uint32_t>(offset);
}

/// Sets how `outputs` share entries, and calls `add_entry` with the first output of each, and with
/// the distance that the kernel will add to that entry's position. An entry takes `entry_bytes` in
/// all, so tables that are too large are refused before they are made.
template <typename AddEntry>
void Tables::share_entries(Index outputs, Range<Index> interior, Index entry_bytes,
                           AxisTable& table, AddEntry add_entry) const {
  const Index repeats = larger<Index>(interior.high - interior.low - 1, 0);
  if (outputs - repeats > (INT32_MAX - static_cast<Index>(bytes_.size())) / entry_bytes) {
    refuse("2 GiB of window tables");
  }
  table.outputs = divider(outputs);
  table.interior = repeats == 0 ? 0 : position(interior.low);
  table.repeats = position(repeats);
  for (Index output = 0; output < outputs; output += output == interior.low ? repeats + 1 : 1) {
    add_entry(output, output > interior.low ? table.repeats * table.advance : 0);
  }
}

uint32_t Tables::append_counts(const std::vector<Index>& counts) {
  switch (program_.accumulation) {
    case Accumulation::float_total: return append(std::vector<float>(counts.begin(), counts.end()));
    case Accumulation::wide_total:
      return append(std::vector<int64_t>(counts.begin(), counts.end()));
    default: return append(std::vector<int32_t>(counts.begin(), counts.end()));
  }
}

/// A mask is as wide as a total, so that selecting by it takes one operation.
uint32_t Tables::append_masks(const std::vector<int8_t>& masks) {
  std::vector<int8_t> wide;
  wide.reserve(masks.size() * program_.total_bytes());
  for (const int8_t mask : masks) wide.insert(wide.end(), program_.total_bytes(), mask);
  return append(wide);
}

/// A fixed divisor is the least divisor of windows that count nothing.
Index Tables::factor(const Axis& counted, Index output) const {
  return pooling_.divisor == Divisor::fixed ? 0
                                            : counted_cells(pooling_, window_at(counted, output));
}

AxisTable Tables::add_axis(const Axis& axis, const Axis& counted, Index step) {
  AxisTable table{};
  table.step = position(axis.dilation, step);
  table.advance = position(axis.stride, step);
  std::vector<Span> spans;
  std::vector<Index> counts;
  const Range<Index> interior = intersect(interior_of(axis), interior_of(counted));
  const Index entry_bytes = sizeof(Span) + program_.count_bytes();
  share_entries(axis.output_size, interior, entry_bytes, table, [&](Index output, uint32_t moved) {
    const Window window = window_at(axis, output);
    spans.push_back({position(window.first, step) - moved, position(window.count)});
    counts.push_back(factor(counted, output));
  });
  table.spans = append(spans);
  table.counts = append_counts(counts);
  return table;
}

/// The width's tables for `pool_rows`. Where whole vectors are loaded, a lane starts where its
/// window would without clipping, to stay in step with the others.
void Tables::add_vectors(const Stage& stage, Pass& pass) {
  const Axis& axis = stage.width();
  const Axis& counted = stage.counted[kWidth];
  const Index lanes = program_.lanes;
  const Index channels = stage.channels;
  const Index length = axis.output_size * channels;
  const bool unclipped = stage.lane_stride() != 0;
  const Index steps = unclipped ? axis.window : most_cells(axis);

  Range<Index> interior = intersect(interior_of(axis), interior_of(counted));
  const bool periodic = axis.stride == 1 || lanes % channels == 0;
  if (!periodic || interior.low > interior.high) interior = {0, 0};
  interior = {ceil_div(interior.low * channels, lanes), interior.high * channels / lanes};

  pass.width.step = position(axis.dilation, channels);
  pass.width.advance = position(axis.stride, lanes);
  std::vector<Span> spans;
  std::vector<uint32_t> starts;
  std::vector<Index> counts;
  std::vector<int8_t> masks;
  const Index lane_bytes =
      sizeof(uint32_t) + program_.count_bytes() + steps * program_.total_bytes();
  const Index entry_bytes = sizeof(Span) + lanes * lane_bytes;
  const Index vectors = ceil_div(length, lanes);
  share_entries(vectors, interior, entry_bytes, pass.width, [&](Index vector, uint32_t moved) {
    const std::size_t first_mask = masks.size();
    masks.resize(first_mask + steps * lanes);
    for (Index lane = 0; lane < lanes; ++lane) {
      // Lanes past the end of the row repeat its last output, and are not stored.
      const Index element = smaller(vector * lanes + lane, length - 1);
      const Index output = element / channels;
      const Window window = window_at(axis, output);
      const Index start = unclipped ? output * axis.stride - axis.pad_before : window.first;
      const uint32_t at = position(start, channels) + position(element % channels) - moved;
      if (lane == 0) spans.push_back({at, position(steps)});
      starts.push_back(at - spans.back().first);
      counts.push_back(factor(counted, output));
      const Index skipped = cells_before(axis, start, window.first);
      for (Index i = skipped; i < skipped + window.count; ++i) {
        masks[first_mask + i * lanes + lane] = -1;
      }
    }
  });
  pass.width.spans = append(spans);
  pass.width.counts = append_counts(counts);
  if (unclipped) {
    const Index stride = stage.lane_stride();
    const Index reach = (steps - 1) / stride * stride * axis.dilation * channels + stride * lanes;
    pass.vector_limit = position(larger<Index>(pass.input_count - reach + 1, 0));
  }
  pass.lane_stride = position(stage.lane_stride());
  pass.lane_starts = append(starts);
  pass.lane_masks = append_masks(masks);
}

Pass Tables::add(const Stage& stage) {
  const auto& axes = stage.axes;
  const Steps steps = dense_steps(Layout::channels_last, stage.channels, axes[kDepth].size,
                                  axes[kHeight].size, axes[kWidth].size);
  Pass pass{};
  pass.input_count = position(stage.images, steps.batch);
  pass.image_step = position(steps.batch);
  pass.channels = position(stage.channels);
  pass.least_divisor = least_divisor_;
  pass.items = position(stage.items(program_.lanes));
  pass.strips = divider(ceil_div(axes[kHeight].output_size, stage.strip_rows));
  pass.strip_rows = position(stage.strip_rows);
  pass.row_length = position(axes[kWidth].output_size, stage.channels);
  pass.parts = divider(stage.parts);
  pass.share = position(stage.share);
  pass.depth = add_axis(axes[kDepth], stage.counted[kDepth], steps.axes[kDepth]);
  pass.height = add_axis(axes[kHeight], stage.counted[kHeight], steps.axes[kHeight]);
  if (stage.traversal == Traversal::pool_rows) {
    add_vectors(stage, pass);
  } else {
    pass.width = add_axis(axes[kWidth], stage.counted[kWidth], steps.axes[kWidth]);
    pass.per_pixel =
        divider(stage.items_per_row(program_.lanes) / (axes[kWidth].output_size * stage.parts));
  }
  return pass;
}

}  // namespace nnpool::opencl
