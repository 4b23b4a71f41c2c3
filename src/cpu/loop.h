// The units in which the kernels describe work to the vector routines.
#ifndef NNPOOL_CPU_LOOP_H_
#define NNPOOL_CPU_LOOP_H_

#include "nnpool/pooling.h"

namespace nnpool::cpu {

inline constexpr Index kMostVectorBytes = 64;
inline constexpr Index kMostLanes = 64;
inline constexpr Index kLineBytes = 64;
/// How far past the cells in use a routine prefetches.
inline constexpr Index kPrefetchBytes = 512;

/// Steps are in bytes, here and in all that the routines take.
struct Loop {
  Index count = 1;
  Index in_step = 0;
  Index out_step = 0;
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_LOOP_H_
