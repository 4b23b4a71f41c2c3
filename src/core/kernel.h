// Where a host back end meets `Plan`: a layer cut into tiles that can run in any order, on any
// thread. The cut never depends on the number of threads, so neither do the results.
#ifndef NNPOOL_CORE_KERNEL_H_
#define NNPOOL_CORE_KERNEL_H_

#include "nnpool/pooling.h"

namespace nnpool {

inline constexpr size_t kWorkspaceAlignment = 64;

/// Checked buffers. The tensors may have any alignment; the workspace is aligned.
struct Operands {
  const uint8_t* input;
  uint8_t* output;
  uint8_t* indices;
  uint8_t* workspace;
};

class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  [[nodiscard]] virtual const char* name() const = 0;
  [[nodiscard]] virtual const char* instruction_set() const = 0;
  [[nodiscard]] virtual Index tiles() const = 0;
  [[nodiscard]] virtual size_t workspace_bytes() const = 0;
  /// Computes the tiles `[begin, end)`. It allocates nothing and takes no lock.
  virtual void run(const Operands& operands, Index begin, Index end) const = 0;
};

}  // namespace nnpool

#endif  // NNPOOL_CORE_KERNEL_H_
