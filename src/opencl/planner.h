// Kernel choice: how a layer is cut into launches, and which traversal each one uses.
#ifndef NNPOOL_OPENCL_PLANNER_H_
#define NNPOOL_OPENCL_PLANNER_H_

#include <vector>

#include "nnpool/pooling.h"
#include "opencl/hardware.h"
#include "opencl/stage.h"

namespace nnpool::opencl {

/// The launches of a checked layer, in order, for vectors of `lanes` elements.
std::vector<Stage> plan_stages(const Pooling& pooling, Index lanes, const Hardware& hardware);

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_PLANNER_H_
