// Prefetching for tensors that outgrow the cache. A routine reads a tile in many short streams,
// which the hardware does not follow, so its steps ask for the next tile in the order of memory.
#ifndef NNPOOL_CPU_LOOKAHEAD_H_
#define NNPOOL_CPU_LOOKAHEAD_H_

#include <cstdint>

#include "core/numbers.h"
#include "cpu/loop.h"

namespace nnpool::cpu {

/// Asks for the line at an address, which need not be in a tensor.
[[gnu::always_inline]] inline void prefetch_line(uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

/// One thread's place ahead of its tiles. It knows no routine: any inner loop may call `step`.
class Lookahead {
 public:
  /// Starts at the address `from`, and moves on by about `share` bytes in each tile.
  Lookahead(uintptr_t from, double share) : from_(from), share_(share), next_(from), due_(from) {}

  /// Sets the pace that would have spread the earlier tiles' shares over their steps.
  void start_tile() {
    constexpr double kFastestPace = 4096;
    const double passed = share_ * static_cast<double>(tiles_++);
    if (steps_ > 0) {
      pace_ =
          static_cast<uintptr_t>(smaller(passed / static_cast<double>(steps_), kFastestPace)) + 1;
    }
    // Tiles differ in size, so it may drift, but only by one.
    const uintptr_t now = from_ + static_cast<uintptr_t>(passed);
    const auto share = static_cast<uintptr_t>(share_);
    next_ = due_ = clamped(next_, Range<uintptr_t>{now - share, now + share});
  }

  [[gnu::always_inline]] void step() {
    ++steps_;
    const uintptr_t due = due_ += pace_;
    uintptr_t next = next_;
    for (; next < due; next += kLineBytes) prefetch_line(next);
    next_ = next;
  }

 private:
  uintptr_t from_;
  double share_;
  uintptr_t next_;
  uintptr_t due_;
  uintptr_t pace_ = 0;
  Index tiles_ = 0;
  Index steps_ = 0;
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_LOOKAHEAD_H_
