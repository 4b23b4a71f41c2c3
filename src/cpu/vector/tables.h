// Puts a reduction's fold and finish under each traversal, to make its table of `Routines`.
#ifndef NNPOOL_CPU_VECTOR_TABLES_H_
#define NNPOOL_CPU_VECTOR_TABLES_H_

#include "cpu/vector/direct.h"
#include "cpu/vector/finish_lines.h"
#include "cpu/vector/patches.h"
#include "cpu/vector/picks.h"
#include "cpu/vector/planes.h"
#include "cpu/vector/slide.h"
#include "cpu/vector/spans.h"
#include "cpu/vector/streams.h"
#include "cpu/vector/strips.h"
#include "cpu/vector/sweep.h"
#include "cpu/vector/thin.h"
#include "cpu/vector/transpose.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

template <class Fold, class Partial>
constexpr AxisRoutines axis_routines() {
  AxisRoutines routines = {fold_direct<Fold, Partial>, fold_sweep<Fold, Partial>, nullptr, nullptr};
  if constexpr (kFoldsLanes<Fold>) {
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
  routines.thin = thin;
  return routines;
}

/// Calls `act` with each index below `kCount`, as a constant.
template <int kCount, class Act>
constexpr void for_each_constant(const Act& act) {
  if constexpr (kCount > 0) {
    for_each_constant<kCount - 1>(act);
    act(std::integral_constant<int, kCount - 1>());
  }
}

template <class Fold, class Finish>
constexpr Routines with_small_pixels(Routines routines) {
  for_each_constant<kSmallWindowCount>(
      [&](auto i) { routines.small_pixels[i] = fold_small<Fold, Finish, decltype(i)::value>; });
  return with_pixels<Fold, Finish>(routines);
}

template <class Fold, class Finish>
constexpr Routines with_picks(Routines routines) {
  if constexpr (kPicksLanes && kFoldsLanes<Fold>) routines.picks = fold_picks<Fold, Finish>;
  return routines;
}

template <class Fold, class Finish>
constexpr Routines with_strips(Routines routines) {
  for_each_constant<kMostStripStride>(
      [&](auto i) { routines.strips[i] = fold_strips<Fold, Finish, decltype(i)::value + 1>; });
  return routines;
}

template <class Fold, class Finish>
constexpr Routines with_planes(Routines routines) {
  for_each_constant<kRowWindowCount>([&](auto i) {
    routines.square_planes[i] = fold_planes<Fold, Finish, decltype(i)::value, true>;
    routines.flat_planes[i] = fold_planes<Fold, Finish, decltype(i)::value, false>;
  });
  return with_strips<Fold, Finish>(with_picks<Fold, Finish>(routines));
}

/// All that speeds up the separable kernel.
template <class Fold, class Partial, class Finish>
constexpr Routines separable() {
  Routines routines = general<Fold, Partial, Finish>();
  routines.finish_pass = fold_direct<Partial, Finish>;
  routines.from_cells.direct = fold_streams<Fold, Partial>;
  routines.from_cells.slide = fold_slide<Fold, Partial>;
  routines.from_partials.slide = fold_slide<Partial, Partial>;
  return routines;
}

constexpr Routines with_careful(Routines routines, const Routines* careful) {
  routines.careful = careful;
  return routines;
}

/// For what is less common in networks.
template <class Fold, class Partial, class Finish>
constexpr Routines fused() {
  return with_pixels<Fold, Finish>(with_picks<Fold, Finish>(general<Fold, Partial, Finish>()));
}

/// For maxima and averages.
template <class Fold, class Partial, class Finish>
constexpr Routines unrolled() {
  return with_planes<Fold, Finish>(
      with_small_pixels<Fold, Finish>(separable<Fold, Partial, Finish>()));
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_TABLES_H_
