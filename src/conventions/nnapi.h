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

inline constexpr unsigned kNnapiWindow = kTfliteWindow | takes::any_pads;

// clang-format off
inline constexpr Operator kNnapiOperators[] = {
    {"ANEURALNETWORKS_MAX_POOL_2D", Reduction::max, types::f32 | types::f16 | types::bytes,
     {2, 2}, kNnapiWindow, Limit::pad_below_window},
    {"ANEURALNETWORKS_AVERAGE_POOL_2D", Reduction::average, types::f32 | types::f16 | types::bytes,
     {2, 2}, kNnapiWindow, Limit::pad_below_window},
    {"ANEURALNETWORKS_L2_POOL_2D", Reduction::l2, types::f32 | types::f16,
     {2, 2}, kNnapiWindow, Limit::pad_below_window},
};
// clang-format on
inline constexpr Repertoire kNnapiRepertoire("NNAPI", Layout::channels_last, kNnapiOperators);

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_NNAPI_H_
