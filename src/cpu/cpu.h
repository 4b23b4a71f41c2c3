// The CPU back end's entry: picks an instruction set and a kernel for a checked layer.
#ifndef NNPOOL_CPU_CPU_H_
#define NNPOOL_CPU_CPU_H_

#include <memory>
#include <string>
#include <vector>

#include "core/kernel.h"
#include "nnpool/pooling.h"
#include "nnpool/status.h"

namespace nnpool::cpu {

/// The compiled instruction sets that this processor has, widest first.
std::vector<std::string> instruction_sets();

/// Leaves `kernel` null for what has no vector form: an ordered fold, or any layer on a processor
/// with none of the instruction sets.
Status choose_kernel(const Pooling& pooling, const std::string& instruction_set,
                     std::shared_ptr<const Kernel>& kernel);

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_CPU_H_
