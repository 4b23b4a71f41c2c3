// TensorFlow's own kernels. For a converted model, see tflite.h.
#ifndef NNPOOL_CONVENTIONS_TENSORFLOW_H_
#define NNPOOL_CONVENTIONS_TENSORFLOW_H_

#include "conventions/convention.h"

namespace nnpool {

inline constexpr Convention kTensorflow = [] {
  Convention row;
  row.name = "tensorflow";
  row.nan = NanRule::ignore;
  row.indices = IndexOrder::image;
  return row;
}();

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_TENSORFLOW_H_
