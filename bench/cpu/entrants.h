// Who runs a layer: nnpool, its reference kernel, the floor and the peers, each checked first.
#ifndef NNPOOL_BENCH_CPU_ENTRANTS_H_
#define NNPOOL_BENCH_CPU_ENTRANTS_H_

#include <string>
#include <utility>
#include <vector>

#include "race.h"
#include "tensors.h"

namespace nnpool::bench {

/// Holds nnpool, oneDNN and PyTorch to AVX2. Call it before any of them is used.
void cap_at_avx2();

class Entrants {
 public:
  /// Whether to compare each result with the reference's.
  bool check = true;
  bool avx2_at_most = false;
  /// Whether to show what the peers log.
  bool verbose = false;

  /// Loads a peer's module from the program's folder, and returns the peer's version.
  std::string load_peer(const std::string& name);

  /// Throws if nnpool's result is wrong.
  void add_nnpool(Tensors& tensors, int threads, std::vector<Contender>& contenders) const;
  /// Likewise through the C API, for a layer with the default rules.
  void add_nnpool_c(Tensors& tensors, int threads, std::vector<Contender>& contenders) const;
  void add_floor(const Tensors& tensors, int threads, std::vector<Contender>& contenders) const;
  /// Leaves out each set-up whose result is wrong, and returns their names.
  std::vector<std::string> add_peers(Tensors& tensors, int threads,
                                     std::vector<Contender>& contenders) const;

 private:
  void add_own(const Contender& contender, Tensors& tensors,
               std::vector<Contender>& contenders) const;

  std::vector<std::pair<std::string, Peer>> peers_;
};

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_ENTRANTS_H_
