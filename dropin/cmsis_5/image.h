// What the s8 and the q7 functions of CMSIS 5 share: one image of signed bytes.
#ifndef NNPOOL_DROPIN_CMSIS_5_IMAGE_H_
#define NNPOOL_DROPIN_CMSIS_5_IMAGE_H_

#include "mcu/lanes/target.h"

#include "cmsis_5_abi.h"
#include "conventions/cmsis.h"
#include "conventions/firmware.h"
#include "mcu/mcu.h"

namespace nnpool::cmsis_5 {

template <Reduction kReduction, Rounding kRounding = Rounding::half_away>
NNPOOL_INLINE arm_status pool(Axis rows, Axis columns, Index channels, Range<int32_t> clamp,
                              const int8_t* input, int8_t* output) {
  Pooling pooling = kLayerLike<kCmsis, Type::s8, kReduction>;
  pooling.channels = channels;
  pooling.axes[0] = rows;
  pooling.axes[1] = columns;
  pooling.integer_clamp = clamp;
  pooling.rounding = kRounding;
  // In 2019 the maximum of an empty window was the lower bound.
  if (kReduction == Reduction::max) pooling.empty_window = EmptyWindow::identity;
  const bool ok = mcu::pool<int8_t, kReduction, kRounding>(pooling, input, output);
  return ok ? ARM_MATH_SUCCESS : ARM_MATH_ARGUMENT_ERROR;
}

}  // namespace nnpool::cmsis_5

#endif  // NNPOOL_DROPIN_CMSIS_5_IMAGE_H_
