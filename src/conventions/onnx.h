// ONNX at opset 22, with ONNX Runtime's quantised averages.
#ifndef NNPOOL_CONVENTIONS_ONNX_H_
#define NNPOOL_CONVENTIONS_ONNX_H_

#include "conventions/convention.h"
#include "conventions/repertoire.h"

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

inline constexpr unsigned kOnnxWindow =
    takes::valid | takes::same | takes::same_lower | takes::any_pads | takes::ceil_mode;
/// A float operator between DequantizeLinear and QuantizeLinear.
inline constexpr unsigned kOnnxQdq =
    kOnnxWindow | takes::dilation | takes::output_scale | takes::real_values;

// The limit on pads is ONNX Runtime's, and so are the QLinear operators. GlobalLpPool is left out,
// because ONNX Runtime has no kernel for it at opset 22.
// clang-format off
inline constexpr Operator kOnnxOperators[] = {
    {"GlobalMaxPool", Reduction::max, types::floats, {1, 3}, takes::global},
    {"GlobalAveragePool", Reduction::average, types::floats, {1, 3}, takes::global},
    {"QLinearGlobalAveragePool", Reduction::average, types::bytes, {1, 3},
     takes::global | takes::output_scale, Limit::none, Fidelity::float_ties},
    {"MaxPool", Reduction::max, types::floats | types::bytes, {1, 3},
     kOnnxWindow | takes::dilation | takes::indices | takes::column_major, Limit::pad_below_window},
    {"AveragePool", Reduction::average, types::floats, {1, 3},
     kOnnxWindow | takes::dilation | takes::count_padding, Limit::pad_below_window},
    {"LpPool", Reduction::lp, types::floats, {1, 3},
     kOnnxWindow | takes::dilation | takes::whole_p, Limit::pad_below_window},
    {"QLinearAveragePool", Reduction::average, types::bytes, {1, 3},
     kOnnxWindow | takes::count_padding | takes::output_scale, Limit::pad_below_window,
     Fidelity::float_ties},
    {"QDQ MaxPool", Reduction::max, types::integers, {1, 3},
     kOnnxQdq, Limit::pad_below_window, Fidelity::float_ties},
    {"QDQ AveragePool", Reduction::average, types::integers, {1, 3},
     kOnnxQdq | takes::count_padding, Limit::pad_below_window, Fidelity::float_ties},
    {"ReduceMin", Reduction::min, types::floats | types::bytes, {1, 3}, takes::global},
    {"ReduceSum", Reduction::sum, types::floats, {1, 3}, takes::global},
};
// clang-format on
inline constexpr Repertoire kOnnxRepertoire("ONNX", Layout::channels_first, kOnnxOperators);

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_ONNX_H_
