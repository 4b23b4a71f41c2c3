// The traversal that turns the separable kernel's partials into outputs.
#ifndef NNPOOL_CPU_VECTOR_FINISH_LINES_H_
#define NNPOOL_CPU_VECTOR_FINISH_LINES_H_

#include "cpu/vector/lines.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

template <class Partial, class Finish>
void finish_lines(const Context& context, const Lines& given) {
  using Lane = typename Partial::Lane;
  const Lines lines = given;
  const Partial partial(context);
  const Finish finish(context);
  const auto scale_at = [&](Index at) NNPOOL_INLINE_LAMBDA {
    if constexpr (std::is_base_of_v<Unscaled, Finish>) {
      return finish.prepare(lines.counted);
    } else {
      const Vector<Lane> columns = load(Tag<Lane>(), lines.columns + at * sizeof(Lane));
      return finish.prepare(hn::Mul(columns, splat<Lane>(lines.counted)));
    }
  };
  const auto visit = [&](Index row, Index at, const auto& scale) NNPOOL_INLINE_LAMBDA {
    finish.store(partial.load(lines.in + row * lines.rows.in_step + at * sizeof(Lane)), scale,
                 lines.out + row * lines.rows.out_step + at * Finish::kOutputBytes);
  };
  if (std::is_base_of_v<Unscaled, Finish> || lines.columns == nullptr) {
    const auto scale = finish.prepare(lines.counted);
    for (Index row = 0; row < lines.rows.count; ++row) {
      for_each_step<Partial::kLanes>(0, lines.line,
                                     [&](Index at) NNPOOL_INLINE_LAMBDA { visit(row, at, scale); });
    }
    return;
  }
  // A few rows at a time share each vector's scale.
  constexpr Index kRows = 8;
  for (Index first = 0; first < lines.rows.count; first += kRows) {
    const Index end = smaller(first + kRows, lines.rows.count);
    for_each_step<Partial::kLanes>(0, lines.line, [&](Index at) NNPOOL_INLINE_LAMBDA {
      const auto scale = scale_at(at);
      for (Index row = first; row < end; ++row) visit(row, at, scale);
    });
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_FINISH_LINES_H_
