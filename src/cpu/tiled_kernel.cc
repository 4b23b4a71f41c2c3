#include "cpu/tiled_kernel.h"

#include "cpu/invalid_flag.h"

namespace nnpool::cpu {
namespace {

bool needs_lookahead(const Pooling& pooling, const Nest& nest) {
  if (!nest.outgrows_cache()) return false;
  const Index cells = most_cells(pooling);
  // Windows that skip most of the input would fetch it for nothing.
  if (output_count(pooling) < input_count(pooling) / cells / 2) return false;
  // Large windows, and long rows of wide pixels, make streams that the hardware follows better.
  const Index pixel = nest.in_step(kWidth);
  if (nest[kWidth].output_size == 1) return cells <= 32 && pixel < 1024;
  const bool long_rows = nest.first() < kWidth && nest.in_step(kHeight) >= Index{64} << 10;
  return cells <= 64 && !(long_rows && pixel >= kLineBytes);
}

}  // namespace

TiledKernel::TiledKernel(const Pooling& pooling, const Routines& routines,
                         const char* instruction_set)
    : constants_(pooling),
      nest_(constants_.pooling),
      routines_(routines.careful == nullptr || InvalidFlag::works() ? &routines : routines.careful),
      instruction_set_(instruction_set),
      looks_ahead_(needs_lookahead(pooling, nest_)) {
  for (int d = kImages; d < kDimensions; ++d) {
    extents_[d] = nest_[d].output_size;
    counts_[d] = 1;
  }
}

void TiledKernel::set_extent(int dimension, Index outputs) {
  const Index size = nest_[dimension].output_size;
  extents_[dimension] = clamped(outputs, Range<Index>{1, size});
  counts_[dimension] =
      dimension == kChannels ? size / extents_[dimension] : ceil_div(size, extents_[dimension]);
}

void TiledKernel::cut_in_order(Index bytes, int innermost, Index multiple) {
  for (int d = kImages; d <= innermost; ++d) {
    const Axis& axis = nest_[d];
    const Index moved = nest_.in_step(d) * ceil_div(axis.size, axis.output_size);
    const Index fit = bytes / larger(moved, nest_.out_step(d));
    set_extent(d, d == innermost ? round_up(larger<Index>(fit, 1), multiple) : fit);
    if (fit > 0) return;
  }
}

Index TiledKernel::tiles() const {
  Index tiles = 1;
  for (const Index count : counts_) tiles *= count;
  return tiles;
}

Index TiledKernel::reach() const {
  Index bytes = nest_.in_step(kWidth);
  for (int d = kImages; d < kChannels; ++d) {
    bytes += (nest_.most_inputs(d, extents_[d]) - 1) * nest_.in_step(d);
  }
  return bytes / nest_.in_step(kChannels);
}

Box TiledKernel::box_at(Index tile) const {
  Box box;
  for (int d = kChannels; d >= kImages; --d) {
    Index at = 0;
    if (counts_[d] > 1) {
      at = tile % counts_[d];
      tile /= counts_[d];
    }
    const Index begin = at * extents_[d];
    box[d] = {begin, at + 1 == counts_[d] ? nest_[d].output_size - begin : extents_[d]};
  }
  return box;
}

Index TiledKernel::out_offset(const Box& box) const {
  Index offset = 0;
  for (int d = kImages; d < kDimensions; ++d) offset += box[d].begin * nest_.out_step(d);
  return offset;
}

std::optional<Lookahead> TiledKernel::lookahead_from(const Operands& operands, Index tile) const {
  constexpr Index kLeadBytes = Index{64} << 10;
  if (!looks_ahead_) return {};
  const double share = static_cast<double>(nest_.in_bytes()) / static_cast<double>(tiles());
  const auto passed = static_cast<Index>(share * static_cast<double>(tile));
  return Lookahead(reinterpret_cast<uintptr_t>(operands.input) + passed +
                       reach() * nest_.in_step(kChannels) + kLeadBytes,
                   share);
}

void TiledKernel::run(const Operands& operands, Index begin, Index end) const {
  uint8_t* slice_end =
      operands.output + (end == tiles() ? nest_.out_bytes() : out_offset(box_at(end)));
  const Routines* routines = routines_;
  std::optional<Lookahead> lookahead = lookahead_from(operands, begin);
  const auto run_at = [&](Index tile) {
    if (lookahead) lookahead->start_tile();
    run_tile({*routines, operands, box_at(tile), slice_end, tile == begin,
              lookahead ? &*lookahead : nullptr});
  };
  Index tile = begin;
  if (routines->careful != nullptr) {
    [[maybe_unused]] const InvalidFlag flag;
    for (; tile < end; ++tile) {
      run_at(tile);
      if (InvalidFlag::raised()) break;
    }
    // Where there is one NaN there are often more, so the rest is done once, with care.
    routines = routines->careful;
  }
  for (; tile < end; ++tile) {
    run_at(tile);
  }
}

}  // namespace nnpool::cpu
