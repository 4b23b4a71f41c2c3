// Compiles the L2 kernels. They stand apart because only they need `sqrtf` from the C library.
#include "mcu/families.h"

namespace nnpool::mcu {

template struct FloatKernels<float, Reduction::l2>;
template struct FloatKernels<Float16, Reduction::l2>;

}  // namespace nnpool::mcu
