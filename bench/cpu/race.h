// The stopwatch: contenders take turns for several rounds, and each keeps its least time.
#ifndef NNPOOL_BENCH_CPU_RACE_H_
#define NNPOOL_BENCH_CPU_RACE_H_

#include <string>
#include <vector>

#include "job.h"

namespace nnpool::bench {

struct Contender {
  std::string implementation;
  Setup setup;
  int threads = 1;
  /// A peer far behind the fastest peer leaves the race early.
  bool is_peer = false;
  /// The result: the time of one call.
  double microseconds = kInfinity;
};

inline constexpr int kDefaultRounds = 25;

void race(std::vector<Contender>& contenders, int rounds);

/// The fastest set-up of one implementation, or null if it has none.
const Contender* fastest(const std::vector<Contender>& contenders,
                         const std::string& implementation, int threads);

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_RACE_H_
