// The traversals for narrow windows on one-channel planes. They stream along the rows, in the order
// of memory: a row's last vector runs over into the next row, which is written after it.
#ifndef NNPOOL_CPU_VECTOR_PLANES_H_
#define NNPOOL_CPU_VECTOR_PLANES_H_

#include "cpu/vector/rows.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// For rows of one or two groups, in planes far from the ends of the tensors. Loops and tests would
/// cost more than the row itself, so there are none: a missing row is read from a blank one.
template <class Fold, class Finish, int kWindow, int kGroups>
HWY_NOINLINE void fold_short_rows(const Context& context, const Band& band, Index planes) {
  using R = Row<Fold, kWindow>;
  using Value = typename Fold::Value;
  constexpr bool kPicks = std::is_base_of_v<Unscaled, Finish>;
  const Fold fold(context);
  const Finish finish(context);
  const auto inside = R::first_columns(band.available - (kGroups - 1) * R::kGroupColumns);
  const bool writes_last = band.outputs > (kGroups - 1) * R::kLanes;
  const Loop rows = band.rows;
  const RowRun* const runs_end = band.runs + band.run_count;
  typename Finish::Scale scales[2 * kMostRows][kGroups];
  for (Index i = 0; !kPicks && i < band.run_count; ++i) {
    NNPOOL_UNROLL
    for (int g = 0; g < kGroups; ++g)
      scales[i][g] = R::scale_at(finish, band, band.runs[i], g * R::kLanes);
  }

  const uint8_t* plane = band.source.tensor + band.in;
  uint8_t* out = band.out;
  for (Index left = planes; left > 0; --left, plane += band.planes.in_step) {
    const auto* scale = scales;
    for (const RowRun* run = band.runs; run != runs_end; ++run, ++scale) {
      const uint8_t* in = plane + run->in;
      // A run with a missing row has one output row. A maximum can take its first row again.
      Index offsets[R::kWidth] = {};
      NNPOOL_UNROLL
      for (int tap = 1; tap < R::kWidth; ++tap) {
        offsets[tap] = tap < run->taps ? run->offsets[tap] : kPicks ? 0 : band.blank - in;
      }
      const uint8_t* const out_end = out + run->outputs * rows.out_step;
      do {
        typename R::Columns columns[kGroups];
        NNPOOL_UNROLL
        for (int g = 0; g < kGroups; ++g) {
          Value group[R::kStride];
          R::down(
              std::integral_constant<int, R::kWidth>(),
              [&](Index tap, Index at) NNPOOL_INLINE_LAMBDA {
                return fold.load(in + offsets[tap] + g * R::kGroupBytes + at);
              },
              group);
          if (g == kGroups - 1) R::keep(inside, group);
          columns[g] = R::split(group);
        }
        NNPOOL_UNROLL
        for (int g = 0; g < kGroups; ++g) {
          if (g > 0 && !writes_last) break;
          const Value before = g > 0 ? columns[g - 1].shared : fold.identity();
          const Value after = g + 1 < kGroups ? columns[g + 1].shared : fold.identity();
          finish.store(R::across(before, columns[g], after), (*scale)[g],
                       out + g * R::kLanes * Finish::kOutputBytes);
        }
        in = opaque(in + rows.in_step);
        out += rows.out_step;
      } while (out != out_end);
    }
  }
}

