// The firmware kernels, by type and reduction. Each is a separate symbol, so that a firmware links
// only those that it names. families.h defines them, and one source file compiles each type.
#ifndef NNPOOL_MCU_KERNELS_H_
#define NNPOOL_MCU_KERNELS_H_

#include "core/float16.h"
#include "mcu/layer.h"

namespace nnpool::mcu {

/// Channels first has more kernels for planes, which a firmware with channels last does not link.
template <typename T, Layout kLayout>
struct IntegerKernels {
  static const Family maximum;
  /// Averages that round half away from zero, or truncate, and have no output shift.
  static const Family rounded_average;
  static const Family truncated_average;
  static const Family any_average;
  static const Family sum;
};

/// Clamps in a pass of its own: few layers have a clamp, and it would double every kernel.
template <typename T>
void clamp_output(const Layer& layer) noexcept;

template <typename T, Reduction kReduction>
struct FloatKernels {
  static const Family family;
};

extern template struct IntegerKernels<int8_t, Layout::channels_last>;
extern template struct IntegerKernels<int8_t, Layout::channels_first>;
extern template struct IntegerKernels<uint8_t, Layout::channels_last>;
extern template struct IntegerKernels<uint8_t, Layout::channels_first>;
extern template struct IntegerKernels<int16_t, Layout::channels_last>;
extern template struct IntegerKernels<int16_t, Layout::channels_first>;
extern template struct FloatKernels<float, Reduction::max>;
extern template struct FloatKernels<float, Reduction::average>;
extern template struct FloatKernels<float, Reduction::sum>;
extern template struct FloatKernels<float, Reduction::l2>;
extern template struct FloatKernels<Float16, Reduction::max>;
extern template struct FloatKernels<Float16, Reduction::average>;
extern template struct FloatKernels<Float16, Reduction::sum>;
extern template struct FloatKernels<Float16, Reduction::l2>;

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_KERNELS_H_
