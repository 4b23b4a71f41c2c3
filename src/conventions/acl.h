// The Arm Compute Library, as the reference of releases 17.12 and 18.03 computes.
#ifndef NNPOOL_CONVENTIONS_ACL_H_
#define NNPOOL_CONVENTIONS_ACL_H_

#include "conventions/convention.h"

namespace nnpool {

inline constexpr Convention kAcl = [] {
  Convention row;
  row.name = "acl";
  row.same = SameRule::undefined;
  row.unit_stride = true;
  row.floor_drops_last = true;
  row.divisor = Divisor::padded_cells;
  row.nan = NanRule::ignore;
  row.refine = [](Pooling& pooling) {
    pooling.empty_window = EmptyWindow::identity;
    if (is_float(pooling.type) || !is_mean(pooling.reduction)) return;
    // u8 is QASYMM8; s8 and s16 are the fixed-point QS8 and QS16.
    pooling.arithmetic = pooling.type == Type::u8 ? Arithmetic::float_fold : Arithmetic::fixed_fold;
  };
  return row;
}();

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_ACL_H_
