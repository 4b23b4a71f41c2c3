// Puts a reduction's fold and finish under each traversal, to make its table of `Routines`.
#ifndef NNPOOL_CPU_VECTOR_TABLES_H_
#define NNPOOL_CPU_VECTOR_TABLES_H_

#include <utility>

#include "cpu/vector/direct.h"
#include "cpu/vector/finish_lines.h"
#include "cpu/vector/patches.h"
#include "cpu/vector/planes.h"
#include "cpu/vector/spans.h"
#include "cpu/vector/sweep.h"
#include "cpu/vector/transpose.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

template <class Fold, class Partial>
constexpr AxisRoutines axis_routines() {
  AxisRoutines routines = {fold_direct<Fold, Partial>, fold_sweep<Fold, Partial>, nullptr};
  if constexpr (std::is_base_of_v<OnLanes<typename Fold::Lane>, Fold>) {
    routines.spans = fold_spans<Fold>;
  }
  return routines;
}

/// What every reduction has: enough for the separable kernel.
template <class Fold, class Partial, class Finish>
constexpr Routines general() {
  using Bits = hwy::MakeUnsigned<typename Fold::Lane>;
  Routines routines = {};
  routines.lanes = Fold::kLanes;
  routines.partial_bytes = sizeof(Bits);
  routines.cells_are_partials = std::is_same_v<Fold, Partial>;
  routines.partials_are_outputs =
      routines.cells_are_partials && std::is_base_of_v<Unscaled, Finish>;
  routines.from_cells = axis_routines<Fold, Partial>();
  routines.from_partials = axis_routines<Partial, Partial>();
  routines.to_lanes = transpose<Bits, true>;
  routines.from_lanes = transpose<Bits, false>;
  routines.finish = finish_lines<Partial, Finish>;
  return routines;
}

/// Adds the one-step routine for any window.
template <class Fold, class Finish>
constexpr Routines with_pixels(Routines routines) {
  routines.pixel_lanes = Fold::kLanes;
  routines.pixels = fold_direct<Fold, Finish>;
  return routines;
}

using SmallWindows = std::make_integer_sequence<int, kSmallWindowCount>;

template <class Fold, class Finish, int... kWindows>
constexpr Routines with_small_pixels(Routines routines,
                                     std::integer_sequence<int, kWindows...> /*windows*/) {
  ((routines.small_pixels[kWindows] = fold_small<Fold, Finish, kWindows>), ...);
  return with_pixels<Fold, Finish>(routines);
}

template <class Fold, class Finish, int... kWindows>
constexpr Routines with_planes(Routines routines,
                               std::integer_sequence<int, kWindows...> /*windows*/) {
  ((routines.planes[kWindows] = fold_planes<Fold, Finish, kWindows>), ...);
  return routines;
}

constexpr Routines with_careful(Routines routines, const Routines* careful) {
  routines.careful = careful;
  return routines;
}

/// For what is less common in networks.
template <class Fold, class Partial, class Finish>
constexpr Routines fused() {
  return with_pixels<Fold, Finish>(general<Fold, Partial, Finish>());
}

/// For maxima and averages.
template <class Fold, class Partial, class Finish>
constexpr Routines unrolled() {
  const Routines pixels =
      with_small_pixels<Fold, Finish>(general<Fold, Partial, Finish>(), SmallWindows());
  return with_planes<Fold, Finish>(pixels, std::make_integer_sequence<int, kRowWindowCount>());
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_TABLES_H_
