#include "cpu/cpu.h"

namespace nnpool::cpu {

std::vector<std::string> instruction_sets() { return {}; }

Status choose_kernel(const Pooling&, const std::string& instruction_set,
                     std::shared_ptr<const Kernel>&) {
  return instruction_set.empty() ? Cause::ok : Cause::instruction_set_unavailable;
}

}  // namespace nnpool::cpu
