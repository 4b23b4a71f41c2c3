// The unrolled traversals of one-channel planes, for `kRowWindows` that are square or one row high.
// Each column is read once, and a window's neighbouring columns come from shifting lanes: unaligned
// loads for them would cost twice as much. They read and write past a row without a check.
#ifndef NNPOOL_CPU_VECTOR_PLANES_H_
#define NNPOOL_CPU_VECTOR_PLANES_H_

#include "cpu/vector/rows.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// The windows of one group, `kTaps` rows high.
template <class Fold, int kWindow, int kTaps>
class GroupFold {
 public:
  using Lane = typename Fold::Lane;
  using Value = typename Fold::Value;
  static constexpr int kStride = kRowWindows[kWindow].stride;
  static constexpr int kLeft = kRowWindows[kWindow].left;
  static constexpr int kRight = kRowWindows[kWindow].width - kStride - kLeft;
  static constexpr Index kLanes = Fold::kLanes;
  static constexpr Index kVectorBytes = kLanes * Fold::kCellBytes;
  static constexpr Index kBytes = kStride * kVectorBytes;

  /// For each output of a group: the column that a neighbour uses too, and the fold of its own
  /// columns, less that one if it is the second of two.
  struct Columns {
    Value own;
    Value shared;
  };

  /// The row ends in the group `last`.
  HWY_INLINE GroupFold(const Context& context, const Band& band, Index last) : fold_(context) {
    NNPOOL_UNROLL
    for (int i = 0; i < kStride; ++i) {
      inside_[i] =
          inside_row<Lane>(band.first_column + kLeft + (last * kStride + i) * kLanes, band.width);
    }
  }

  /// A run with a missing row has one output row. It reads its last row again, or else `blank`.
  HWY_INLINE void start(const RowRun& run, const uint8_t* cells, const uint8_t* blank) {
    NNPOOL_UNROLL
    for (int tap = 1; tap < kTaps; ++tap) {
      offsets_[tap] = kAdds && tap >= run.taps ? blank - cells : run.offsets[tap];
    }
  }

  [[nodiscard]] HWY_INLINE Value down(const uint8_t* cells) const {
    Value total = fold_.load(cells);
    NNPOOL_UNROLL
    for (int tap = 1; tap < kTaps; ++tap) {
      total = Fold::combine(total, fold_.load(cells + offsets_[tap]));
    }
    return total;
  }

  [[nodiscard]] HWY_INLINE Columns columns(const uint8_t* cells, bool is_last) const {
    Value group[kStride];
    NNPOOL_UNROLL
    for (int i = 0; i < kStride; ++i) {
      group[i] = down(cells + i * kVectorBytes);
      if (is_last) group[i] = Fold::keep(inside_[i], group[i]);
    }
    if constexpr (kStride == 4) {
      return pairs(pairs(group[0], group[1]).own, pairs(group[2], group[3]).own);
    }
    if constexpr (kStride == 2) return pairs(group[0], group[1]);
    return {group[0], group[0]};
  }

  /// The windows of a group, given the shared columns of the groups on each side. They are folded
  /// in the order of `fold_strips`, so that a row has the same bits by either.
  static HWY_INLINE Value across(Value before, Columns here, Value after) {
    if constexpr (kStride == 2 && kLeft > 0) {
      const Value left = lanes_from<kLanes - 1>(before, here.shared);
      return Fold::combine(Fold::combine(left, here.own), here.shared);
    }
    Value total = here.own;
    if constexpr (kRight > 0) {
      Value right = lanes_from<1>(here.shared, after);
      if constexpr (kRight > 1) right = Fold::combine(right, lanes_from<2>(here.shared, after));
      total = Fold::combine(total, right);
    }
    if constexpr (kLeft > 0)
      total = Fold::combine(lanes_from<kLanes - 1>(before, here.shared), total);
    if constexpr (kLeft > 1)
      total = Fold::combine(lanes_from<kLanes - 2>(before, here.shared), total);
    return total;
  }

