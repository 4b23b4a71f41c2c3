// The traversal for 2x2 and 3x3 windows over interleaved channels, unrolled over a patch of
// outputs.
#ifndef NNPOOL_CPU_VECTOR_PATCHES_H_
#define NNPOOL_CPU_VECTOR_PATCHES_H_

#include "cpu/vector/direct.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// Computes a vector of `kRows x kPixels` neighbouring outputs, reading each cell once.
template <int kWindow, int kRows, int kPixels, class Fold, class Finish, class Scale>
HWY_INLINE void fold_patch(const Fold& fold, const Finish& finish, const Scale& scale, Loop rows,
                           Loop pixels, const uint8_t* in, uint8_t* out) {
  constexpr int kSide = kSmallWindows[kWindow].side;
  constexpr int kStride = kSmallWindows[kWindow].stride;
  constexpr int kHeight = (kRows - 1) * kStride + kSide;
  constexpr int kWidth = (kPixels - 1) * kStride + kSide;
  using Value = typename Fold::Value;
  // Two windows at stride 1 share their middle, and folding it first lets the compiler see that.
  const auto window = [&](const Value* v, bool second) NNPOOL_INLINE_LAMBDA {
    if constexpr (kSide == 2) return fold.combine(v[0], v[1]);
    return second ? fold.combine(fold.combine(v[0], v[1]), v[kSide - 1])
                  : fold.combine(v[0], fold.combine(v[1], v[kSide - 1]));
  };
  const uint8_t* in_rows[kHeight];
  NNPOOL_UNROLL
  for (int y = 0; y < kHeight; ++y) in_rows[y] = opaque(in + y * rows.in_step);

  Value columns[kRows][kWidth];
  NNPOOL_UNROLL
  for (int x = 0; x < kWidth; ++x) {
    Value cells[kHeight];
    NNPOOL_UNROLL
    for (int y = 0; y < kHeight; ++y) cells[y] = fold.load(in_rows[y] + x * pixels.in_step);
    const int first = x + 1 - kSide;
    NNPOOL_UNROLL
    for (int row = 0; row < kRows; ++row) {
      columns[row][x] = window(cells + row * kStride, row % 2 != 0);
      if (first < 0 || first % kStride != 0) continue;
      finish.store(window(columns[row] + first, first % 2 != 0), scale,
                   opaque(out + row * rows.out_step) + first / kStride * pixels.out_step);
    }
  }
}

/// The hardware does not follow several pixels in one page. So while a patch is at the channel
/// `at`, that share of a later patch's new rows is asked for, in the order of memory.
template <class Fold, class Finish, int kWindow, int kRows, int kPixels>
HWY_INLINE void prefetch_patch(Loop rows, Loop pixels, const uint8_t* in, const uint8_t* out,
                               Index at) {
  constexpr SmallWindow kSize = kSmallWindows[kWindow];
  constexpr Index kColumns = kPixels * kSize.stride;
  const Index in_ahead = (kSize.side - kSize.stride) * rows.in_step +
                         (kColumns + kSize.side) * pixels.in_step +
                         kColumns * at * Fold::kCellBytes;
  const Index out_ahead = kPixels * (2 * pixels.out_step + at * Finish::kOutputBytes);
  for_each_index<kRows * kSize.stride>([&](int y) NNPOOL_INLINE_LAMBDA {
    prefetch<kColumns * Fold::kLanes * Fold::kCellBytes>(in, in_ahead + y * rows.in_step);
  });
  for_each_index<kRows>([&](int y) NNPOOL_INLINE_LAMBDA {
    prefetch<kPixels * Fold::kLanes * Finish::kOutputBytes>(out, out_ahead + y * rows.out_step);
  });
}

template <class Fold, class Finish, int kWindow, int kPixels>
HWY_NOINLINE void fold_patches(const Context& context, const Block& given) {
  static constexpr SmallWindow kSize = kSmallWindows[kWindow];
  static constexpr bool kOverlaps = kSize.side > kSize.stride;
  const Block block = given;
  Lookahead* const lookahead = context.lookahead;
  const Fold fold(context);
  const Finish finish(context);
  const auto scale = scale_for(finish, block, 0);
  const Loop rows = {0, block.offsets[kSize.side], block.rows.out_step};
  const Loop pixels = {0, block.offsets[1], block.pixels.out_step};

  const auto fold_rows = [&](Index row, auto count) NNPOOL_INLINE_LAMBDA {
    const uint8_t* in = block.in + row * block.rows.in_step;
    uint8_t* out = block.out + row * block.rows.out_step;
    // The last patch overlaps the one before it.
    const uint8_t* const last_in = in + (block.pixels.count - kPixels) * block.pixels.in_step;
    uint8_t* const last_out = out + (block.pixels.count - kPixels) * pixels.out_step;
    for (;;) {
      for_each_step<Fold::kLanes>(0, block.line, [&](Index at) NNPOOL_INLINE_LAMBDA {
        if (kSize.side == 3 && HWY_UNLIKELY(block.prefetches)) {
          prefetch_patch<Fold, Finish, kWindow, decltype(count)::value, kPixels>(rows, pixels, in,
                                                                                 out, at);
        }
        look_ahead(lookahead);
        fold_patch<kWindow, decltype(count)::value, kPixels>(fold, finish, scale, rows, pixels,
                                                             in + at * Fold::kCellBytes,
                                                             out + at * Finish::kOutputBytes);
      });
      if (out == last_out) return;
      in = smaller(in + kPixels * block.pixels.in_step, last_in);
      out = smaller(out + kPixels * pixels.out_step, last_out);
    }
  };
  Index row = 0;
  if constexpr (kOverlaps) {
    // Two rows at once read the rows that they share once. Narrow pixels must stay in order.
    for (; block.line >= Fold::kLanes && row + 2 <= block.rows.count; row += 2) {
      fold_rows(row, std::integral_constant<int, 2>());
    }
  }
  for (; row < block.rows.count; ++row) fold_rows(row, std::integral_constant<int, 1>());
}

/// `fold_direct` for whole, undilated `kSmallWindows[kWindow]`.
template <class Fold, class Finish, int kWindow>
void fold_small(const Context& context, const Block& block) {
  constexpr SmallWindow kSize = kSmallWindows[kWindow];
  // A wider patch saves loads but scatters them, which pays where a load converts or takes a whole
  // cache line. In a short row it would do too many pixels twice.
  constexpr bool kSaves = !std::is_base_of_v<Carrying, Fold> || kLanesOf<uint8_t> == kLineBytes;
  const Index pixels = block.pixels.count;
  if constexpr (kSize.side == 3 && kSize.stride == 1 && kSaves) {
    if (pixels > 6) return fold_patches<Fold, Finish, kWindow, 4>(context, block);
  }
  if (pixels < 2) return fold_direct<Fold, Finish>(context, block);
  fold_patches<Fold, Finish, kWindow, 2>(context, block);
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_PATCHES_H_
