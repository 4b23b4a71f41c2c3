// A layer as its user spells it. `resolve` fills in the named runtime's rules and gives a checked
// `Pooling`. The fields have the names of the Python arguments.
#ifndef NNPOOL_OPTIONS_H_
#define NNPOOL_OPTIONS_H_

#include "nnpool/export.h"
#include "nnpool/pooling.h"
#include "nnpool/status.h"

namespace nnpool {

// The constructors here are implicit so that `options.kernel = 3` and `= {3, 2}` both read well.
// NOLINTBEGIN(google-explicit-constructor)

/// A value that may be left to the convention. Firmware toolchains often lack `<optional>`.
template <typename T>
class Optional {
 public:
  constexpr Optional() = default;
  constexpr Optional(T value) : value_(value), given_(true) {}

  [[nodiscard]] constexpr bool has_value() const { return given_; }
  [[nodiscard]] constexpr T value_or(T fallback) const { return given_ ? value_ : fallback; }
  constexpr const T& operator*() const { return value_; }

 private:
  T value_{};
  bool given_ = false;
};

/// Up to `kCapacity` sizes, written as a number or a braced list.
template <int kCapacity>
struct Sizes {
  Index values[kCapacity] = {};
  int count = 0;

  constexpr Sizes() = default;
  template <typename... Rest>
  constexpr Sizes(Index first, Rest... rest)
      : values{first, static_cast<Index>(rest)...}, count(1 + sizeof...(rest)) {}

  constexpr Index operator[](int i) const { return values[i]; }
  [[nodiscard]] constexpr const Index* begin() const { return values; }
  [[nodiscard]] constexpr const Index* end() const { return values + count; }
};

/// No value (the default), one for all spatial axes, or one for each, outermost first.
using PerAxis = Sizes<kMaxRank>;
using Shape = Sizes<kMaxRank + 2>;

/// Explicit pads, or a rule that gives them.
struct Padding {
  enum Rule : uint8_t {
    given,
    valid,       ///< No padding.
    same,        ///< The runtime's own SAME; `same_upper` when none is named.
    same_upper,  ///< ceil(size / stride) outputs, with the odd pad after the input.
    same_lower,  ///< Likewise, with the odd pad before it.
  };

  Rule rule = given;
  PerAxis before;
  PerAxis after;

  constexpr Padding() = default;
  constexpr Padding(Rule named) : rule(named) {}
  /// The same pad on both sides: one for all axes, or one for each.
  template <typename... Rest>
  constexpr Padding(Index first, Rest... rest) : before(first, rest...), after(before) {}

  /// Different pads on the two sides: `Padding::sides({top, left}, {bottom, right})`.
  static constexpr Padding sides(PerAxis before, PerAxis after) {
    Padding padding;
    padding.before = before;
    padding.after = after;
    return padding;
  }
};

// NOLINTEND(google-explicit-constructor)

/// Whose rules to follow. `none` gives the exact result.
enum class Runtime : uint8_t { none, tflite, cmsis, nnom, nnapi, acl, onnx, torch, tensorflow };

/// In the order of TFLite's and NNAPI's codes. The bounds are real values.
enum class Activation : uint8_t { none, relu, relu_n1_to_1, relu6 };

/// A dense input tensor, without its data.
struct Tensor {
  Type type = Type::f32;
  /// One letter for each dimension: an optional `n`, then `w`, `hw` or `dhw`, with an optional `c`
  /// before or after them.
  const char* layout = nullptr;
  Shape shape;
};

struct Options {
  Reduction reduction = Reduction::max;
  /// Sets the SAME rule, the arithmetic and the defaults below. A value given here wins.
  Runtime like = Runtime::none;

  /// Give one of `kernel`, `global` and `output_size` (adaptive bins).
  PerAxis kernel;
  bool global = false;
  PerAxis output_size;
  /// Defaults to the kernel; to 1 for ACL and ONNX.
  PerAxis stride;
  PerAxis dilation;
  Padding padding;
  bool ceil_mode = false;

  /// Whether padding counts in a divisor. Defaults to no; to yes for ACL and PyTorch.
  Optional<bool> count_padding;
  /// A divisor for every window, which wins over `count_padding`.
  Optional<Index> divisor;
  Optional<Rounding> rounding;
  Optional<NanRule> nan;
  /// The power of `Reduction::lp`. Defaults to 2.
  Optional<double> p;

  Activation activation = Activation::none;
  /// Bounds in stored values. They narrow the activation's.
  Range<double> clamp = {-kInfinity, kInfinity};

  Optional<float> scale;
  int32_t zero_point = 0;
  /// These two default to the input's.
  Optional<float> output_scale;
  Optional<int32_t> output_zero_point;
  /// Fixed point: a scale of 2^-fraction_bits.
  Optional<int> fraction_bits;
  int output_shift = 0;

  bool return_indices = false;
  /// Defaults to `plane`, or to the runtime's numbering.
  Optional<IndexOrder> index_order;
};

/// Resolves and checks a layer. `pooling` is written only on success.
NNPOOL_API Status resolve(const Tensor& input, const Options& options, Pooling& pooling);

/// The output's shape, in the input's layout, for a layer that `resolve` accepted.
NNPOOL_API Shape output_shape(const Tensor& input, const Pooling& pooling);

/// The output's shape for a checked layer, with a batch and a channel dimension.
NNPOOL_API Shape output_shape(const Pooling& pooling);

}  // namespace nnpool

#endif  // NNPOOL_OPTIONS_H_
