// The Arm Compute Library, as the reference of releases 17.12 and 18.03 computes.
#ifndef NNPOOL_CONVENTIONS_ACL_H_
#define NNPOOL_CONVENTIONS_ACL_H_

#include "conventions/convention.h"
#include "conventions/repertoire.h"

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

inline constexpr unsigned kAclTypes = types::f32 | types::f16 | types::integers;
inline constexpr unsigned kAclWindow = takes::any_pads | takes::ceil_mode;
inline constexpr unsigned kAclMean = kAclWindow | takes::count_padding | takes::fraction_bits;

// clang-format off
inline constexpr Operator kAclOperators[] = {
    {"PoolingType::MAX", Reduction::max, kAclTypes, {2, 2}, kAclWindow},
    {"PoolingType::AVG", Reduction::average, kAclTypes, {2, 2}, kAclMean},
    {"PoolingType::L2", Reduction::l2, kAclTypes, {2, 2}, kAclMean},
};
// clang-format on
inline constexpr Repertoire kAclRepertoire("ACL", Layout::channels_first, kAclOperators);

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_ACL_H_
