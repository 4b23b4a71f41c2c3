// A convention is what one runtime means by its arguments: a row of data and a pure function. It
// writes its rules into a `Pooling`, and knows nothing of kernels.
//
// The rows are constants in headers, so that in a drop-in they fold into the call.
#ifndef NNPOOL_CONVENTIONS_CONVENTION_H_
#define NNPOOL_CONVENTIONS_CONVENTION_H_

#include "core/numbers.h"
#include "nnpool/options.h"
#include "nnpool/pooling.h"

namespace nnpool {

/// How SAME places its ceil(size / stride) windows.
enum class SameRule : uint8_t {
  undefined,  ///< The runtime has no SAME.
  needed,     ///< Pad as much as the windows need, half of it on each side.
  cropping,   ///< As `needed`, but windows that need less than the input are centred on it.
  centered,   ///< Centre the first window on the first cell.
};

/// The defaults are the exact rules that hold when no runtime is named.
struct Convention {
  const char* name = "none";

  SameRule same = SameRule::needed;
  /// Whether the stride defaults to 1 instead of the window.
  bool unit_stride = false;
  /// Whether VALID gives the floor size whatever `ceil_mode` says.
  bool valid_ignores_ceil = false;
  /// Whether floor mode, like ceil mode, drops a last window that starts beyond the input.
  bool floor_drops_last = false;

  Divisor divisor = Divisor::input_cells;
  Rounding rounding = Rounding::half_away;
  /// The rounding of a separate global operator, where it differs.
  Optional<Rounding> global_rounding;
  /// A runtime that ignores NaN scans from the lowest finite value, so it never gives -infinity.
  NanRule nan = NanRule::propagate;
  IndexOrder indices = IndexOrder::plane;
  /// Whether an activation's open ends are the type's finite limits, so no output is infinite.
  bool finite_activation = false;

  /// Sets the rules that depend on the layer's type, reduction or layout.
  void (*refine)(Pooling&) = [](Pooling&) {};
};

/// Gives `pooling`, whose reduction, type, layout and axes are set, the convention's rules.
constexpr void adopt(const Convention& convention, Pooling& pooling) {
  pooling.divisor = convention.divisor;
  pooling.rounding = convention.rounding;
  pooling.nan = convention.nan;
  pooling.negative_pads = convention.same == SameRule::cropping;
  convention.refine(pooling);
}

/// Narrows a float layer's clamp to the finite values that the runtime's own loops stop at. It
/// comes last, after the NaN rule and the clamp are settled.
constexpr void limit_to_finite(const Convention& convention, Pooling& pooling) {
  const double largest = largest_finite(pooling.type);
  const bool scans = convention.nan == NanRule::ignore && pooling.nan == NanRule::ignore;
  Range<double>& clamp = pooling.float_clamp;
  if (convention.finite_activation || (scans && pooling.reduction == Reduction::max)) {
    clamp.low = larger(clamp.low, -largest);
  }
  if (convention.finite_activation || (scans && pooling.reduction == Reduction::min)) {
    clamp.high = smaller(clamp.high, largest);
  }
}

/// The row for a runtime, or null for a value outside the enumeration.
const Convention* convention_of(Runtime runtime);

}  // namespace nnpool

#endif  // NNPOOL_CONVENTIONS_CONVENTION_H_
