// CMSIS-NN, as its portable build computes. The caller gives the pads and the output size. The
// older q7 average is this with `Rounding::truncate`.
#ifndef NNPOOL_CONVENTIONS_CMSIS_H_
#define NNPOOL_CONVENTIONS_CMSIS_H_

#include "conventions/convention.h"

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

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_CMSIS_H_
