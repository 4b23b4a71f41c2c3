// TensorFlow Lite (LiteRT) and TFLite Micro, as their reference kernels compute.
#ifndef NNPOOL_CONVENTIONS_TFLITE_H_
#define NNPOOL_CONVENTIONS_TFLITE_H_

#include "conventions/convention.h"
#include "conventions/repertoire.h"

namespace nnpool {

inline constexpr Convention kTflite = [] {
  Convention row;
  row.name = "tflite";
  row.nan = NanRule::ignore;
  row.finite_activation = true;
  row.refine = [](Pooling& pooling) {
    // An empty window's maximum is the lower bound and its L2 is NaN; its average is an error.
    if (pooling.reduction != Reduction::average) pooling.empty_window = EmptyWindow::identity;
  };
  return row;
}();

inline constexpr unsigned kTfliteWindow = takes::valid | takes::same | takes::activation;

// clang-format off
inline constexpr Operator kTfliteOperators[] = {
    {"MAX_POOL_2D", Reduction::max, types::f32 | types::integers, {2, 2}, kTfliteWindow},
    {"AVERAGE_POOL_2D", Reduction::average, types::f32 | types::integers, {2, 2}, kTfliteWindow},
    {"L2_POOL_2D", Reduction::l2, types::f32, {2, 2}, kTfliteWindow},
    {"REDUCE_MAX", Reduction::max, types::f32 | types::integers, {1, 3}, takes::global},
    {"REDUCE_MIN", Reduction::min, types::f32 | types::integers, {1, 3}, takes::global},
    {"SUM", Reduction::sum, types::f32, {1, 3}, takes::global},
    {"MEAN", Reduction::average, types::f32 | types::integers, {1, 3},
     takes::global | takes::output_scale, Limit::none, Fidelity::one_step},
};
// clang-format on
inline constexpr Repertoire kTfliteRepertoire("TFLite", Layout::channels_last, kTfliteOperators);

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_TFLITE_H_
