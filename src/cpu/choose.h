// Which kernel runs a layer, and in what precision.
#ifndef NNPOOL_CPU_CHOOSE_H_
#define NNPOOL_CPU_CHOOSE_H_

#include <memory>

#include "core/kernel.h"
#include "cpu/routines.h"

namespace nnpool::cpu {

/// An instruction set.
struct Target {
  const char* name;
  FindRoutines* find_routines;
};

/// The kernel on the first of the targets whose vectors the layer fills, or on the last. It is null
/// for the few layers that only the reference kernel computes.
std::shared_ptr<const Kernel> choose(const Pooling& pooling, const Target* widest,
                                     const Target* narrowest);

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_CHOOSE_H_
