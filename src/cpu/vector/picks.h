// The traversal for any window on rows that are short, or whose pixels are narrow. Two vectors of
// columns are folded down the window's rows, and each tap along the row is then one pick of lanes.
// Masks keep it to its own cells and outputs, so it can take them in any order.
#ifndef NNPOOL_CPU_VECTOR_PICKS_H_
#define NNPOOL_CPU_VECTOR_PICKS_H_

#include "cpu/vector/lines.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// The first few of a vector's `kLanes` elements of `kBytes`. Folds and finishes take whole
/// vectors, so they work on a copy, which the compiler keeps in a register.
template <Index kLanes, Index kBytes>
class FirstElements {
  using Element = hwy::UnsignedFromSize<kBytes>;
  using D = hn::FixedTag<Element, kLanes>;

 public:
  HWY_INLINE explicit FirstElements(Index count) : mask_(hn::FirstN(D(), count)) {}

  template <class Fold>
  HWY_INLINE auto load(const Fold& fold, const uint8_t* from) const {
    alignas(kLanes * kBytes) uint8_t copy[kLanes * kBytes];
    NNPOOL_TARGET::store(hn::MaskedLoad(mask_, D(), reinterpret_cast<const Element*>(from)), D(),
                         copy);
    return fold.load(copy);
  }

  template <class Finish, class Value, class Scale>
  HWY_INLINE void store(const Finish& finish, Value total, const Scale& scale, uint8_t* to) const {
    alignas(kLanes * kBytes) uint8_t copy[kLanes * kBytes];
    finish.store(total, scale, copy);
    hn::BlendedStore(NNPOOL_TARGET::load(D(), copy), mask_, D(), reinterpret_cast<Element*>(to));
  }

 private:
  hn::Mask<D> mask_;
};

template <class Fold, class Finish, int kVectors>
HWY_NOINLINE void fold_picked(const Context& context, const PickedBlock& given) {
  using Lane = typename Fold::Lane;
  using Unit = hwy::SignedFromSize<pick_bytes(sizeof(Lane))>;
  constexpr Index kLanes = Fold::kLanes;
  const PickedBlock block = given;
  const Picks& picks = *block.picks;
  Lookahead* const lookahead = context.lookahead;
  const Fold fold(context);
  const Finish finish(context);
  const auto scale = picks.counted != 0 ? finish.prepare(picks.counted * block.counted)
                                        : scale_by_lane<Lane>(finish, picks.counts, block.counted);
  const Index last_columns = picks.columns - (kVectors - 1) * kLanes;
  const FirstElements<kLanes, Fold::kCellBytes> cells(last_columns);
  const FirstElements<kLanes, Finish::kOutputBytes> outputs(picks.outputs);
  const Mask<Lane> inside = hn::FirstN(Tag<Lane>(), last_columns);
  const uint8_t* const units = picks.units;
  const uint8_t* const units_end = units + picks.taps * kMostVectorBytes;
  // Fewer groups than ways are each computed more than once.
  const Index last_way = block.groups.count - 1;
  Index in_ways[kWays] = {};
  Index out_ways[kWays] = {};
  NNPOOL_UNROLL
  for (Index i = 1; i < kWays; ++i) {
    in_ways[i] = smaller(i, last_way) * block.groups.in_step;
    out_ways[i] = smaller(i, last_way) * block.groups.out_step;
  }
  const auto each_way = [&](const auto& act) NNPOOL_INLINE_LAMBDA { for_each_index<kWays>(act); };

  const auto fold_ways = [&](const uint8_t* in, uint8_t* out) NNPOOL_INLINE_LAMBDA {
    look_ahead(lookahead);
    Vector<Lane> columns[kWays][2];
    const auto read = [&](Index offset, const auto& take) NNPOOL_INLINE_LAMBDA {
      const uint8_t* const row = opaque(in + offset);
      each_way([&](int i) NNPOOL_INLINE_LAMBDA {
        for_each_index<kVectors>([&](int v) NNPOOL_INLINE_LAMBDA {
          const uint8_t* const from = row + in_ways[i] + v * kLanes * Fold::kCellBytes;
          take(columns[i][v], v + 1 < kVectors ? fold.load(from) : cells.load(fold, from));
        });
      });
    };
    read(0, [](auto& total, auto cell) NNPOOL_INLINE_LAMBDA { total = cell; });
    for (Index tap = 1; tap < block.taps; ++tap) {
      read(block.offsets[tap],
           [](auto& total, auto cell) NNPOOL_INLINE_LAMBDA { total = Fold::combine(total, cell); });
    }
    Vector<Lane> totals[kWays];
    Vector<Unit> tap = load(Tag<Unit>(), units);
    each_way([&](int i) NNPOOL_INLINE_LAMBDA {
      columns[i][kVectors - 1] = Fold::keep(inside, columns[i][kVectors - 1]);
      if (kVectors == 1) columns[i][1] = Fold::identity();
      totals[i] = pick_lanes(columns[i][0], columns[i][1], tap);
    });
    for (const uint8_t* next = units + kMostVectorBytes; next != units_end;
         next += kMostVectorBytes) {
      tap = load(Tag<Unit>(), next);
      each_way([&](int i) NNPOOL_INLINE_LAMBDA {
        totals[i] = Fold::combine(totals[i], pick_lanes(columns[i][0], columns[i][1], tap));
      });
    }
    each_way([&](int i) NNPOOL_INLINE_LAMBDA {
      outputs.store(finish, totals[i], scale, out + out_ways[i]);
    });
  };
  for (Index row = 0; row < block.rows.count; ++row) {
    const uint8_t* const in = block.in + row * block.rows.in_step;
    uint8_t* const out = block.out + row * block.rows.out_step;
    for_each_step<kWays>(0, block.groups.count, [&](Index at) NNPOOL_INLINE_LAMBDA {
      fold_ways(in + at * block.groups.in_step, out + at * block.groups.out_step);
    });
  }
}

template <class Fold, class Finish>
void fold_picks(const Context& context, const PickedBlock& block) {
  if (block.picks->columns <= Fold::kLanes) return fold_picked<Fold, Finish, 1>(context, block);
  fold_picked<Fold, Finish, 2>(context, block);
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_PICKS_H_
