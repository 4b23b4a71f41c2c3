// The outputs recorded from the original runtimes, read from tests/data.
#ifndef NNPOOL_TESTS_SUPPORT_VECTORS_H_
#define NNPOOL_TESTS_SUPPORT_VECTORS_H_

#include <string>
#include <vector>

#include "nnpool/options.h"
#include "support/tensors.h"

namespace nnpool::testing {

struct RecordedVector {
  std::string id;
  /// The runtime's function that gave the output.
  std::string function;
  Tensor tensor;
  Options options;
  /// What `resolve` makes of the two above. Its pads and output size equal the recorded ones.
  Pooling pooling;
  Bytes input;
  std::vector<double> output;
  /// Zero, except for a float average or L2, which carries the original's own rounding error.
  double tolerance = 0;

  /// Empty if `got`, of the layer's output type, is the recorded output; else the first difference.
  [[nodiscard]] std::string mismatch(const void* got) const;
};

/// All 652. Throws if one does not resolve to its recorded geometry and clamp.
const std::vector<RecordedVector>& recorded_vectors();

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_SUPPORT_VECTORS_H_
