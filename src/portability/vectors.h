// Seeded inputs that reach where kernels go wrong: rounding ties, the ends of the type, and
// padding.
#ifndef NNPOOL_PORTABILITY_VECTORS_H_
#define NNPOOL_PORTABILITY_VECTORS_H_

#include <random>
#include <vector>

#include "portability/rules.h"

namespace nnpool::portability {

/// The most elements in a generated input.
inline constexpr Index kMostGenerated = Index{1} << 26;

enum class Pattern : uint8_t {
  random,      ///< Over the whole of an integer type; floats of mixed size and sign.
  ties,        ///< Totals on each side of a step in the rounding; else many equal cells.
  lowest,      ///< Every cell as low as it can be without a float total overflowing.
  highest,     ///< Likewise, as high.
  extremes,    ///< Those two and their neighbours, mixed.
  negative,    ///< Below the zero point, where padding with zeros shows.
  non_finite,  ///< Floats with NaN and infinities among them.
};

/// The patterns that mean something for a type.
std::vector<Pattern> patterns_for(Type type);

/// A seed gives the same values with every compiler and standard library.
class Generator {
 public:
  explicit Generator(uint64_t seed) : engine_(seed) {}

  /// A whole input. Throws `std::invalid_argument` above `kMostGenerated` elements.
  Values input(const Rules& rules, Pattern pattern);
  /// The cells of one window, in a finite pattern of the generator's choice.
  Values window(const Rules& rules, Counts counts);

 private:
  int64_t between(int64_t low, int64_t high);
  Values fill(const Pooling& pooling, Pattern pattern, Index count);
  double float_cell(const Pooling& pooling, Pattern pattern);
  int64_t integer_cell(const Pooling& pooling, Pattern pattern, int64_t center);
  void nudge(const Rules& rules, Counts counts, const std::vector<Index>& cells,
             const std::vector<bool>& settled, Values& values);
  void nudge_root(const Pooling& pooling, Counts counts, Values& cells);

  std::mt19937_64 engine_;
};

}  // namespace nnpool::portability

#endif  // NNPOOL_PORTABILITY_VECTORS_H_
