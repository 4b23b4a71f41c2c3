// The ground floor of src/portability: a layer's rules, and what they give for one window or for a
// whole tensor. Tensors here are doubles, which hold every element type exactly.
#ifndef NNPOOL_PORTABILITY_RULES_H_
#define NNPOOL_PORTABILITY_RULES_H_

#include <cstddef>
#include <vector>

#include "nnpool/pooling.h"

namespace nnpool::portability {

using Values = std::vector<double>;

/// Roundings that no named runtime has, but that hand-written kernels get from a right shift.
enum class Shift : uint8_t { none, floor, half_up };

/// A checked layer, and the habits of unknown devices that a `Pooling` cannot say.
struct Rules {
  Pooling pooling;
  /// Replaces the rounding of an integer average that keeps its scale.
  Shift shift = Shift::none;
  /// Whether a maximum or minimum sees the zero point in each cell outside the input.
  bool zero_padded = false;
};

/// All that a window's result depends on besides its values.
struct Counts {
  Index cells;
  /// The cells, with those of any counted padding.
  Index counted;
};

/// A reduction and a power. The reductions of a family depend on their cells through the same one
/// number: an average and a sum, or L2 and Lp with a power of 2.
struct Family {
  Reduction reduction;
  double power;

  bool operator==(Family other) const {
    return reduction == other.reduction && power == other.power;
  }
  bool operator!=(Family other) const { return !(*this == other); }
};

Family family(const Pooling& pooling);

/// The clamp, with an infinity at each end that lets every finite value of the type through.
Range<double> bounds_of(const Pooling& pooling);
bool is_clamped(const Pooling& pooling);

/// Whether such a window's result depends on its cells only through the one number of its family.
bool follows_total(const Pooling& pooling, Counts counts);

/// The stored result of an integer window whose cells, less the zero point, add up to `total`; for
/// a maximum or minimum, `total` is that one cell. Exact where `follows_total`.
int32_t result_of_total(const Rules& rules, Counts counts, int64_t total);

/// The unrounded result of a float window whose cells all hold `value`.
double result_of_constant(const Rules& rules, Counts counts, double value);

/// The result of a window that holds these cells, in this order.
double result_of_cells(const Rules& rules, Counts counts, const Values& cells);

/// The positions in the input of the cells of the output at position `at`.
std::vector<Index> cells_of(const Pooling& pooling, Index at);

Counts counts_of(const Pooling& pooling, Index at);

/// The nearest value of a float type.
double rounded_to(Type type, double value);

/// An input, ready to be pooled under many rules that share its shape and type.
class Sample {
 public:
  Sample(Type type, Values values);

  [[nodiscard]] const Values& values() const { return values_; }
  /// The output at position `at`, from the reference kernel.
  [[nodiscard]] double output(const Rules& rules, Index at) const;
  /// The whole output, and the indices if the layer has them and `indices` is not null.
  Values outputs(const Rules& rules, std::vector<int64_t>* indices = nullptr) const;
  /// Whether `observed` is the `expected` output at `at`. A float total may carry the error of a
  /// plain loop in f32.
  [[nodiscard]] bool agrees(const Pooling& pooling, Index at, double expected,
                            double observed) const;

 private:
  Values values_;
  std::vector<std::byte> stored_;
  mutable std::vector<std::byte> scratch_;
};

}  // namespace nnpool::portability

#endif  // NNPOOL_PORTABILITY_RULES_H_
