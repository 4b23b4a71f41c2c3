// The traversal for windows of moderate width at stride 1 along one axis.
#ifndef NNPOOL_CPU_VECTOR_SLIDE_H_
#define NNPOOL_CPU_VECTOR_SLIDE_H_

#include "cpu/vector/lines.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// Four neighbouring windows share all but three cells on each side. That core is folded once, and
/// each output is written once, where a sweep writes it twice.
template <class Fold, class Partial>
void fold_slide(const Context& context, const Slide& given) {
  using Value = typename Fold::Value;
  constexpr int kSide = Slide::kOutputs - 1;
  const Slide slide = given;
  const Fold fold(context);
  const Partial partial(context);
  const Index step = slide.in_step;

  const auto visit = [&](auto count, Ways ways) NNPOOL_INLINE_LAMBDA {
    constexpr int kCount = decltype(count)::value;
    const auto each = [&](const auto& act) NNPOOL_INLINE_LAMBDA { for_each_index<kCount>(act); };
    const auto load = [&](const uint8_t* cells, int way)
                          NNPOOL_INLINE_LAMBDA { return fold.load(cells + way * ways.in_step); };
    for_each_step<Slide::kOutputs>(0, slide.outputs, [&](Index first) NNPOOL_INLINE_LAMBDA {
      const Index core = slide.first_cell + first + kSide;
      const Index core_end = core + slide.window - kSide;
      const uint8_t* cells = ways.in + larger<Index>(core, 0) * step;
      const uint8_t* const before = opaque(cells);
      const uint8_t* const after = opaque(ways.in + smaller(core_end, slide.cells) * step);
      uint8_t* out = ways.out + first * slide.out_step;

      // `totals[j]` is the core and the `j` cells before it.
      Value totals[Slide::kOutputs][kCount];
      each([&](int i) NNPOOL_INLINE_LAMBDA { totals[0][i] = load(cells, i); });
      while ((cells = opaque(cells + step)) != after) {
        each([&](int i) NNPOOL_INLINE_LAMBDA {
          totals[0][i] = fold.combine(totals[0][i], load(cells, i));
        });
      }
      cells = before;
      for_each_index<kSide>([&](int j) NNPOOL_INLINE_LAMBDA {
        cells = opaque(cells - step);
        each([&](int i) NNPOOL_INLINE_LAMBDA { totals[j + 1][i] = totals[j][i]; });
        if (HWY_UNLIKELY(j >= core)) return;
        each([&](int i) NNPOOL_INLINE_LAMBDA {
          totals[j + 1][i] = fold.combine(load(cells, i), totals[j][i]);
        });
      });

      Value later[kCount];
      each([&](int i) NNPOOL_INLINE_LAMBDA {
        partial.store(totals[kSide][i], {}, out + i * ways.out_step);
        later[i] = fold.identity();
      });
      cells = after;
      for_each_index<kSide>([&](int j) NNPOOL_INLINE_LAMBDA {
        if (HWY_LIKELY(core_end + j < slide.cells)) {
          each([&](int i) NNPOOL_INLINE_LAMBDA {
            later[i] = j == 0 ? load(cells, i) : fold.combine(later[i], load(cells, i));
          });
        }
        cells = opaque(cells + step);
        out = opaque(out + slide.out_step);
        each([&](int i) NNPOOL_INLINE_LAMBDA {
          partial.store(fold.combine(totals[kSide - 1 - j][i], later[i]), {},
                        out + i * ways.out_step);
        });
      });
    });
  };
  for_each_ways<Fold, Partial, 2>(slide.in, slide.out, slide.rows, slide.line, visit);
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_SLIDE_H_
