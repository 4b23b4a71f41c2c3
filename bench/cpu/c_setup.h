// nnpool as a C program calls it.
#ifndef NNPOOL_BENCH_CPU_C_SETUP_H_
#define NNPOOL_BENCH_CPU_C_SETUP_H_

#include "job.h"

namespace nnpool::bench {

/// For a layer that follows no convention, in floor mode, with its padding not counted.
Setup c_setup(const Job& job);

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_C_SETUP_H_
