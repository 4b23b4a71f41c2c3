// Which kernel runs a layer, and in what precision.
#ifndef NNPOOL_CPU_CHOOSE_H_
#define NNPOOL_CPU_CHOOSE_H_

#include <memory>

#include "core/kernel.h"
#include "cpu/routines.h"

namespace nnpool::cpu {

/// Whether the layer's pixels or rows leave much of these vectors idle, and would fill narrower
/// ones.
bool prefers_narrower(const Pooling& pooling, FindRoutines& find_routines);

/// Null for what has no vector form.
std::shared_ptr<const Kernel> choose(const Pooling& pooling, FindRoutines& find_routines,
                                     const char* instruction_set);

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_CHOOSE_H_
