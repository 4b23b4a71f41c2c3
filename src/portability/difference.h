// Whether two sets of rules give the same output for every finite input of one shape and type.
//
// The answer is worked out, not sampled. Windows are compared axis by axis. Equal windows fall into
// a few kinds, by their cells and divisors. In each kind an integer result is a rising step
// function of the window's total, so two of them are compared by bisection; a float result is a
// gain and a clamp. Only results that depend on more than the total are compared by trial.
#ifndef NNPOOL_PORTABILITY_DIFFERENCE_H_
#define NNPOOL_PORTABILITY_DIFFERENCE_H_

#include <optional>
#include <vector>

#include "portability/rules.h"

namespace nnpool::portability {

/// The longest axis that is compared window by window.
inline constexpr Index kLongestAxis = Index{1} << 24;

/// The ways in which two layers differ, from the most to the least glaring.
enum class Aspect : uint8_t {
  output_size,
  windows,
  reduction,
  divisor,
  scale,
  rounding,
  padding_value,
  clamp,
  indices,
};

/// A window on which two layers part.
struct Witness {
  /// The output, by depth, height and width.
  Index output[kMaxRank] = {};
  /// Its cells hold `fill`, the first `raised` of them one more; or `cells`, if there are any.
  double fill = 0;
  Index raised = 0;
  Values cells;
};

struct Difference {
  Aspect aspect;
  /// Its `output` is set for every aspect from `windows` to `clamp`, and its values after
  /// `windows`.
  Witness witness;
  /// For `output_size` and `windows`, the axis at fault, as depth, height or width.
  int slot = 0;
};

/// Whether no axis is longer than `kLongestAxis`. The functions below throw if one is.
bool is_comparable(const Pooling& pooling);

/// The first difference in output size or in the input cells of a window.
std::optional<Difference> compare_windows(const Pooling& a, const Pooling& b);

/// A window whose result can differ, for layers whose windows are equal.
std::optional<Witness> compare_values(const Rules& a, const Rules& b);

/// Whether no finite input tells the two apart. They may differ in rank and in layout.
bool equivalent(const Rules& a, const Rules& b);

/// Each aspect that alone would change the result, in order. Empty if they are equivalent.
std::vector<Difference> differences(const Rules& a, const Rules& b);

/// Whether some window's exact result can lie halfway between two stored integers.
bool has_ties(const Rules& rules);

/// Whether `equivalent` rests on trials for two layers with equal windows, and so could miss a rare
/// input.
bool compared_by_trial(const Rules& a, const Rules& b);

/// The position in the output of a witness's window, in the first channel of the first image.
Index position_of(const Pooling& pooling, const Witness& witness);

}  // namespace nnpool::portability

#endif  // NNPOOL_PORTABILITY_DIFFERENCE_H_
