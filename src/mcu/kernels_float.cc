// Compiles the f32 and f16 kernels that kernels.h declares, but for L2.
#include "mcu/families.h"

namespace nnpool::mcu {

template struct FloatKernels<float, Reduction::max>;
template struct FloatKernels<float, Reduction::average>;
template struct FloatKernels<float, Reduction::sum>;
template struct FloatKernels<Float16, Reduction::max>;
template struct FloatKernels<Float16, Reduction::average>;
template struct FloatKernels<Float16, Reduction::sum>;

}  // namespace nnpool::mcu