/// For rows of any length. Unless they are `kPlain` (square windows, far from the ends of the
/// tensors), the vectors at a row's ends are checked before they are read or written.
template <class Fold, class Finish, int kWindow, bool kPlain>
HWY_NOINLINE void fold_long_rows(const Context& context, const Band& band, const RowRun& run,
                                 Index in, uint8_t* out, Index count) {
  using R = Row<Fold, kWindow>;
  using Value = typename Fold::Value;
  constexpr Index kOutBytes = R::kLanes * Finish::kOutputBytes;
  constexpr int kAhead = R::kRight > 0 ? 1 : 0;
  const Fold fold(context);
  const Finish finish(context);
  const Source source = band.source;
  const Loop rows = band.rows;
  const bool has_before = R::kLeft > 0 && band.anchor > 0;
  const auto after_start =
      hn::Not(hn::FirstN(Tag<typename R::Lane>(), larger<Index>(R::kLanes - band.anchor, 0)));
  // The last group that is read is masked, and only the outputs from it on can be clipped.
  const Index vectors = ceil_div(band.outputs, R::kLanes);
  const Index last = smaller(ceil_div(band.available, R::kGroupColumns), vectors + kAhead) - 1;
  const auto inside = R::first_columns(band.available - last * R::kGroupColumns);
  const auto first_scale = R::scale_at(finish, band, run, 0);
  const auto whole_scale = R::scale_at(finish, band, run, -1);
  const auto late_scale = R::scale_at(finish, band, run, (last - 1) * R::kLanes);
  const auto last_scale = R::scale_at(finish, band, run, last * R::kLanes);
  const Index row_step = run.offsets[kPlain ? 1 : 0];
  const std::conditional_t<kPlain, std::integral_constant<int, R::kWidth>, Index> taps = [&] {
    if constexpr (kPlain)
      return std::integral_constant<int, R::kWidth>();
    else
      return run.taps;
  }();

  const auto read = [&](const uint8_t* cells, bool at_end, auto& totals) NNPOOL_INLINE_LAMBDA {
    R::down(
        taps,
        [&](Index tap, Index at) NNPOOL_INLINE_LAMBDA {
          const uint8_t* from = cells + (kPlain ? tap * row_step : run.offsets[tap]) + at;
          const Index offset = from - source.tensor;
          if (kPlain || !at_end || HWY_LIKELY(offset >= 0 && offset < source.safe_end)) {
            return fold.load(from);
          }
          return fold.load(offset < 0 ? source.head + offset
                                      : source.tail + (offset - source.safe_end));
        },
        totals);
  };
  const auto columns = [&](const uint8_t* cells, bool is_last) NNPOOL_INLINE_LAMBDA {
    Value group[R::kStride];
    read(opaque(cells), is_last, group);
    if (is_last) R::keep(inside, group);
    return R::split(group);
  };
  const auto checked = [&](uint8_t* to) NNPOOL_INLINE_LAMBDA {
    Spill& spill = *band.spill;
    if (kPlain || HWY_LIKELY(to <= spill.last_whole)) return to;
    if (spill.first == nullptr) spill.first = to;
    return spill.bytes + (to - spill.last_whole);
  };

  for (; count > 0; --count, in += rows.in_step, out += rows.out_step) {
    const uint8_t* cells = source.tensor + in;
    const uint8_t* const last_cells = cells + last * R::kGroupBytes;
    uint8_t* to = out;
    Value before[1] = {fold.identity()};
    if (HWY_UNLIKELY(has_before)) {
      read(cells - R::kVectorBytes, true, before);
      before[0] = fold.keep(after_start, before[0]);
    }
    typename R::Columns here = {before[0], before[0]};
    if (kAhead != 0 && HWY_LIKELY(last > 0)) {
      here = columns(cells, false);
      cells += R::kGroupBytes;
    }
    for (auto scale = first_scale; cells != last_cells; scale = whole_scale) {
      const auto next = columns(cells, false);
      if (kAhead == 0) here = next;
      finish.store(R::across(before[0], here, next.shared), scale, to);
      before[0] = here.shared;
      here = next;
      cells += R::kGroupBytes;
      to += kOutBytes;
    }
    const auto final_columns = columns(cells, true);
    if (kAhead != 0 && HWY_LIKELY(last > 0)) {
      finish.store(R::across(before[0], here, final_columns.shared), late_scale, checked(to));
      before[0] = here.shared;
      to += kOutBytes;
    }
    if (kAhead == 0 || HWY_LIKELY(last < vectors)) {
      finish.store(R::across(before[0], final_columns, fold.identity()), last_scale, checked(to));
    }
  }
}

template <class Fold, class Finish, int kWindow>
void fold_planes(const Context& context, const Band& band) {
  using R = Row<Fold, kWindow>;
  const Index groups =
      smaller(ceil_div(band.available, R::kGroupColumns), ceil_div(band.outputs, R::kLanes) + 1);
  // A row is far from the ends if its last input row starts before `end_in`, and its outputs by
  // `last_out`.
  const Index begin_in = band.anchor > 0 ? R::kVectorBytes : 0;
  const Index end_in = band.source.safe_end - groups * R::kGroupBytes;
  const uint8_t* const last_out = band.spill->last_whole - band.outputs * Finish::kOutputBytes;
  const auto far_rows = [&](Index in, const uint8_t* out, Loop rows) {
    if (in >= end_in || out > last_out) return Index{0};
    if (in + (rows.count - 1) * rows.in_step < end_in &&
        out + (rows.count - 1) * rows.out_step <= last_out) {
      return rows.count;
    }
    return smaller((end_in - 1 - in) / rows.in_step, (last_out - out) / rows.out_step) + 1;
  };

  Index plane = 0;
  if constexpr (R::kStride <= 2) {
    if (groups <= 2 && band.anchor == 0 && band.square) {
      const Loop planes = band.planes;
      plane = far_rows(band.in + planes.in_step, band.out + planes.out_step, planes);
      (groups == 1 ? fold_short_rows<Fold, Finish, kWindow, 1>
                   : fold_short_rows<Fold, Finish, kWindow, 2>)(context, band, plane);
    }
  }
  for (; plane < band.planes.count; ++plane) {
    uint8_t* out = band.out + plane * band.planes.out_step;
    for (const RowRun* run = band.runs; run != band.runs + band.run_count; ++run) {
      Loop rows = {run->outputs, band.rows.in_step, band.rows.out_step};
      for (Index in = band.in + plane * band.planes.in_step + run->in; rows.count > 0;) {
        Index count = band.square && run->taps == R::kWidth && in >= begin_in
                          ? far_rows(in + run->offsets[R::kWidth - 1], out, rows)
                          : 0;
        if (count > 0) {
          fold_long_rows<Fold, Finish, kWindow, true>(context, band, *run, in, out, count);
        } else {
          count = in < begin_in ? 1 : rows.count;
          fold_long_rows<Fold, Finish, kWindow, false>(context, band, *run, in, out, count);
        }
        in += count * rows.in_step;
        out += count * rows.out_step;
        rows.count -= count;
      }
    }
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_PLANES_H_
