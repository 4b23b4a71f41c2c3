// Which kernel runs a layer, and in what precision.
#ifndef NNPOOL_CPU_CHOOSE_H_
#define NNPOOL_CPU_CHOOSE_H_

#include <memory>

#include "core/kernel.h"
#include "cpu/routines.h"

namespace nnpool::cpu {

/// Null for what has no vector form.
std::shared_ptr<const Kernel> choose(const Pooling& pooling, FindRoutines& find_routines,
                                     const char* instruction_set);

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_CHOOSE_H_
