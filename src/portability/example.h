// Turns a difference into something to run: a small input on which two layers give other outputs.
#ifndef NNPOOL_PORTABILITY_EXAMPLE_H_
#define NNPOOL_PORTABILITY_EXAMPLE_H_

#include <optional>
#include <vector>

#include "portability/calls.h"

namespace nnpool::portability {

/// An input, in the layout of `a`, on which the two visibly differ. `b` must have that layout too,
/// unless there is one channel. Counting numbers are tried first.
std::optional<Values> parting_input(const Rules& a, const Rules& b);

struct Example {
  struct Side {
    /// Channels first.
    Pooling pooling;
    Values output;
    std::vector<int64_t> indices;
  };
  Values input;
  Side source;
  Side target;
};

/// An input on which the two calls, with their arguments as they are, differ as they do at their
/// real size. No axis of it can be shortened alone. Empty if it would exceed 2^22 elements.
std::optional<Example> smallest_example(const Call& source, const Call& target);

}  // namespace nnpool::portability

#endif  // NNPOOL_PORTABILITY_EXAMPLE_H_
