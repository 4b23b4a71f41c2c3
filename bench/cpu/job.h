// What the benchmark asks of an implementation, and what it gets back. A peer is a module that
// defines `nnpool_bench_peer`, so that peers cannot see each other's symbols.
#ifndef NNPOOL_BENCH_CPU_JOB_H_
#define NNPOOL_BENCH_CPU_JOB_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "nnpool/pooling.h"

namespace nnpool::bench {

/// One layer on given tensors, which are aligned to 64 bytes and have room to spare after them.
struct Job {
  Pooling pooling;
  void* input = nullptr;
  void* output = nullptr;
  int64_t* indices = nullptr;  ///< Null unless the layer returns them.
  int threads = 1;

  [[nodiscard]] size_t input_bytes() const { return input_count(pooling) * size_of(pooling.type); }
  [[nodiscard]] size_t output_bytes() const {
    return output_count(pooling) * size_of(output_type(pooling));
  }
  [[nodiscard]] size_t index_bytes() const {
    return pooling.indices == IndexOrder::none ? 0 : output_count(pooling) * sizeof(int64_t);
  }
};

/// One way to run a job, with all creation done. An implementation's time is its fastest set-up's.
struct Setup {
  std::string name;
  std::function<void()> run;
  /// Copies the last result to `Job::output`, untimed, where `run` allocates its own.
  std::function<void()> collect = nullptr;
};

using Setups = std::vector<Setup>;

struct Peer {
  std::string version;
  /// No set-up means that the peer lacks this layer.
  Setups (*set_up)(const Job& job) = nullptr;
};

}  // namespace nnpool::bench

extern "C" __attribute__((visibility("default"))) void nnpool_bench_peer(nnpool::bench::Peer& peer);

#endif  // NNPOOL_BENCH_CPU_JOB_H_
