#include "cpu/choose.h"

#include <cstdlib>
#include <utility>

#include "core/arithmetic.h"
#include "cpu/pick_kernel.h"
#include "cpu/pixel_kernel.h"
#include "cpu/plane_kernel.h"
#include "cpu/separable_kernel.h"

namespace nnpool::cpu {
namespace {

/// Each addition errs by at most 2^-24 of the magnitudes so far, and the promise is 1e-5.
constexpr Index kLongestFloatChain = 150;
/// The most input in one window of many taps that the pixel kernel takes.
constexpr Index kMostWindowBytes = Index{160} << 10;
constexpr Index kPageBytes = 4096;
/// An unrolled routine over planes pays if it uses one lane in so many.
constexpr Index kSparsestRow = 5;

/// Whether f32 totals would break the promise about values.
bool needs_doubles(const Pooling& pooling, const Nest& nest) {
  if (is_extreme(pooling.reduction)) return false;
  if (is_float(pooling.type)) {
    Index chain = 0;
    for (int d = nest.first(); d < kChannels; ++d) chain += longest_chain(nest, d);
    return chain > kLongestFloatChain;
  }
  if (rescales(pooling) || (pooling.output_shift != 0 && rounding_origin(pooling) != 0))
    return true;
  // Below 2^23 a total is exact, and its rounded quotient is a half only if the true one is.
  const Range<int32_t> range = integer_range(pooling.type);
  const Index zero_points =
      std::abs(pooling.input.zero_point) + std::abs(pooling.output.zero_point);
  const Index largest = larger(-range.low, range.high) + zero_points + 1;
  return larger(most_cells(pooling), largest_divisor(pooling)) * largest > Index{1} << 23;
}

bool has_vector_form(const Pooling& pooling) {
  // A double holds the squares of this many 16-bit cells exactly.
  constexpr Index kMostSquares = Index{1} << 21;
  const bool wide_squares = pooling.reduction == Reduction::l2 && pooling.type == Type::s16;
  return !is_ordered_fold(pooling.arithmetic) &&
         !(wide_squares && most_cells(pooling) > kMostSquares);
}

/// Folding each window by itself pays until neighbours overlap by more than a buffer costs.
bool suits_pixels(const Pooling& pooling, const Nest& nest, const Routines& routines) {
  const Index cells = most_cells(pooling);
  if (routines.pixels == nullptr || cells > kMostTaps) return false;
  const Index width = most_cells(nest[kWidth]);
  const Index stride = nest[kWidth].adaptive ? width : smaller(nest[kWidth].stride, width);
  // The separable kernel's buffers cost a few loads for each vector of partials.
  const Index buffering =
      (routines.cells_are_partials ? 4 : 3) * routines.pixel_lanes / routines.lanes;
  if (nest[kWidth].output_size > 1 && cells > cells / width * stride + width + buffering)
    return false;
  // Each tap of a wide pixel is a stream, and the hardware prefetches only a few.
  if (cells > 32 && nest.in_step(kWidth) > kMostWindowBytes / cells) return false;
  // A pixel's last vector repeats lanes for each cell. A pass down whole rows has none such.
  if (cells > 32 && nest.channels() > routines.pixel_lanes &&
      round_up(nest.channels(), routines.pixel_lanes) - nest.channels() > nest.channels() / 10) {
    return false;
  }
  // Pixels that are whole pages apart share a set of the cache, which has few ways.
  if (cells > 9 && nest.in_step(kWidth) % kPageBytes == 0) return false;
  if (nest.channels() >= routines.pixel_lanes) return true;
  // Narrow pixels leave lanes idle, unless a vector holds several of them.
  if (pooling.indices != IndexOrder::none || nest.channels() == 1) return false;
  // Many short rows are better turned.
  if (nest.first() == kWidth && nest[kWidth].size < 32 && nest.channels() < routines.lanes &&
      nest[kImages].size >= routines.lanes) {
    return false;
  }
  return nest.channels() * 6 >= routines.pixel_lanes || nest[kWidth].stride == 1 ||
         PixelKernel::thins(nest, routines);
}

/// Rows that leave most lanes idle are better turned, if there are enough of them.
bool suits_planes(const Nest& nest, const Routines& routines) {
  if (!PlaneKernel::takes(nest, routines)) return false;
  const Axis& row = nest[kWidth];
  const bool many = nest[kImages].size >= routines.lanes;
  if (PlaneKernel::unrolls(nest, routines))
    return !many || row.output_size * kSparsestRow >= routines.lanes;
  // Each further stride that a window spans costs a shift and a lane.
  const Index most_strides = nest.first() == kWidth ? 2 : 3;
  return extent(row) <= most_strides * row.stride && (!many || 2 * row.size >= 3 * routines.lanes);
}

/// A pick costs as much as a load, and a group needs one for each tap along the row.
bool suits_picks(const Nest& nest, const Routines& routines,
                 const std::vector<Stretch>& stretches) {
  if (stretches.empty()) return false;
  const Axis& row = nest[kWidth];
  const Index taps = most_cells(row);
  Index groups = 0;
  for (const Stretch& stretch : stretches) groups += stretch.groups;
  // Turning a vector of cells costs about ten picks.
  const double vectors = static_cast<double>(row.size * nest.channels()) / routines.lanes;
  if (taps > 10 * vectors / groups) return false;
  // The other kernels copy the cells near a tensor's ends, which is most of the work in a tiny one.
  if (nest.in_bytes() <= kPageBytes) return true;
  const Index stride = row.adaptive ? taps : nest.stride(kWidth);
  if (nest.channels() > 1) return stretches[0].pixels > 1 && taps <= larger<Index>(2 * stride, 3);
  if (PlaneKernel::takes(nest, routines) && PlaneKernel::unrolls(nest, routines)) return false;
  // Picks leave more lanes idle in long rows, which costs most under a high window.
  if (row.size > 2 * routines.lanes && most_cells(nest[kHeight]) > 4) return false;
  if (!suits_planes(nest, routines)) return taps <= 3 * stride;
  return stride > 1 && (stride < 4 || row.size <= 2 * routines.lanes);
}

/// Whether the layer's rows or pixels fit half a vector, or would be turned for want of a whole
/// one.
bool prefers_narrower(const Pooling& pooling, const Nest& nest, const Routines& routines) {
  // SSE4 converts f16 in software.
  if (pooling.type == Type::f16 && !is_extreme(pooling.reduction)) return false;
  if (nest.channels() == 1) {
    const Axis& row = nest[kWidth];
    const Index half = routines.lanes / 2;
    return ceil_div(row.size, row.stride) <= half && row.output_size * kSparsestRow >= half &&
           PlaneKernel::takes(nest, routines) && PlaneKernel::unrolls(nest, routines);
  }
  if (nest.in_step(kWidth) < 16) return false;
  if (!suits_pixels(pooling, nest, routines)) {
    return nest.channels() < routines.lanes &&
           nest.fewest_cells(kWidth) < kLeastBundles * routines.lanes;
  }
  return nest[kWidth].stride > 1 && 2 * nest.channels() <= routines.pixel_lanes;
}

/// Where outer axes grow many times and a short inner one shrinks, partials outnumber both tensors.
bool is_wasteful(const Kernel& kernel, const Nest& nest) {
  const double tensors =
      static_cast<double>(nest.in_bytes()) + static_cast<double>(nest.out_bytes());
  return static_cast<double>(kernel.workspace_bytes()) > (1 << 20) + 1024 * tensors;
}

std::shared_ptr<const Kernel> make_kernel(const Pooling& pooling, const Nest& nest,
                                          const Routines& routines, const char* instruction_set) {
  std::shared_ptr<const TiledKernel> kernel;
  if (suits_planes(nest, routines)) {
    kernel = std::make_shared<PlaneKernel>(pooling, routines, instruction_set);
  } else if (suits_pixels(pooling, nest, routines)) {
    kernel = std::make_shared<PixelKernel>(pooling, routines, instruction_set);
  } else {
    kernel = std::make_shared<SeparableKernel>(pooling, routines, instruction_set);
  }
  // Positions within a tile are 32-bit.
  const bool too_far = pooling.indices != IndexOrder::none && kernel->reach() > INT32_MAX;
  return too_far || is_wasteful(*kernel, nest) ? nullptr : kernel;
}

}  // namespace

std::shared_ptr<const Kernel> choose(const Pooling& pooling, const Target* widest,
                                     const Target* narrowest) {
  if (!has_vector_form(pooling)) return nullptr;
  const Nest nest(pooling);
  const bool wide = needs_doubles(pooling, nest);
  for (const Target* target = widest;; ++target) {
    const Routines& routines = target->find_routines(pooling, wide);
    if (auto stretches = PickKernel::cut_row(nest, routines);
        suits_picks(nest, routines, stretches)) {
      return std::make_shared<PickKernel>(pooling, routines, target->name, std::move(stretches));
    }
    if (target == narrowest || !prefers_narrower(pooling, nest, routines)) {
      return make_kernel(pooling, nest, routines, target->name);
    }
  }
}

}  // namespace nnpool::cpu
