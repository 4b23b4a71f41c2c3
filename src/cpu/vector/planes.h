// The traversal for small windows on one-channel planes, whose lanes lie along an output row. It
// walks down one strip of columns at a time, so the strip's edge masks and the input rows that
// neighbouring windows share stay in registers.
#ifndef NNPOOL_CPU_VECTOR_PLANES_H_
#define NNPOOL_CPU_VECTOR_PLANES_H_

#include "core/numbers.h"
#include "cpu/vector/reduction.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// The horizontal half of the windows of one vector of outputs.
template <class Fold, int kWidth, int kStride>
class Strip {
  using Lane = typename Fold::Lane;
  using Value = typename Fold::Value;
  static constexpr Index kLanes = Fold::kLanes;
  static constexpr Index kCell = Fold::kCellBytes;
  // At stride 1 a row is folded as it is read. At stride 2 that takes shuffles, so it waits until
  // the rows have been folded together.
  static constexpr int kVectors = kStride == 1 ? 1 : 2 * (kWidth - 1);

 public:
  struct Row {
    Value vectors[kVectors];
  };

  /// `start` is the first window's first column: -1 or more. Only outer cells may miss the plane.
  HWY_INLINE Strip(const Fold& fold, Index start, Index width)
      : fold_(fold),
        first_inside_(hn::Not(first_lanes(start < 0 ? 1 : 0))),
        last_inside_(first_lanes(smaller((width - start - kWidth + kStride) / kStride, kLanes))) {}

  [[nodiscard]] HWY_INLINE Row read(const uint8_t* cells) const {
    Row row;
    if constexpr (kStride == 1) {
      row.vectors[0] = outer(fold_.load(cells), fold_.load(cells + (kWidth - 1) * kCell));
      if (kWidth == 3) row.vectors[0] = fold_.combine(row.vectors[0], fold_.load(cells + kCell));
    } else {
      NNPOOL_UNROLL
      for (int i = 0; i < kVectors; ++i) {
        row.vectors[i] = fold_.load(cells + (i % 2 * kLanes + i / 2) * kCell);
      }
    }
    return row;
  }

  [[nodiscard]] HWY_INLINE Row nothing() const {
    Row row;
    NNPOOL_UNROLL
    for (Value& vector : row.vectors) vector = fold_.identity();
    return row;
  }

  [[nodiscard]] HWY_INLINE Row combine(Row a, const Row& b) const {
    NNPOOL_UNROLL
    for (int i = 0; i < kVectors; ++i) a.vectors[i] = fold_.combine(a.vectors[i], b.vectors[i]);
    return a;
  }

  [[nodiscard]] HWY_INLINE Value total(const Row& row) const {
    const Value* v = row.vectors;
    if constexpr (kStride == 1) {
      return v[0];
    } else {
      Value sum = outer(alternate_lanes<false>(v[0], v[1]),
                        alternate_lanes<true>(v[kVectors - 2], v[kVectors - 1]));
      if (kWidth == 3) sum = fold_.combine(sum, alternate_lanes<true>(v[0], v[1]));
      return reorder(sum);
    }
  }

 private:
  static HWY_INLINE Mask<Lane> first_lanes(Index count) {
    const Mask<Lane> mask = hn::FirstN(Tag<Lane>(), count);
    return kStride == 1 ? mask : hn::MaskFromVec(reorder(hn::VecFromMask(Tag<Lane>(), mask)));
  }

  [[nodiscard]] HWY_INLINE Value outer(Value first, Value last) const {
    return fold_.combine(fold_.keep(first_inside_, first), fold_.keep(last_inside_, last));
  }

  const Fold& fold_;
  Mask<Lane> first_inside_;
  Mask<Lane> last_inside_;
};

template <class Fold, class Finish, int kWindow>
void fold_planes(const Context& context, const Band& given) {
  static constexpr SmallWindow kSize = kSmallWindows[kWindow];
  static constexpr int kShared = kSize.height - kSize.stride;
  static constexpr Index kLanes = Fold::kLanes;
  static constexpr Index kReadBytes = kSize.stride * kSize.stride * kLanes * Fold::kCellBytes;
  using Columns = Strip<Fold, kSize.width, kSize.stride>;
  const Band band = given;
  const Fold fold(context);
  const Finish finish(context);
  const Index in_pitch = band.width * Fold::kCellBytes;
  const Index out_pitch = band.out_width * Finish::kOutputBytes;
  const uint8_t* in_ahead = band.in_ahead;
  const uint8_t* out_ahead = band.out_ahead;

  for (Index next = 0; next < band.out_width; next += kLanes) {
    const Index x = smaller(next, larger<Index>(band.out_width - kLanes, 0));
    const Index start = x * kSize.stride - band.pad_left;
    const Columns strip(fold, start, band.width);
    for (Index plane = 0; plane < band.planes.count; ++plane) {
      // The offsets of this strip in the plane's rows, and those of them that are read in place.
      const Index top = band.in + plane * band.planes.in_step + start * Fold::kCellBytes;
      const Index bottom = top + band.height * in_pitch;
      const Index safe_begin = larger<Index>(top, 0);
      const size_t safe_bytes =
          larger<Index>(smaller(bottom, band.source.safe_end) - safe_begin, 0);
      const uint8_t* const safe = band.source.tensor + safe_begin;
      Index at = top + band.first_row * in_pitch - safe_begin;
      const auto next_row = [&]() NNPOOL_INLINE_LAMBDA {
        const Index row = at;
        at += in_pitch;
        if (HWY_LIKELY(static_cast<size_t>(row) < safe_bytes)) return strip.read(safe + row);
        const Index offset = row + safe_begin;
        if (offset < top || offset >= bottom) return strip.nothing();
        return strip.read(offset < 0 ? band.source.head + offset
                                     : band.source.tail + (offset - band.source.safe_end));
      };

      typename Columns::Row rows[kSize.height];
      NNPOOL_UNROLL
      for (int i = 0; i < kShared; ++i) rows[kSize.stride + i] = next_row();
      uint8_t* out = band.out + plane * band.planes.out_step + x * Finish::kOutputBytes;
      for (Index y = 0; y < band.out_rows; ++y, out += out_pitch) {
        NNPOOL_UNROLL
        for (Index i = 0; i < kReadBytes; i += 64) __builtin_prefetch(in_ahead + i);
        __builtin_prefetch(out_ahead);
        in_ahead += kReadBytes;
        out_ahead += kLanes * Finish::kOutputBytes;

        NNPOOL_UNROLL
        for (int i = 0; i < kSize.height; ++i) {
          rows[i] = i < kShared ? rows[kSize.stride + i] : next_row();
        }
        typename Columns::Row window = rows[0];
        NNPOOL_UNROLL
        for (int i = 1; i < kSize.height; ++i) window = strip.combine(window, rows[i]);

        uint8_t* to =
            HWY_LIKELY(out <= band.last_whole) ? out : band.spill + (out - band.last_whole);
        if constexpr (std::is_base_of_v<Unscaled, Finish>) {
          finish.store(strip.total(window), {}, to);
        } else {
          const Vector<float> counted = hn::Mul(hn::LoadU(Tag<float>(), band.column_counts + x),
                                                splat<float>(band.row_counts[y]));
          finish.store(strip.total(window), finish.prepare(counted), to);
        }
      }
    }
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_PLANES_H_
