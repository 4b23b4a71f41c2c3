// A layer's tensors, filled from a fixed seed, and the check of a result against the reference.
#ifndef NNPOOL_BENCH_CPU_TENSORS_H_
#define NNPOOL_BENCH_CPU_TENSORS_H_

#include <cstdlib>
#include <memory>

#include "job.h"
#include "nnpool/plan.h"

namespace nnpool::bench {

/// A plan's everyday `run`, named after its kernel and instruction set.
Setup plan_setup(const Job& job, Backend backend = Backend::cpu);

enum class Tolerance : uint8_t {
  promised,  ///< What nnpool promises.
  peer,      ///< Another rounding or a narrower accumulator, but the same windows and divisor.
};

class Tensors {
 public:
  explicit Tensors(const Pooling& pooling);

  [[nodiscard]] Job job(int threads) const;

  /// Runs `setup` on a spoiled output, and tells whether it gives the reference's result.
  bool gives_reference(const Setup& setup, Tolerance tolerance);

 private:
  using Memory = std::unique_ptr<uint8_t, decltype(&std::free)>;
  static Memory allocate(size_t bytes);

  Job job_;
  Memory input_;
  Memory output_;
  Memory indices_;
  std::vector<uint8_t> expected_;
  std::vector<int64_t> expected_indices_;
};

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_TENSORS_H_
