// Finds the rules that turned a captured input into a captured output.
#ifndef NNPOOL_PORTABILITY_IDENTIFY_H_
#define NNPOOL_PORTABILITY_IDENTIFY_H_

#include <optional>
#include <string>
#include <vector>

#include "portability/calls.h"

namespace nnpool::portability {

struct Capture {
  /// The type, layout, sizes, output sizes, windows and quantisation. The rest is searched.
  Pooling known;
  std::vector<Reduction> reductions;
  Values input;
  Values output;
  bool global = false;
};

/// A runtime that follows some rules, but for the `exceptions`.
struct Likeness {
  Call call;
  /// What the rules do instead: "counts padding".
  std::vector<std::string> exceptions;
};

struct Explanation {
  Rules rules;
  std::string summary;
  /// The runtimes with the fewest exceptions.
  std::vector<Likeness> likenesses;
};

/// Where the nearest rules part from the capture.
struct Parting {
  Index outputs = 0;
  /// How many of those have a window that reaches into padding.
  Index at_edges = 0;
  double largest_error = 0;
  /// The first of them, and what the rules give there.
  Index position = 0;
  double expected = 0;
};

struct Identification {
  /// Rules that reproduce the capture, the more usual first. Some input tells each two apart.
  std::vector<Explanation> matches;
  /// Whether the search stopped with more to try.
  bool more = false;
  /// With several matches: an input of the captured shape, and the different outputs that they give
  /// for it, which are at least two.
  Values telling_input;
  int told_apart = 0;
  /// With no match.
  std::optional<Explanation> nearest;
  Parting parting;
};

/// Throws `std::invalid_argument` if no rules give the output's size.
Identification identify(Capture capture);

}  // namespace nnpool::portability

#endif  // NNPOOL_PORTABILITY_IDENTIFY_H_
