// CMSIS-NN, as its portable build computes. The caller gives the pads and the output size. The
// older q7 average is this with `Rounding::truncate`.
#ifndef NNPOOL_CONVENTIONS_CMSIS_H_
#define NNPOOL_CONVENTIONS_CMSIS_H_

#include "conventions/convention.h"
#include "conventions/repertoire.h"

namespace nnpool {

inline constexpr Convention kCmsis = [] {
  Convention row;
  row.name = "cmsis";
  row.same = SameRule::undefined;
  row.nan = NanRule::ignore;
  row.refine = [](Pooling& pooling) {
    if (is_float(pooling.type)) pooling.empty_window = EmptyWindow::zero;
  };
  return row;
}();

inline constexpr unsigned kCmsisWindow = takes::any_pads | takes::clamp;

// clang-format off
inline constexpr Operator kCmsisOperators[] = {
    {"arm_max_pool_{type}", Reduction::max, types::s8 | types::s16 | types::f32 | types::f16,
     {2, 2}, kCmsisWindow},
    {"arm_avgpool_{type}", Reduction::average, types::s8 | types::s16, {2, 2}, kCmsisWindow},
    {"arm_avg_pool_{type}", Reduction::average, types::f32 | types::f16, {2, 2}, kCmsisWindow},
};
// clang-format on
inline constexpr Repertoire kCmsisRepertoire("CMSIS-NN", Layout::channels_last, kCmsisOperators);

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_CMSIS_H_
