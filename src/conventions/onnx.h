// ONNX at opset 22, with ONNX Runtime's quantised averages.
#ifndef NNPOOL_CONVENTIONS_ONNX_H_
#define NNPOOL_CONVENTIONS_ONNX_H_

#include "conventions/convention.h"

namespace nnpool {

inline constexpr Convention kOnnx = [] {
  Convention row;
  row.name = "onnx";
  row.same = SameRule::cropping;
  row.unit_stride = true;
  row.valid_ignores_ceil = true;
  row.rounding = Rounding::half_even;
  row.indices = IndexOrder::channels_first;
  row.global_rounding = Rounding::half_even_centered;
  return row;
}();

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_ONNX_H_
