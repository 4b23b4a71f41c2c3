// PyTorch on CPUs, with the x86 engine's quantised averages.
#ifndef NNPOOL_CONVENTIONS_TORCH_H_
#define NNPOOL_CONVENTIONS_TORCH_H_

#include "conventions/convention.h"
#include "conventions/repertoire.h"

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

inline constexpr unsigned kTorchWindow = takes::even_pads | takes::ceil_mode;
inline constexpr unsigned kTorchAverage =
    kTorchWindow | takes::count_padding | takes::either_layout;

// clang-format off
inline constexpr Operator kTorchOperators[] = {
    {"adaptive_max_pool{rank}d", Reduction::max, types::floats, {1, 3},
     takes::adaptive | takes::indices},
    {"adaptive_avg_pool{rank}d", Reduction::average, types::floats | types::bytes, {1, 3},
     takes::adaptive | takes::either_layout, Limit::none, Fidelity::float_ties},
    {"max_pool{rank}d", Reduction::max, types::floats, {1, 3},
     kTorchWindow | takes::dilation | takes::indices, Limit::pad_half_window},
    {"max_pool{rank}d", Reduction::max, types::integers, {2, 3},
     kTorchWindow | takes::dilation | takes::indices, Limit::pad_half_window},
    {"avg_pool1d", Reduction::average, types::floats | types::bytes, {1, 1},
     kTorchAverage, Limit::pad_half_window, Fidelity::float_ties},
    {"avg_pool2d", Reduction::average, types::floats | types::bytes, {2, 2},
     kTorchAverage | takes::divisor, Limit::pad_half_window, Fidelity::float_ties},
    {"avg_pool3d", Reduction::average, (types::floats & ~types::f16 & ~types::bf16) | types::bytes,
     {3, 3}, kTorchAverage | takes::divisor, Limit::window_in_input, Fidelity::float_ties},
    {"lp_pool{rank}d", Reduction::lp, types::floats, {1, 2}, takes::ceil_mode},
    {"lp_pool3d", Reduction::lp, types::floats & ~types::f16 & ~types::bf16, {3, 3},
     takes::ceil_mode, Limit::window_in_input},
};
// clang-format on
inline constexpr Repertoire kTorchRepertoire("PyTorch", Layout::channels_first, kTorchOperators);

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_TORCH_H_
