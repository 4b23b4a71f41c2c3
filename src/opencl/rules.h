// A layer's arithmetic as constants for the kernels, worked out by the core's own functions.
#ifndef NNPOOL_OPENCL_RULES_H_
#define NNPOOL_OPENCL_RULES_H_

#include "nnpool/pooling.h"
#include "opencl/kernels/pass.h"

namespace nnpool::opencl {

/// Throws a `std::invalid_argument` that says that this back end does not take `part`.
[[noreturn]] void refuse(const char* part);

/// Refuses the first part of a layer that no kernel here computes.
void require_supported(const Pooling& pooling);

/// Only the launch that is `last` clamps, or moves the zero point.
Rules rules_of(const Pooling& pooling, bool last);

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_RULES_H_
