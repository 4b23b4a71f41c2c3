// How nnpool's time grows with the window, the input and the threads.
#ifndef NNPOOL_BENCH_CPU_SCALING_H_
#define NNPOOL_BENCH_CPU_SCALING_H_

#include "arguments.h"
#include "entrants.h"

namespace nnpool::bench {

/// Prints three Markdown tables. The cells of one row come from one race.
void print_scaling(const Arguments& arguments, const Entrants& entrants);

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_SCALING_H_
