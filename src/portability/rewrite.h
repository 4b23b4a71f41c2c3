// Exact rewrites: a few steps that together give a layer's result in a runtime that has no one call
// for it. Each is built, and then its net effect is held against the layer by `equivalent`.
#ifndef NNPOOL_PORTABILITY_REWRITE_H_
#define NNPOOL_PORTABILITY_REWRITE_H_

#include <variant>
#include <vector>

#include "portability/calls.h"

namespace nnpool::portability {

// Each `PerAxis` below has one value for each spatial axis of the source.

/// Adds `offset` to each stored value and changes the type.
struct Cast {
  Type type;
  int offset;
};

struct Absolute {};

/// A negative pad crops.
struct Pad {
  PerAxis before;
  PerAxis after;
  double value;
};

struct Pool {
  Call call;
  /// The axes `[first_axis, first_axis + rank)` are pooled; the others join the batch or channels.
  int first_axis;
  int rank;
  /// Space to batch, and back: every n-th cell is pooled apart, and the results are interleaved.
  PerAxis phases;
};

struct Select {
  PerAxis start;
  PerAxis step;
  PerAxis count;
};

/// By `scale`, and by one factor for each position on each axis that has any.
struct Multiply {
  double scale;
  std::vector<Values> factors;
};

struct Clamp {
  Range<double> bounds;
};

using Step = std::variant<Cast, Absolute, Pad, Pool, Select, Multiply, Clamp>;

/// Empty if none is known. Float steps are exact as arithmetic, and round as floats do.
std::vector<Step> rewrite(const Pooling& source, Runtime target);

}  // namespace nnpool::portability

#endif  // NNPOOL_PORTABILITY_REWRITE_H_
