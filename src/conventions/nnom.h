// NNoM (Neural Network on Microcontroller), as its own kernels compute.
#ifndef NNPOOL_CONVENTIONS_NNOM_H_
#define NNPOOL_CONVENTIONS_NNOM_H_

#include "conventions/convention.h"
#include "conventions/repertoire.h"

namespace nnpool {

inline constexpr Convention kNnom = [] {
  Convention row;
  row.name = "nnom";
  row.same = SameRule::centered;
  row.rounding = Rounding::truncate;
  row.refine = [](Pooling& pooling) {
    if (pooling.reduction == Reduction::average) {
      pooling.arithmetic = Arithmetic::shifted_divisor;
      return;
    }
    if (!is_mean(pooling.reduction)) pooling.empty_window = EmptyWindow::identity;
    // Of the other kernels only the 16-bit sum shifts, and it saturates to 16 bits.
    if (pooling.reduction == Reduction::sum && pooling.type == Type::s16) {
      pooling.integer_clamp = intersect(pooling.integer_clamp, integer_range(Type::s16));
    } else if (pooling.reduction == Reduction::sum && pooling.output_shift > 0) {
      pooling.output_shift = 0;
    }
  };
  return row;
}();

// Its sum layers never write their output, and its 16-bit max layers pool single bytes.
// clang-format off
inline constexpr Operator kNnomOperators[] = {
    {"GlobalMaxPool", Reduction::max, types::s8, {2, 2}, takes::global},
    {"GlobalAvgPool", Reduction::average, types::s8 | types::s16, {2, 2},
     takes::global | takes::output_shift},
    {"MaxPool", Reduction::max, types::s8, {2, 2}, takes::valid | takes::same},
    {"AvgPool", Reduction::average, types::s8 | types::s16, {2, 2},
     takes::valid | takes::same | takes::output_shift},
};
// clang-format on
inline constexpr Repertoire kNnomRepertoire("NNoM", Layout::channels_last, kNnomOperators);

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_NNOM_H_
