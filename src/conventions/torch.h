// PyTorch on CPUs, with the x86 engine's quantised averages.
#ifndef NNPOOL_CONVENTIONS_TORCH_H_
#define NNPOOL_CONVENTIONS_TORCH_H_

#include "conventions/convention.h"

namespace nnpool {

inline constexpr Convention kTorch = [] {
  Convention row;
  row.name = "torch";
  row.same = SameRule::undefined;
  row.divisor = Divisor::padded_cells;
  row.rounding = Rounding::half_even_centered;
  row.refine = [](Pooling& pooling) {
    // Its channels-first kernels round stored values. A 3-D window always runs channels last.
    if (pooling.layout == Layout::channels_first &&
        (pooling.rank < 3 || pooling.axes[0].adaptive)) {
      pooling.rounding = Rounding::half_even;
    }
    if (pooling.reduction == Reduction::max) pooling.empty_window = EmptyWindow::identity;
    if (pooling.reduction == Reduction::lp && !pooling.axes[0].adaptive) {
      pooling.arithmetic = Arithmetic::signed_powers;
    }
  };
  return row;
}();

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_TORCH_H_
