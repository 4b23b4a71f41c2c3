// How a program under qemu-user asks the plugin for its instruction counts: it makes the harmless
// system call `getppid` with a file descriptor as its argument, and the plugin writes them there.
#ifndef NNPOOL_BENCH_NEON_COUNTS_H_
#define NNPOOL_BENCH_NEON_COUNTS_H_

#include <cstdint>

namespace nnpool::bench {

/// AArch64's number for `getppid`.
inline constexpr int64_t kCountsCall = 173;

/// Instructions executed since the program last asked.
struct Counts {
  uint64_t vector = 0;
  uint64_t scalar = 0;  ///< Those that load, store, move or compute a single element.
  uint64_t other = 0;   ///< Addresses, counters and branches.
};

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_NEON_COUNTS_H_
