// Tables of the cells that windows count. They have the type of the partials, so that a vector
// routine loads them as they are.
#ifndef NNPOOL_CPU_COUNTS_H_
#define NNPOOL_CPU_COUNTS_H_

#include <algorithm>

#include "nnpool/pooling.h"

namespace nnpool::cpu {

/// Calls `fill` with `counts` as a pointer to the type of totals of `partial_bytes`.
template <typename Fill>
void with_counts(Index partial_bytes, uint8_t* counts, const Fill& fill) {
  if (partial_bytes == sizeof(int16_t)) return fill(reinterpret_cast<int16_t*>(counts));
  if (partial_bytes == sizeof(float)) return fill(reinterpret_cast<float*>(counts));
  fill(reinterpret_cast<double*>(counts));
}

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_COUNTS_H_
