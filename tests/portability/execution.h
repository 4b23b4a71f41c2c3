// Runs layers and rewrites on the reference kernel, with none of src/portability's reasoning.
#ifndef NNPOOL_TESTS_PORTABILITY_EXECUTION_H_
#define NNPOOL_TESTS_PORTABILITY_EXECUTION_H_

#include <vector>

#include "portability/rewrite.h"
#include "support/random.h"

namespace nnpool::portability {

/// A small layer that `runtime`'s convention resolves, in the runtime's own layout.
Call random_call(testing::Random& random, Runtime runtime);

/// Finite values: narrow ones, which make ties, or wide ones.
Values random_values(testing::Random& random, const Pooling& layer);

/// The output, then any indices. Both tensors are channels first, whatever the layer's layout.
Values execute(Pooling layer, const Values& input);
Values execute(const std::vector<Step>& steps, const Pooling& source, Values input);

/// Equal, but for the rounding of float totals.
bool same_outputs(const Pooling& layer, const Values& a, const Values& b);

}  // namespace nnpool::portability

#endif  // NNPOOL_TESTS_PORTABILITY_EXECUTION_H_
