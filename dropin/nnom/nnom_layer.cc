// From an NNoM layer's numbers to a `Pooling`.
#include "nnom_layer.h"

#include "conventions/firmware.h"
#include "conventions/nnom.h"
#include "conventions/sizes.h"
#include "mcu/mcu.h"

namespace nnpool {
namespace {

/// Tells whether the axis is sound, and NNoM's output size is the one that its rule gives: NNoM
/// wraps a negative size round to a huge one.
NNPOOL_INLINE bool place(nnpool_nnom_axis given, bool same, Axis& axis) {
  axis = mcu::given_axis(given.size, 0, given.kernel, given.stride, 0);
  if (check_window(axis, false) != Cause::ok) return false;
  if (same) {
    place_same(kNnom.same, false, axis);
  } else if (count_outputs(kNnom, false, axis) != Cause::ok) {
    return false;
  }
  return axis.output_size == given.output_size;
}

template <typename T, Reduction kReduction>
NNPOOL_INLINE bool pool(const nnpool_nnom_layer& layer) {
  Pooling pooling = kLayerLike<kNnom, mcu::kTypeOf<T>, kReduction>;
  pooling.layout = layer.channels_first ? Layout::channels_first : Layout::channels_last;
  pooling.channels = layer.channels;
  if (kReduction == Reduction::average) pooling.output_shift = layer.output_shift;
  return place(layer.height, layer.same, pooling.axes[0]) &&
         place(layer.width, layer.same, pooling.axes[1]) &&
         mcu::pool<T, kReduction, kNnom.rounding>(pooling, layer.input, layer.output);
}

}  // namespace

extern "C" {

NNPOOL_FLAT bool nnpool_nnom_max_q7(const nnpool_nnom_layer* layer) {
  return pool<int8_t, Reduction::max>(*layer);
}

NNPOOL_FLAT bool nnpool_nnom_max_q15(const nnpool_nnom_layer* layer) {
  return pool<int16_t, Reduction::max>(*layer);
}

NNPOOL_FLAT bool nnpool_nnom_average_q7(const nnpool_nnom_layer* layer) {
  return pool<int8_t, Reduction::average>(*layer);
}

NNPOOL_FLAT bool nnpool_nnom_average_q15(const nnpool_nnom_layer* layer) {
  return pool<int16_t, Reduction::average>(*layer);
}

}  // extern "C"
}  // namespace nnpool
