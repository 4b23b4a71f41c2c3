// One output row of a one-channel plane, with the lanes along it. Each column is read once, and a
// window's neighbouring columns come from shifting lanes: unaligned loads for them would cost twice
// as much. A "group" is the `stride` vectors of columns that a vector of outputs has for its own.
#ifndef NNPOOL_CPU_VECTOR_ROWS_H_
#define NNPOOL_CPU_VECTOR_ROWS_H_

#include "core/numbers.h"
#include "cpu/vector/reduction.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

template <class Fold, int kWindow>
struct Row {
  using Lane = typename Fold::Lane;
  using Value = typename Fold::Value;
  static constexpr int kWidth = kRowWindows[kWindow].width;
  static constexpr int kStride = kRowWindows[kWindow].stride;
  static constexpr int kLeft = kRowWindows[kWindow].left;
  static constexpr int kRight = kWidth - kStride - kLeft;
  static constexpr Index kLanes = Fold::kLanes;
  static constexpr Index kVectorBytes = kLanes * Fold::kCellBytes;
  static constexpr Index kGroupColumns = kStride * kLanes;
  static constexpr Index kGroupBytes = kStride * kVectorBytes;

  /// For each output of a group: the fold of its own columns, and the one that its neighbours use.
  struct Columns {
    Value own;
    Value shared;
  };

  /// The lanes of a group that are inside the row.
  struct Inside {
    Mask<Lane> masks[kStride];
  };

  static HWY_INLINE Inside first_columns(Index count) {
    Inside inside;
    NNPOOL_UNROLL
    for (int i = 0; i < kStride; ++i) {
      inside.masks[i] =
          hn::FirstN(Tag<Lane>(), clamped(count - i * kLanes, Range<Index>{0, kLanes}));
    }
    return inside;
  }

  static HWY_INLINE void keep(const Inside& inside, Value (&group)[kStride]) {
    NNPOOL_UNROLL
    for (int i = 0; i < kStride; ++i) group[i] = Fold::keep(inside.masks[i], group[i]);
  }

  /// Folds vectors of columns down a window of `taps` rows. `load(tap, bytes)` reads one.
  template <int kCount, class Taps, class Load>
  static HWY_INLINE void down(Taps taps, const Load& load, Value (&totals)[kCount]) {
    const auto add_row = [&](Index tap) NNPOOL_INLINE_LAMBDA {
      NNPOOL_UNROLL
      for (int i = 0; i < kCount; ++i)
        totals[i] = Fold::combine(totals[i], load(tap, i * kVectorBytes));
    };
    NNPOOL_UNROLL
    for (int i = 0; i < kCount; ++i) totals[i] = load(0, i * kVectorBytes);
    if constexpr (std::is_integral_v<Taps>) {
      for (Index tap = 1; tap < taps; ++tap) add_row(tap);
    } else {
      NNPOOL_UNROLL
      for (int tap = 1; tap < Taps::value; ++tap) add_row(tap);
    }
  }

  static HWY_INLINE Columns split(const Value (&group)[kStride]) {
    if constexpr (kStride == 4)
      return pairs(pairs(group[0], group[1]).own, pairs(group[2], group[3]).own);
    if constexpr (kStride == 2) return pairs(group[0], group[1]);
    return {group[0], group[0]};
  }

  /// The windows of a group, given the shared columns of the groups on each side.
  static HWY_INLINE Value across(Value before, Columns here, Value after) {
    Value total = here.own;
    if constexpr (kLeft > 0)
      total = Fold::combine(total, lanes_from<kLanes - 1>(before, here.shared));
    if constexpr (kLeft > 1)
      total = Fold::combine(total, lanes_from<kLanes - 2>(before, here.shared));
    if constexpr (kRight > 0) total = Fold::combine(total, lanes_from<1>(here.shared, after));
    if constexpr (kRight > 1) total = Fold::combine(total, lanes_from<2>(here.shared, after));
    return total;
  }

  /// The scale of a row's outputs from `x` on.
  template <class Finish>
  static HWY_INLINE typename Finish::Scale scale_at(const Finish& finish, const Band& band,
                                                    const RowRun& run, Index x) {
    if constexpr (std::is_base_of_v<Unscaled, Finish>) {
      return {};
    } else {
      Vector<float> columns = splat<float>(kWidth);
      if (x == 0) columns = hn::LoadU(Tag<float>(), band.first_counts);
      if (x >= band.clipped && x < band.outputs) {
        columns = hn::LoadU(Tag<float>(), band.last_counts + (x - band.clipped));
      }
      return finish.prepare(hn::Mul(columns, splat<float>(run.counted)));
    }
  }

 private:
  static HWY_INLINE Columns pairs(Value low, Value high) {
    const Value even = alternate_lanes<false>(low, high);
    const Value odd = alternate_lanes<true>(low, high);
    return {reorder(Fold::combine(even, odd)), reorder(kLeft > 0 ? odd : even)};
  }
};

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_ROWS_H_
