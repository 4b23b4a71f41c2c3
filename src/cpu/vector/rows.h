// What the traversals of planes share. The lanes lie along an output row, and a "group" is the
// `stride` vectors of columns from which one vector of outputs is made.
#ifndef NNPOOL_CPU_VECTOR_ROWS_H_
#define NNPOOL_CPU_VECTOR_ROWS_H_

#include "core/numbers.h"
#include "cpu/vector/reduction.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// Calls `visit(run, index, in, rows)` for each run of a band, plane after plane.
template <class Visit>
HWY_INLINE void for_each_run(const Band& band, const Visit& visit) {
  const RowRun* const end = band.runs + band.run_count;
  Index left = band.rows.count;
  for (Index plane = band.in;; plane += band.plane_step) {
    Index index = 0;
    for (const RowRun* run = band.runs; run != end; ++run, ++index) {
      const Index rows = smaller(run->outputs, left);
      visit(*run, index, plane + run->in, rows);
      left -= rows;
      if (left == 0) return;
    }
  }
}

/// The lanes of a vector at `column` that lie in a row of `width`.
template <typename Lane>
HWY_INLINE Mask<Lane> inside_row(Index column, Index width) {
  constexpr Range<Index> kLanes = {0, kLanesOf<Lane>};
  return hn::AndNot(hn::FirstN(Tag<Lane>(), clamped(-column, kLanes)),
                    hn::FirstN(Tag<Lane>(), clamped(width - column, kLanes)));
}

/// Only a row's first group and its last two can hold a clipped window.
enum Place : int { kFirst, kMiddle, kLate, kLast, kPlaces };

/// The place of a group, other than the first, that is followed by `left - 1` others.
constexpr Index place_before(Index left) { return larger<Index>(kPlaces - left, kMiddle); }

/// Calls `visit(place, group)` with one group for each place that a row has.
template <class Visit>
HWY_INLINE void for_each_place(Index groups, const Visit& visit) {
  for (Index left = groups; left > 0; left = smaller<Index>(left - 1, 3)) {
    visit(left == groups ? Index{kFirst} : place_before(left), groups - left);
  }
}

/// The scales of a few vectors of each run's outputs.
template <typename Lane, class Finish, int kMostVectors>
class RowScales {
 public:
  using Scale = decltype(std::declval<Finish>().prepare(Vector<Lane>()));

  /// Sets the scales of the vectors that start at the band's output `x`.
  HWY_INLINE void set(const Finish& finish, const Band& band, Index vector, Index x) {
    if constexpr (kScaled) {
      const Index output = band.first_output + x;
      const Index late = larger<Index>(output - band.counts.last_begin, 0);
      const uint8_t* const columns =
          output == 0 ? band.counts.first : band.counts.last + late * sizeof(Lane);
      for (Index i = 0; i < band.run_count; ++i) {
        scales_[i][vector] = scale_by_lane<Lane>(finish, columns, band.runs[i].counted);
      }
    }
  }

  [[nodiscard]] HWY_INLINE const Scale* of_run(Index run) const { return scales_[run]; }

 private:
  static constexpr bool kScaled = !std::is_base_of_v<Unscaled, Finish>;

  Scale scales_[kMostRuns][kMostVectors];
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_ROWS_H_
