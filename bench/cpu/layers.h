// The table of layers that the CPU and OpenCL benchmarks run. bench/README.md has its columns.
#ifndef NNPOOL_BENCH_CPU_LAYERS_H_
#define NNPOOL_BENCH_CPU_LAYERS_H_

#include <string>
#include <vector>

#include "nnpool/pooling.h"

namespace nnpool::bench {

struct Layer {
  std::string name;
  Pooling pooling;
};

/// The table's layers, checked, as f32 with channels last. Throws `std::runtime_error` with the
/// file, the row and the cause.
std::vector<Layer> read_layers(const std::string& path);

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_LAYERS_H_
