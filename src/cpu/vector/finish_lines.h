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
  const auto visit = [&](const uint8_t* in, uint8_t* out, const auto& scale)
                         NNPOOL_INLINE_LAMBDA { finish.store(partial.load(in), scale, out); };
  const Loop pixels = lines.pixels;
  if (std::is_base_of_v<Unscaled, Finish> || lines.columns == nullptr) {
    const auto scale = finish.prepare(lines.counted);
    for (Index row = 0; row < lines.rows.count; ++row) {
      const uint8_t* in = lines.in + row * lines.rows.in_step;
      uint8_t* out = lines.out + row * lines.rows.out_step;
      for (Index left = pixels.count; left > 0; --left) {
        for_each_step<Partial::kLanes>(0, lines.line, [&](Index at) NNPOOL_INLINE_LAMBDA {
          visit(in + at * sizeof(Lane), out + at * Finish::kOutputBytes, scale);
        });
        in += pixels.in_step;
        out += pixels.out_step;
      }
    }
    return;
  }
  // Several lines at a time share each vector's scale.
  constexpr Index kTogether = 16;
  for (Index row = 0; row < lines.rows.count; ++row) {
    for (Index first = 0; first < pixels.count; first += kTogether) {
      const Index count = smaller(kTogether, pixels.count - first);
      for_each_step<Partial::kLanes>(0, lines.line, [&](Index at) NNPOOL_INLINE_LAMBDA {
        const auto scale =
            scale_by_lane<Lane>(finish, lines.columns + at * sizeof(Lane), lines.counted);
        const uint8_t* in = lines.in + row * lines.rows.in_step + first * pixels.in_step;
        uint8_t* out = lines.out + row * lines.rows.out_step + first * pixels.out_step;
        for (Index left = count; left > 0; --left, in += pixels.in_step, out += pixels.out_step) {
          visit(in + at * sizeof(Lane), out + at * Finish::kOutputBytes, scale);
        }
      });
    }
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_FINISH_LINES_H_
