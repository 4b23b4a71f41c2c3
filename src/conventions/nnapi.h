// Android's Neural Networks API. Its CPU code calls TFLite's kernels, so padding is not counted.
#ifndef NNPOOL_CONVENTIONS_NNAPI_H_
#define NNPOOL_CONVENTIONS_NNAPI_H_

#include "conventions/tflite.h"

namespace nnpool {

inline constexpr Convention kNnapi = [] {
  Convention row = kTflite;
  row.name = "nnapi";

  return row;
}();

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_NNAPI_H_
