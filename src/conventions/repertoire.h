// What a runtime can express: its pooling operators, and the arguments that each one takes. A
// `Convention` says what those arguments mean, and computes more than the runtime itself accepts.
//
// Only src/portability reads this. It is kept apart from the convention's row so that firmware,
// which links the rows, does not link the operators' names.
#ifndef NNPOOL_CONVENTIONS_REPERTOIRE_H_
#define NNPOOL_CONVENTIONS_REPERTOIRE_H_

#include "nnpool/pooling.h"

namespace nnpool {

/// Sets of element types.
namespace types {
constexpr unsigned of(Type type) { return 1U << static_cast<unsigned>(type); }

inline constexpr unsigned f32 = of(Type::f32);
inline constexpr unsigned f16 = of(Type::f16);
inline constexpr unsigned bf16 = of(Type::bf16);
inline constexpr unsigned u8 = of(Type::u8);
inline constexpr unsigned s8 = of(Type::s8);
inline constexpr unsigned s16 = of(Type::s16);
inline constexpr unsigned floats = f32 | f16 | bf16 | of(Type::f64);
inline constexpr unsigned bytes = u8 | s8;
inline constexpr unsigned integers = bytes | s16;
}  // namespace types

/// Sets of arguments. An operator with none of the first three has a kernel and a stride.
namespace takes {
enum : unsigned {
  global = 1U << 0,    ///< No window: the whole of each spatial axis.
  adaptive = 1U << 1,  ///< An output size.
  no_stride = 1U << 2,

  valid = 1U << 3,
  same = 1U << 4,
  same_lower = 1U << 5,
  even_pads = 1U << 6,  ///< One pad for both sides of an axis.
  any_pads = 1U << 7,   ///< A pad for each side, or the first pad and the output size.
  ceil_mode = 1U << 8,
  dilation = 1U << 9,

  count_padding = 1U << 10,
  divisor = 1U << 11,
  whole_p = 1U << 12,  ///< Only a whole number as the power of Lp.
  activation = 1U << 13,
  clamp = 1U << 14,
  output_scale = 1U << 15,  ///< And an output zero point.
  output_shift = 1U << 16,
  fraction_bits = 1U << 17,  ///< Its signed integers are fixed point.
  indices = 1U << 18,
  column_major = 1U << 19,   ///< A choice of `IndexOrder::column_major`.
  either_layout = 1U << 20,  ///< Its rules may depend on which.
  real_values = 1U << 21,    ///< It pools between a dequantisation and a quantisation.
};
}  // namespace takes

/// What an operator refuses, although its arguments can say it.
enum class Limit : uint8_t {
  none,
  pad_below_window,
  pad_half_window,
  window_in_input,  ///< As `pad_half_window`, and no window is larger than the unpadded input.
};

/// How closely the convention's arithmetic is the operator's, on integers.
enum class Fidelity : uint8_t {
  exact,
  float_ties,  ///< It computes in f32, whose error can send a tie either way.
  one_step,    ///< Its own fixed-point multiplier can give the neighbouring integer.
};

struct Operator {
  /// `{rank}` and `{type}` stand for the layer's.
  const char* name;
  Reduction reduction;
  unsigned types;
  Range<int> ranks;
  unsigned takes;
  Limit limit = Limit::none;
  Fidelity fidelity = Fidelity::exact;

  [[nodiscard]] constexpr bool has(unsigned arguments) const { return (takes & arguments) != 0; }
  [[nodiscard]] constexpr bool has(Type type) const { return (types & types::of(type)) != 0; }
};

/// A runtime's operators, the usual ones first.
class Repertoire {
 public:
  template <size_t kCount>
  constexpr Repertoire(const char* title, Layout layout, const Operator (&operators)[kCount])
      : title_(title), layout_(layout), begin_(operators), end_(operators + kCount) {}

  /// The runtime's name in a sentence.
  [[nodiscard]] constexpr const char* title() const { return title_; }
  /// The layout that the runtime uses unless told otherwise.
  [[nodiscard]] constexpr Layout layout() const { return layout_; }
  [[nodiscard]] constexpr const Operator* begin() const { return begin_; }
  [[nodiscard]] constexpr const Operator* end() const { return end_; }

 private:
  const char* title_;
  Layout layout_;
  const Operator* begin_;
  const Operator* end_;
};

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_REPERTOIRE_H_
