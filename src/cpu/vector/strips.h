// The traversal for any window at a small stride on one-channel planes. Each group stands alone: it
// is folded down the window's rows, split into the stride's phases, and folded across by shifting
// lanes. Each shift costs the group one output, so groups overlap by that much.
#ifndef NNPOOL_CPU_VECTOR_STRIPS_H_
#define NNPOOL_CPU_VECTOR_STRIPS_H_

#include "cpu/ends.h"
#include "cpu/vector/rows.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// Leaves the group's columns `i`, `i + kStride` and so on in its vector `i`.
template <typename Lane, int kStride>
HWY_INLINE void deinterleave(Vector<Lane> (&group)[kStride]) {
  if constexpr (kStride == 2) {
    const Vector<Lane> odd = reorder(alternate_lanes<true>(group[0], group[1]));
    group[0] = reorder(alternate_lanes<false>(group[0], group[1]));
    group[1] = odd;
  } else if constexpr (kStride > 2) {
    // Highway does this only as it loads, and the compiler sees through the memory.
    const Tag<hwy::MakeUnsigned<Lane>> d;
    hn::TFromD<decltype(d)> columns[kStride * kLanesOf<Lane>];
    hn::Vec<decltype(d)> phases[kStride];
    NNPOOL_UNROLL
    for (int i = 0; i < kStride; ++i) {
      hn::StoreU(hn::BitCast(d, group[i]), d, columns + i * kLanesOf<Lane>);
    }
    if constexpr (kStride == 3) {
      hn::LoadInterleaved3(d, columns, phases[0], phases[1], phases[2]);
    } else {
      hn::LoadInterleaved4(d, columns, phases[0], phases[1], phases[2], phases[3]);
    }
    NNPOOL_UNROLL
    for (int i = 0; i < kStride; ++i) group[i] = hn::BitCast(Tag<Lane>(), phases[i]);
  }
}

/// The windows that start in a group. Its last `phases.blocks - 1` lanes are not whole.
template <class Fold, int kStride>
HWY_INLINE typename Fold::Value fold_across(typename Fold::Value (&group)[kStride], Phases phases) {
  deinterleave<typename Fold::Lane>(group);
  const auto fold_set = [&](unsigned set) NNPOOL_INLINE_LAMBDA {
    const auto pair = [&](int i) NNPOOL_INLINE_LAMBDA {
      return i + 1 < kStride && (set & 2U << i) != 0
                 ? Fold::combine(group[i], group[(i + 1) % kStride])
                 : group[i];
    };
    return kStride > 2 && (set & 4U) != 0 ? Fold::combine(pair(0), pair(2 % kStride)) : pair(0);
  };
  auto total = fold_set(phases.last_block);
  if (phases.blocks == 1) return total;
  const auto block = fold_set(phases.whole_block);
  if (phases.blocks % 2 == 0) total = Fold::combine(block, lanes_from<1>(total, total));
  // Two shifts at once shorten the chain of dependent instructions.
  for (Index left = phases.blocks; left > 2; left -= 2) {
    total = Fold::combine(block,
                          Fold::combine(lanes_from<1>(block, block), lanes_from<2>(total, total)));
  }
  return total;
}

/// Unlike the unrolled traversals, it is safe at the ends of the tensors.
template <class Fold, class Finish, int kStride>
void fold_strips(const Context& context, const Band& given) {
  using Lane = typename Fold::Lane;
  constexpr Index kVectorBytes = Fold::kLanes * Fold::kCellBytes;
  constexpr Index kGroupBytes = kStride * kVectorBytes;
  const Band band = given;
  Lookahead* const lookahead = context.lookahead;
  const Fold fold(context);
  const Finish finish(context);
  const Index outputs = Fold::kLanes + 1 - band.phases.blocks;
  const Index groups = ceil_div(band.outputs, outputs);
  const Index in_step = outputs * kStride * Fold::kCellBytes;
  const Index out_step = outputs * Finish::kOutputBytes;

  Mask<Lane> inside[kPlaces][kStride];
  RowScales<Lane, Finish, kPlaces> scales;
  for_each_place(groups, [&](Index place, Index group) NNPOOL_INLINE_LAMBDA {
    scales.set(finish, band, place, group * outputs);
    for (int i = 0; i < kStride; ++i) {
      const Index column = band.first_column + group * outputs * kStride + i * Fold::kLanes;
      inside[place][i] = inside_row<Lane>(column, band.width);
    }
  });

  const auto fold_group = [&](const uint8_t* cells, const Index* offset, const Index* end,
                              const Mask<Lane>* masks) NNPOOL_INLINE_LAMBDA {
    typename Fold::Value group[kStride];
    for_each_index<kStride>(
        [&](int i) NNPOOL_INLINE_LAMBDA { group[i] = fold.load(cells + i * kVectorBytes); });
    while (++offset != end) {
      for_each_index<kStride>([&](int i) NNPOOL_INLINE_LAMBDA {
        group[i] = Fold::combine(group[i], fold.load(cells + *offset + i * kVectorBytes));
      });
    }
    for_each_index<kStride>(
        [&](int i) NNPOOL_INLINE_LAMBDA { group[i] = Fold::keep(masks[i], group[i]); });
    return fold_across<Fold>(group, band.phases);
  };

  Ends& ends = *band.ends;
  const Index last_out =
      ends.out_bytes() - (groups - 1) * out_step - Fold::kLanes * Finish::kOutputBytes;
  const Index last_in = ends.in_bytes() - (groups - 1) * in_step - kGroupBytes;
  Index out = 0;
  const auto fold_run = [&](const RowRun& run, Index index, Index in,
                            Index rows) NNPOOL_INLINE_LAMBDA {
    const Index* const offsets_end = run.offsets + run.taps;
    const auto* const scale = scales.of_run(index);
    in += band.first_column * Fold::kCellBytes;
    for (; rows > 0; --rows, in += band.rows.in_step, out += band.rows.out_step) {
      if (HWY_UNLIKELY(in < 0 || in + offsets_end[-1] > last_in || out > last_out)) {
        for (Index g = 0; g < groups; ++g) {
          const Index place = g == 0 ? Index{kFirst} : place_before(groups - g);
          const Ends::Cells cells = ends.cells(run, in + g * in_step, kGroupBytes);
          const auto total =
              fold_group(cells.first, cells.offsets, cells.offsets + run.taps, inside[place]);
          finish.store(total, scale[place],
                       ends.place(out + g * out_step, Fold::kLanes * Finish::kOutputBytes));
        }
        continue;
      }
      const uint8_t* cells = band.input + in;
      uint8_t* to = band.out + out;
      for (Index left = groups, place = kFirst;;) {
        look_ahead(lookahead);
        finish.store(fold_group(cells, run.offsets, offsets_end, inside[place]), scale[place], to);
        if (--left == 0) break;
        place = place_before(left);
        cells += in_step;
        to += out_step;
      }
    }
  };
  for_each_run(band, fold_run);
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_STRIPS_H_
