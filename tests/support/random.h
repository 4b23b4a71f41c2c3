// Seeded random layers and inputs. A seed gives the same ones with every standard library.
#ifndef NNPOOL_TESTS_SUPPORT_RANDOM_H_
#define NNPOOL_TESTS_SUPPORT_RANDOM_H_

#include <initializer_list>
#include <random>

#include "nnpool/pooling.h"
#include "support/tensors.h"

namespace nnpool::testing {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  /// In `[low, high]`.
  Index between(Index low, Index high) {
    return low + static_cast<Index>(engine_() % static_cast<uint64_t>(high - low + 1));
  }
  /// In `[0, 1)`.
  double unit() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  bool one_in(int n) { return between(1, n) == 1; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<Index>(choices.size()) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

/// A checked layer that can have any rank, layout, geometry and rule. Its input and its output have
/// at most `most_elements` each.
Pooling random_layer(Random& random, Type type, Reduction reduction, Index most_elements = 20000);

/// Plain values, extremes or near-ties; for floats, at times with NaN and infinities among them.
Bytes random_input(Random& random, const Pooling& pooling);

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_SUPPORT_RANDOM_H_
