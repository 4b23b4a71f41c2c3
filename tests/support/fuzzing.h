// What the libFuzzer targets share.
#ifndef NNPOOL_TESTS_SUPPORT_FUZZING_H_
#define NNPOOL_TESTS_SUPPORT_FUZZING_H_

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "core/geometry.h"

namespace nnpool::testing {

/// Ends the run with a finding, unless the condition holds.
inline void require(bool holds, const std::string& finding) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", finding.c_str());
  std::abort();
}

/// Whether a checked layer is small enough to run, on the reference too, without slowing the
/// search.
inline bool is_quick(const Pooling& layer) {
  return std::max(input_count(layer), output_count(layer)) <= 1 << 14 &&
         output_count(layer) * most_cells(layer) <= 1 << 17;
}

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_SUPPORT_FUZZING_H_
