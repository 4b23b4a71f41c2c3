// Compiles the s8 kernels that kernels.h declares.
#include "mcu/clamp.h"
#include "mcu/families.h"

namespace nnpool::mcu {

template struct IntegerKernels<int8_t, Layout::channels_last>;
template struct IntegerKernels<int8_t, Layout::channels_first>;
template void clamp_output<int8_t>(const Layer&) noexcept;

}  // namespace nnpool::mcu
