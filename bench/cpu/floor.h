// The memory floor: the least time in which one can read each input byte and write each output
// byte of a job, with no pooling between.
#ifndef NNPOOL_BENCH_CPU_FLOOR_H_
#define NNPOOL_BENCH_CPU_FLOOR_H_

#include "job.h"

namespace nnpool::bench {

/// Several orders of access, since which is fastest depends on the cache that the tensors fit in.
/// They use the widest vectors, or at most 32 bytes with `avx2_at_most`.
Setups floor_setups(const Job& job, bool avx2_at_most);

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_FLOOR_H_
