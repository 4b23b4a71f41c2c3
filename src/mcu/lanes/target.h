// Which lanes this compiler and core get, and the few facts about them that shape a loop.
#ifndef NNPOOL_MCU_LANES_TARGET_H_
#define NNPOOL_MCU_LANES_TARGET_H_

// Include this first. These passes of GCC trade registers and moves for a schedule that an in-order
// core with hand-ordered loops does not need, or turn short loops into calls.
#if defined(__arm__) && defined(__OPTIMIZE__) && !defined(__clang__)
#pragma GCC optimize("no-schedule-insns", "no-auto-inc-dec", "no-tree-vectorize", \
                     "no-tree-loop-distribute-patterns")
#endif

#include "mcu/layer.h"

#if defined(__thumb__) && !defined(__thumb2__)
#define NNPOOL_THUMB1 1
#else
#define NNPOOL_THUMB1 0
#endif

namespace nnpool::mcu {

#if defined(__ARM_FEATURE_MVE) && !defined(__ARM_BIG_ENDIAN)
#define NNPOOL_LANES "mcu/lanes/helium.h"
#define NNPOOL_LANES_NAME "helium"
/// Whether a vector can be partly filled.
inline constexpr bool kPartialVectors = true;
/// Whether a counted loop costs one instruction.
inline constexpr bool kHardwareLoops = true;
/// Whether some vectors load only from aligned addresses.
inline constexpr bool kAlignedVectors = false;
#elif defined(__ARM_FEATURE_SIMD32) && !defined(__ARM_BIG_ENDIAN)
#define NNPOOL_LANES "mcu/lanes/dsp.h"
#define NNPOOL_LANES_NAME "dsp"
inline constexpr bool kPartialVectors = false;
inline constexpr bool kHardwareLoops = false;
inline constexpr bool kAlignedVectors = false;
#else
#define NNPOOL_LANES "mcu/lanes/words.h"
#define NNPOOL_LANES_NAME "words"
inline constexpr bool kPartialVectors = false;
inline constexpr bool kHardwareLoops = false;
inline constexpr bool kAlignedVectors = true;
#endif

/// Whether there are only eight registers, and signed loads need one of them as an offset.
inline constexpr bool kThumb1 = NNPOOL_THUMB1;

/// A build for size, or for debugging, keeps only the kernels that pay most for their flash.
#if defined(__OPTIMIZE_SIZE__) || !defined(__OPTIMIZE__)
inline constexpr bool kCompact = true;
#else
inline constexpr bool kCompact = false;
#endif

/// Hides a value's origin from the optimiser, at no cost. It stops one pointer from becoming a
/// pointer for each cell, and a multiplication from becoming a chain of shifts.
template <typename T>
NNPOOL_INLINE T opaque(T value) {
#if NNPOOL_THUMB1
  asm("" : "+l"(value));
#else
  asm("" : "+r"(value));
#endif
  return value;
}

/// Moves an address in place, after the loads and stores that use it.
NNPOOL_INLINE void advance(Address& address, Step step) {
#if NNPOOL_THUMB1
  // This form takes its step from one of the high registers, which can do little else.
  asm volatile("add %0, %1" : "+l"(address) : "r"(step));
#elif defined(__ARM_FEATURE_MVE)
  // Widening loads and narrowing stores take only the low registers.
  address += step;
  asm volatile("" : "+l"(address));
#else
  address += step;
  asm volatile("" : "+r"(address));
#endif
}

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_LANES_TARGET_H_
