// The threads that a plan uses when its caller brings none: OpenMP's, which a host such as PyTorch
// shares.
#ifndef NNPOOL_CPU_THREADS_H_
#define NNPOOL_CPU_THREADS_H_

#include <functional>

namespace nnpool::cpu {

int default_threads();

/// Calls `task(i)` for every `i < count`, with a thread for each where that is safe.
void parallel_for(int count, const std::function<void(int)>& task);

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_THREADS_H_
