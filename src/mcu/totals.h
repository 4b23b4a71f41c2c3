// The general form of a sum or a mean: lanes add up parts of a window that are short enough for
// them, the parts meet in 64 bits, and each output is finished alone, under any rule.
#ifndef NNPOOL_MCU_TOTALS_H_
#define NNPOOL_MCU_TOTALS_H_

#include "mcu/floats.h"
#include "mcu/sweeps.h"

namespace nnpool::mcu {

inline constexpr Index kMostLanes = kAlignedVectors ? 4 : 16;

/// The divisor of a block's windows: that of core/geometry.h, once 0 / 0 is settled.
NNPOOL_INLINE Index divisor_of(const Block& block) {
  return block.divisor == 0 && block.layer->rules->empty_is_zero ? 1 : block.divisor;
}

/// The firmware form of `finish_average` and `finish_sum` in core/arithmetic.h, from totals of
/// stored values.
template <typename T, Reduction kReduction>
struct FinishIntegers {
  using Part = int32_t;
  using Total = int64_t;

  static void finish(const Block& block, const Total* totals, Index count, uint8_t* to) noexcept {
    const Rules& rules = *block.layer->rules;
    const Range<int32_t> range = block.layer->integer_clamp;
    const int64_t padding = int64_t{block.divisor - block.area} * rules.zero_point;
    if constexpr (kReduction == Reduction::sum) {
      for (Index i = 0; i < count; ++i, to += sizeof(int32_t)) {
        write(to,
              clamped(static_cast<int32_t>((totals[i] + padding) >> rules.output_shift), range));
      }
    } else {
      if (!kCompact && rules.output_shift == 0 && rules.rounding == Rounding::half_away &&
          block.divisor == block.area && static_cast<size_t>(block.area - 1) < 32768) {
        // The usual reason to be here is only a large window. Its totals fit 32 bits.
        const auto cells = static_cast<uint32_t>(block.area);
        for (Index i = 0; i < count; ++i, to += sizeof(T)) {
          const auto total = static_cast<int32_t>(totals[i]);
          const int32_t sign = total >> 31;
          const auto mean = static_cast<int32_t>((((total ^ sign) - sign) + cells / 2) / cells);
          write(to, static_cast<T>((mean ^ sign) - sign));
        }
        return;
      }
      auto divisor = static_cast<uint32_t>(divisor_of(block));
      int shift = rules.output_shift;
      if (rules.shifts_divisor && divisor >> shift != 0) {
        divisor >>= shift;
        shift = 0;
      }
      const int32_t after = rules.rounding == Rounding::half_even_centered ? rules.zero_point : 0;
      const int64_t centre = int64_t{block.area} * rules.zero_point;
      const int64_t origin = int64_t{static_cast<int32_t>(divisor)} * (rules.zero_point - after);
      for (Index i = 0; i < count; ++i, to += sizeof(T)) {
        int64_t total = totals[i] - centre;
        // A total this large saturates the output whatever the divisor.
        for (int left = shift; left != 0 && (total >> 59) == (total >> 63); --left) total *= 2;
        const int32_t mean = divide_saturating(total + origin, divisor, rules.rounding);
        write(to, static_cast<T>(clamped(mean + after, range)));
      }
    }
  }
};

template <typename T, Reduction kReduction>
struct FinishFloats {
  using Part = float;
  using Total = double;

  static void finish(const Block& block, const Total* totals, Index count, uint8_t* to) noexcept {
    const FloatTotal<ScalarReals<T>, kReduction> scalar(block);
    for (Index i = 0; i < count; ++i, to += sizeof(T)) {
      scalar.template store<0>(to, static_cast<float>(totals[i]),
                               static_cast<float>(divisor_of(block)));
    }
  }
};

/// Writes each lane's sum over the window of `part`.
template <typename Part>
using SumPart = void (*)(const Block& part, Address from, Part* sums) noexcept;

template <typename R, typename Window>
void sum_part(const Block& part, Address from, typename R::Part* sums) noexcept {
  const R r(part);
  r.spill(sums, Window(part).reduce(r, from), part.cells.count * part.lines.count);
}

template <typename Finish>
__attribute__((noinline)) void sweep_parts(const Block& block, Address from, Address to,
                                           SumPart<typename Finish::Part> sum, Index lanes,
                                           Index most_cells) noexcept {
  const Index most_lines =
      block.area <= most_cells
          ? block.lines.count
          : larger<Index>(static_cast<size_t>(most_cells) / block.cells.count, 1);
  Block part;
  part.cells.step = block.cells.step;
  part.lines.step = block.lines.step;
  part.lanes = block.lanes;
  part.layer = block.layer;
  part.input_step = 0;
  for_outer(
      block, from, to, NNPOOL_BODY {
        for (Index left = block.count; left != 0; --left) {
          typename Finish::Total totals[kMostLanes];
          typename Finish::Part sums[kMostLanes];
          for (Index i = 0; i < lanes; ++i) totals[i] = 0;
          for (Index line = 0; line < block.lines.count; line += most_lines) {
            part.lines.count = smaller(most_lines, block.lines.count - line);
            for (Index cell = 0; cell < block.cells.count; cell += part.cells.count) {
              part.cells.count = smaller(most_cells, block.cells.count - cell);
              sum(part, from + line * block.lines.step + cell * block.cells.step, sums);
              for (Index i = 0; i < lanes; ++i) totals[i] += sums[i];
            }
          }
          Finish::finish(block, totals, lanes, at(to));
          from += block.input_step;
          to += block.output_step;
        }
      });
}

/// The `Sweep` of the above. `kNarrow` lanes have as many outputs as the block says.
template <typename Finish, typename R, typename Window, bool kNarrow>
void sweep_totals(const Block& block, Address from, Address to) noexcept {
  static_assert(R::kLanes <= kMostLanes);
  sweep_parts<Finish>(block, from, to, sum_part<R, Window>, kNarrow ? block.lanes : R::kLanes,
                      R::kMostCellsInPart);
}

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_TOTALS_H_
