// Apart from the other floats, because only these need `sqrtf` from the C library.
#include "mcu/families.h"

namespace nnpool::mcu {

template struct FloatKernels<float, Reduction::l2>;
template struct FloatKernels<Float16, Reduction::l2>;

}  // namespace nnpool::mcu
