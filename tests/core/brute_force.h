// Window geometry by enumeration. It shares no formula with the core, so that it can test them.
#ifndef NNPOOL_TESTS_CORE_BRUTE_FORCE_H_
#define NNPOOL_TESTS_CORE_BRUTE_FORCE_H_

#include <vector>

#include "nnpool/pooling.h"

namespace nnpool::testing {

struct ListedWindow {
  /// The positions inside the input, in order.
  std::vector<Index> cells;
  /// Those, and the positions in the declared padding.
  Index padded_count = 0;
};

inline ListedWindow list_window(const Axis& axis, Index output) {
  ListedWindow window;
  if (axis.adaptive) {
    // A bin holds each cell that overlaps it, with both laid over the same length.
    for (Index cell = 0; cell < axis.size; ++cell) {
      const bool overlaps = cell * axis.output_size < (output + 1) * axis.size &&
                            output * axis.size < (cell + 1) * axis.output_size;
      if (overlaps) window.cells.push_back(cell);
    }
    window.padded_count = static_cast<Index>(window.cells.size());
    return window;
  }
  for (Index i = 0; i < axis.window; ++i) {
    const Index cell = output * axis.stride - axis.pad_before + i * axis.dilation;
    if (cell >= 0 && cell < axis.size) window.cells.push_back(cell);
    if (cell < axis.size || cell < axis.size + axis.pad_after) ++window.padded_count;
  }
  return window;
}

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_CORE_BRUTE_FORCE_H_
