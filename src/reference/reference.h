// The definition of pooling, as plain loops: the oracle that every back end is tested against.
#ifndef NNPOOL_REFERENCE_REFERENCE_H_
#define NNPOOL_REFERENCE_REFERENCE_H_

#include "nnpool/pooling.h"

namespace nnpool::reference {

/// Computes the outputs `[begin, end)`, counted in memory order, of a checked layer. The pointers
/// are to whole tensors, at any alignment. `indices` is used only if the layer has them.
void pool(const Pooling& pooling, const void* input, void* output, void* indices, Index begin,
          Index end);

inline void pool(const Pooling& pooling, const void* input, void* output, void* indices = nullptr) {
  pool(pooling, input, output, indices, 0, output_count(pooling));
}

}  // namespace nnpool::reference

#endif  // NNPOOL_REFERENCE_REFERENCE_H_
