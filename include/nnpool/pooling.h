// `Pooling`: one pooling layer with everything resolved. Conventions produce it, the core checks
// it and back ends run it. It names no runtime and no instruction set.
//
// Like all that firmware compiles, this header needs only the freestanding C headers.
#ifndef NNPOOL_POOLING_H_
#define NNPOOL_POOLING_H_

#include <stddef.h>
#include <stdint.h>

namespace nnpool {

using Index = ptrdiff_t;

inline constexpr int kMaxRank = 3;
inline constexpr double kInfinity = __builtin_inf();

/// Element types. `s32` is only the output of an integer sum, and `s64` only the indices.
enum class Type : uint8_t { f32, f16, bf16, f64, u8, s8, s16, s32, s64 };

enum class Layout : uint8_t { channels_last, channels_first };

enum class Reduction : uint8_t {
  max,
  min,
  average,
  sum,
  l2,  ///< The root mean square.
  lp,  ///< The p-th root of the sum of p-th powers.
};

/// What an average or L2 divides by.
enum class Divisor : uint8_t {
  input_cells,   ///< The window's cells inside the input.
  padded_cells,  ///< Those and its cells in the declared padding, but not a ceil-mode overhang.
  fixed,         ///< `Pooling::fixed_divisor`.
};

/// How a fraction becomes a stored integer.
enum class Rounding : uint8_t {
  half_away,
  half_even,
  truncate,
  half_even_centered,  ///< Halves to even before the zero point is added.
};

/// What a maximum or minimum does with NaN. Every other reduction propagates it.
enum class NanRule : uint8_t { propagate, ignore };

/// What a window with no cell inside the input gives, before the clamp.
enum class EmptyWindow : uint8_t {
  refuse,
  identity,  ///< The reduction of nothing: the lowest value for max, 0 / divisor for an average.
  zero,      ///< As `identity`, but 0 / 0 is 0.
};

/// The few ways in which a runtime departs from "compute exactly, round once".
enum class Arithmetic : uint8_t {
  exact,
  shifted_divisor,  ///< An average's output shift shifts the divisor right, losing its low bits.
  float_fold,       ///< Dequantise, fold cell by cell in f32, requantise.
  fixed_fold,       ///< Fold cell by cell in saturating fixed point.
  signed_powers,    ///< Lp takes no absolute value, and scales a clipped window up to a whole one.
};

/// How the position of a maximum or minimum is numbered, whatever the layout in memory.
enum class IndexOrder : uint8_t {
  none,            ///< No indices.
  plane,           ///< Row-major within one channel of one image.
  channels_first,  ///< Over (batch, channel, spatial axes).
  column_major,    ///< As `channels_first`, with the spatial axes reversed.
  channels_last,   ///< Over (batch, spatial axes, channel).
  image,           ///< Over (spatial axes, channel), within one image.
};

/// One spatial axis. Output `j` reads the cells `j * stride - pad_before + i * dilation`, for
/// `i < window`, that lie in `[0, size)`.
struct Axis {
  Index size = 1;
  Index output_size = 1;
  Index window = 1;
  Index stride = 1;
  Index dilation = 1;
  Index pad_before = 0;
  Index pad_after = 0;
  /// Output `j` reads `[floor(j * size / output_size), ceil((j + 1) * size / output_size))`
  /// instead, and the window, stride, dilation and pads keep their defaults.
  bool adaptive = false;
};

/// A stored integer `q` stands for `(q - zero_point) * scale`.
struct Quantization {
  float scale = 1;
  int32_t zero_point = 0;
};

template <typename T>
struct Range {
  T low;
  T high;
};

struct Pooling {
  Reduction reduction = Reduction::max;
  Type type = Type::f32;
  Layout layout = Layout::channels_last;
  Divisor divisor = Divisor::input_cells;
  Rounding rounding = Rounding::half_away;
  NanRule nan = NanRule::propagate;
  EmptyWindow empty_window = EmptyWindow::refuse;
  Arithmetic arithmetic = Arithmetic::exact;
  IndexOrder indices = IndexOrder::none;
  /// Whether a pad may be negative, so that the windows skip the input's edge.
  bool negative_pads = false;

  Index batch = 1;
  Index channels = 1;
  /// The number of spatial axes: `axes[0]` is the outermost, and those past `rank` are not read.
  int rank = 2;
  Axis axes[kMaxRank];

  Index fixed_divisor = 1;
  double p = 2;

  Quantization input;
  Quantization output;
  /// The binary point of `Arithmetic::fixed_fold`.
  int fraction_bits = 0;
  /// An integer average is multiplied by 2^shift, and an integer sum is shifted right.
  /// A maximum or minimum ignores it, as in NNoM.
  int output_shift = 0;

  /// Applied last, in stored values. Integer outputs use the first and floats the second; NaN
  /// passes through.
  Range<int32_t> integer_clamp = {INT32_MIN, INT32_MAX};
  Range<double> float_clamp = {-kInfinity, kInfinity};
};

constexpr bool is_float(Type type) { return type <= Type::f64; }

constexpr Index size_of(Type type) {
  switch (type) {
    case Type::u8:
    case Type::s8: return 1;
    case Type::f16:
    case Type::bf16:
    case Type::s16: return 2;
    case Type::f32:
    case Type::s32: return 4;
    default: return 8;
  }
}

/// Whether the output is one of the window's cells.
constexpr bool is_extreme(Reduction reduction) { return reduction <= Reduction::min; }

/// Whether the reduction has a divisor.
constexpr bool is_mean(Reduction reduction) {
  return reduction == Reduction::average || reduction == Reduction::l2;
}

/// The input's type, except that an integer sum gives `s32`.
constexpr Type output_type(const Pooling& pooling) {
  return pooling.reduction == Reduction::sum && !is_float(pooling.type) ? Type::s32 : pooling.type;
}

/// The number of elements in the input of a checked layer.
constexpr Index input_count(const Pooling& pooling) {
  Index count = pooling.batch * pooling.channels;
  for (int a = 0; a < pooling.rank; ++a) count *= pooling.axes[a].size;
  return count;
}

/// The number of elements in the output of a checked layer.
constexpr Index output_count(const Pooling& pooling) {
  Index count = pooling.batch * pooling.channels;
  for (int a = 0; a < pooling.rank; ++a) count *= pooling.axes[a].output_size;
  return count;
}

}  // namespace nnpool

#endif  // NNPOOL_POOLING_H_
