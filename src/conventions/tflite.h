// TensorFlow Lite (LiteRT) and TFLite Micro, as their reference kernels compute.
#ifndef NNPOOL_CONVENTIONS_TFLITE_H_
#define NNPOOL_CONVENTIONS_TFLITE_H_

#include "conventions/convention.h"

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

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_TFLITE_H_