 private:
  static constexpr bool kAdds = std::is_base_of_v<Adding<Lane>, Fold>;

  static HWY_INLINE Columns pairs(Value low, Value high) {
    const Value even = alternate_lanes<false>(low, high);
    const Value odd = alternate_lanes<true>(low, high);
    if constexpr (kLeft > 0) return {reorder(even), reorder(odd)};
    return {reorder(Fold::combine(even, odd)), reorder(even)};
  }

  Fold fold_;
  Mask<Lane> inside_[kStride];
  Index offsets_[kTaps] = {};
};

/// Calls `visit(cells, out, scales)` for each output row, from its first own column.
template <class Groups, class Scales, class Visit>
HWY_INLINE void for_each_row(const Band& band, Groups& groups, const Scales& scales,
                             const Visit& visit) {
  constexpr Index kCellBytes = Groups::kVectorBytes / Groups::kLanes;
  const uint8_t* const tensor = band.input + (band.first_column + Groups::kLeft) * kCellBytes;
  uint8_t* out = band.out;
  const auto visit_run = [&](const RowRun& run, Index index, Index in, Index rows)
                             NNPOOL_INLINE_LAMBDA {
                               const uint8_t* cells = tensor + in;
                               const auto* const scale = scales.of_run(index);
                               groups.start(run, cells, band.blank);
                               const uint8_t* const end = out + rows * band.rows.out_step;
                               do {
                                 visit(cells, out, scale);
                                 cells = opaque(cells + band.rows.in_step);
                                 out = opaque(out + band.rows.out_step);
                               } while (out != end);
                             };
  for_each_run(band, visit_run);
}

/// For rows of `kGroups` groups that start in the padding. A loop would cost more than the row.
template <class Fold, class Finish, int kWindow, int kTaps, int kGroups>
HWY_NOINLINE void fold_short_rows(const Context& context, const Band& given) {
  using Groups = GroupFold<Fold, kWindow, kTaps>;
  const Band band = given;
  const Finish finish(context);
  Groups groups(context, band, kGroups - 1);
  const bool writes_last = band.outputs > (kGroups - 1) * Fold::kLanes;
  RowScales<typename Fold::Lane, Finish, kGroups> scales;
  for (int g = 0; g < kGroups - (writes_last ? 0 : 1); ++g) {
    scales.set(finish, band, g, g * Fold::kLanes);
  }
  const auto fold_row = [&](const uint8_t* cells, uint8_t* out,
                            const auto* scale) NNPOOL_INLINE_LAMBDA {
    typename Groups::Columns columns[kGroups];
    NNPOOL_UNROLL
    for (int g = 0; g < kGroups; ++g) {
      columns[g] = groups.columns(cells + g * Groups::kBytes, g == kGroups - 1);
    }
    NNPOOL_UNROLL
    for (int g = 0; g < kGroups; ++g) {
      if (kGroups > 1 && g == kGroups - 1 && !writes_last) break;
      const auto before = g > 0 ? columns[g - 1].shared : Fold::identity();
      const auto after = g + 1 < kGroups ? columns[g + 1].shared : Fold::identity();
      finish.store(Groups::across(before, columns[g], after), scale[g],
                   out + g * Fold::kLanes * Finish::kOutputBytes);
    }
  };
  for_each_row(band, groups, scales, fold_row);
}

