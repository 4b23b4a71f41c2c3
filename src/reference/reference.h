// The definition of pooling, as plain loops: the oracle that every back end is tested against.
#ifndef NNPOOL_REFERENCE_REFERENCE_H_
#define NNPOOL_REFERENCE_REFERENCE_H_

#include <type_traits>

#include "nnpool/pooling.h"

namespace nnpool::reference {

/// The built-in type that holds any `T` exactly, and that a `T` is made from.
template <typename T>
using Builtin = std::conditional_t<std::is_class_v<T>, float, T>;

/// Computes the outputs `[begin, end)`, counted in memory order, of a checked layer. The pointers
/// are to whole tensors, at any alignment. `indices` is used only if the layer has them.
void pool(const Pooling& pooling, const void* input, void* output, void* indices, Index begin,
          Index end);

inline void pool(const Pooling& pooling, const void* input, void* output, void* indices = nullptr) {
  pool(pooling, input, output, indices, 0, output_count(pooling));
}

}  // namespace nnpool::reference

#endif  // NNPOOL_REFERENCE_REFERENCE_H_
