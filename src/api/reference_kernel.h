// The reference as a plan's kernel: `Backend::reference`, and what has no vector form.
#ifndef NNPOOL_API_REFERENCE_KERNEL_H_
#define NNPOOL_API_REFERENCE_KERNEL_H_

#include "core/kernel.h"
#include "reference/reference.h"

namespace nnpool {

class ReferenceKernel final : public Kernel {
 public:
  explicit ReferenceKernel(const Pooling& pooling) : pooling_(pooling) {}

  [[nodiscard]] const char* name() const override { return "reference"; }
  [[nodiscard]] const char* instruction_set() const override { return "scalar"; }
  [[nodiscard]] Index tiles() const override { return output_count(pooling_); }
  [[nodiscard]] size_t workspace_bytes() const override { return 0; }

  void run(const Operands& operands, Index begin, Index end) const override {
    reference::pool(pooling_, operands.input, operands.output, operands.indices, begin, end);
  }

 private:
  Pooling pooling_;
};

}  // namespace nnpool

#endif  // NNPOOL_API_REFERENCE_KERNEL_H_