/// For rows of any length, whose `last` group is the only one that is masked.
template <class Fold, class Finish, int kWindow, int kTaps>
HWY_NOINLINE void fold_long_rows(const Context& context, const Band& given, Index last) {
  using Groups = GroupFold<Fold, kWindow, kTaps>;
  constexpr Index kLanes = Fold::kLanes;
  constexpr Index kOutBytes = kLanes * Finish::kOutputBytes;
  const Band band = given;
  const Finish finish(context);
  Groups groups(context, band, last);
  const Index anchor = band.first_column + Groups::kLeft;
  const bool has_before = Groups::kLeft > 0 && anchor > 0;
  const auto in_row = inside_row<typename Fold::Lane>(anchor - kLanes, band.width);
  // A window that reaches right is written once the next group has been read.
  const bool lags = Groups::kRight > 0 && last > 0;
  const bool writes_last = Groups::kRight == 0 || last * kLanes < band.outputs;
  RowScales<typename Fold::Lane, Finish, kPlaces> scales;
  for_each_place(last + 1, [&](Index place, Index group) NNPOOL_INLINE_LAMBDA {
    if (group * kLanes < band.outputs) scales.set(finish, band, place, group * kLanes);
  });
  // Without a lag, the loop also writes the second of three vectors.
  if (last == 2) scales.set(finish, band, kMiddle, kLanes);
  const Index lead = kTaps * band.width * Fold::kCellBytes + kPrefetchBytes;
  const Place late = last > 1 ? kLate : kFirst;
  const Place final = last > 0 ? kLast : kFirst;

  const auto fold_row = [&](const uint8_t* cells, uint8_t* out,
                            const auto* scale) NNPOOL_INLINE_LAMBDA {
    const uint8_t* const last_cells = cells + last * Groups::kBytes;
    // The hardware does not follow two rows in one page, so the next are asked for in order.
    Index ahead = lead;
    const uint8_t* const row = cells;
    const auto fetch = [&]() NNPOOL_INLINE_LAMBDA {
      if constexpr (Groups::kStride != 2 || kTaps == 1) return;
      prefetch<2 * Groups::kBytes>(row, ahead);
      ahead += 2 * Groups::kBytes;
    };
    auto before = Fold::identity();
    if (HWY_UNLIKELY(has_before)) {
      before = Fold::keep(in_row, groups.down(cells - Groups::kVectorBytes));
    }
    typename Groups::Columns here = {before, before};
    if (HWY_LIKELY(lags)) {
      fetch();
      here = groups.columns(cells, false);
      cells += Groups::kBytes;
    }
    for (const auto* by = scale + kFirst; cells != last_cells; by = scale + kMiddle) {
      fetch();
      const auto next = groups.columns(opaque(cells), false);
      if (Groups::kRight == 0) here = next;
      finish.store(Groups::across(before, here, next.shared), *by, out);
      before = here.shared;
      here = next;
      cells += Groups::kBytes;
      out += kOutBytes;
    }
    fetch();
    const auto final_columns = groups.columns(cells, true);
    if (HWY_LIKELY(lags)) {
      finish.store(Groups::across(before, here, final_columns.shared), scale[late], out);
      before = here.shared;
      out += kOutBytes;
    }
    if (HWY_LIKELY(writes_last)) {
      finish.store(Groups::across(before, final_columns, Fold::identity()), scale[final], out);
    }
  };
  for_each_row(band, groups, scales, fold_row);
}

template <class Fold, class Finish, int kWindow, bool kSquare>
void fold_planes(const Context& context, const Band& band) {
  constexpr RowWindow kRow = kRowWindows[kWindow];
  constexpr int kTaps = kSquare ? kRow.width : 1;
  const Index anchor = band.first_column + kRow.left;
  const Index groups = groups_read(kRow, Fold::kLanes, band.width - anchor, band.outputs);
  // A window that reaches both ways has the longest chain of dependent instructions to overlap.
  constexpr bool kCentered = kRow.stride == 1 && kRow.left > 0 && sizeof(typename Fold::Lane) == 4;
  constexpr int kMostGroups = !kSquare || kRow.stride > 2 ? 0 : kCentered ? 5 : 2;
  if constexpr (kMostGroups > 0) {
    if (anchor == 0 && groups <= kMostGroups) {
      return with_constant<1, kMostGroups>(groups, [&](auto count) NNPOOL_INLINE_LAMBDA {
        fold_short_rows<Fold, Finish, kWindow, kTaps, decltype(count)::value>(context, band);
      });
    }
  }
  fold_long_rows<Fold, Finish, kWindow, kTaps>(context, band, groups - 1);
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_PLANES_H_
