// The sweep of what a table of layers cannot spell: other ranks, reductions, types and options.
#ifndef NNPOOL_BENCH_CPU_FEATURE_LAYERS_H_
#define NNPOOL_BENCH_CPU_FEATURE_LAYERS_H_

#include "layers.h"

namespace nnpool::bench {

/// Each feature in both layouts, named `feature/size`: `tiny`, `cached`, or `large`, which has
/// 48 MiB of input.
std::vector<Layer> feature_layers();

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_FEATURE_LAYERS_H_
