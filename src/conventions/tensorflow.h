// TensorFlow's own kernels. For a converted model, see tflite.h.
#ifndef NNPOOL_CONVENTIONS_TENSORFLOW_H_
#define NNPOOL_CONVENTIONS_TENSORFLOW_H_

#include "conventions/convention.h"
#include "conventions/repertoire.h"

namespace nnpool {

inline constexpr Convention kTensorflow = [] {
  Convention row;
  row.name = "tensorflow";
  row.nan = NanRule::ignore;
  row.indices = IndexOrder::image;
  return row;
}();

inline constexpr unsigned kTensorflowWindow = takes::valid | takes::same;

// `pool` dilates only with VALID and a stride of 1.
// clang-format off
inline constexpr Operator kTensorflowOperators[] = {
    {"reduce_max", Reduction::max, types::floats | types::integers, {1, 3}, takes::global},
    {"reduce_min", Reduction::min, types::floats | types::integers, {1, 3}, takes::global},
    {"reduce_mean", Reduction::average, types::floats, {1, 3}, takes::global},
    {"reduce_sum", Reduction::sum, types::floats, {1, 3}, takes::global},
    {"max_pool{rank}d", Reduction::max, types::floats | types::integers, {1, 2},
     kTensorflowWindow | takes::any_pads, Limit::pad_below_window},
    {"max_pool3d", Reduction::max, types::f32, {3, 3}, kTensorflowWindow},
    {"max_pool_with_argmax", Reduction::max, types::floats, {2, 2},
     kTensorflowWindow | takes::indices},
    {"avg_pool{rank}d", Reduction::average, types::floats, {1, 2}, kTensorflowWindow},
    {"avg_pool3d", Reduction::average, types::f32, {3, 3}, kTensorflowWindow},
    {"pool", Reduction::max, types::f32, {1, 3}, takes::valid | takes::dilation | takes::no_stride},
    {"pool", Reduction::average, types::f32, {1, 3},
     takes::valid | takes::dilation | takes::no_stride},
};
// clang-format on
inline constexpr Repertoire kTensorflowRepertoire("TensorFlow", Layout::channels_last,
                                                  kTensorflowOperators);

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_TENSORFLOW_H_
