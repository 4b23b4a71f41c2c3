// Output sizes and SAME pads. Each function takes an axis that passed `check_window`.
#ifndef NNPOOL_CONVENTIONS_SIZES_H_
#define NNPOOL_CONVENTIONS_SIZES_H_

#include "conventions/convention.h"
#include "core/geometry.h"
#include "nnpool/status.h"

namespace nnpool {

/// Sets the output size and both pads. `odd_pad_before` selects SAME_LOWER.
constexpr void place_same(SameRule rule, bool odd_pad_before, Axis& axis) {
  axis.output_size = ceil_div(axis.size, axis.stride);
  if (rule == SameRule::centered) {
    axis.pad_before = (extent(axis) - 1) / 2;
    axis.pad_after = implied_pad_after(axis);
    return;
  }
  Index total = (axis.output_size - 1) * axis.stride + extent(axis) - axis.size;
  if (rule != SameRule::cropping) total = larger<Index>(total, 0);
  axis.pad_before = (total + (odd_pad_before ? 1 : 0)) / 2;
  axis.pad_after = total - axis.pad_before;
}

/// Sets the output size from the pads.
constexpr Cause count_outputs(const Convention& convention, bool ceil_mode, Axis& axis) {
  const Index room = axis.size + axis.pad_before + axis.pad_after - extent(axis);
  const Index reach = room + (ceil_mode ? axis.stride - 1 : 0);
  if (reach < 0) {
    return axis.dilation == 1 ? Cause::window_too_large : Cause::dilated_window_too_large;
  }
  const Index last = reach / axis.stride;
  const bool drops = (ceil_mode || convention.floor_drops_last) &&
                     last * axis.stride >= axis.size + axis.pad_before;
  axis.output_size = drops ? last : last + 1;
  return Cause::ok;
}

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_SIZES_H_
