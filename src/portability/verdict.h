// The top of src/portability: what becomes of a layer in another runtime, and what each runtime
// makes of one set of arguments. Both judge finite inputs, at the layer's own size.
#ifndef NNPOOL_PORTABILITY_VERDICT_H_
#define NNPOOL_PORTABILITY_VERDICT_H_

#include <optional>
#include <string>
#include <vector>

#include "portability/example.h"
#include "portability/rewrite.h"

namespace nnpool::portability {

enum class Outcome : uint8_t {
  same,           ///< One call gives the same outputs.
  different,      ///< The runtime takes the layer, and gives other outputs.
  inexpressible,  ///< It has no call for the layer.
  unknown,        ///< No difference is known, but some rounding cannot be worked out.
};

struct Verdict {
  Outcome outcome = Outcome::same;
  std::vector<Reason> reasons;
  /// The call that is the same or different. For an inexpressible layer, one that a converter might
  /// take for it, because its output has the right size.
  std::optional<Call> call;
  /// Where `call` parts from the layer.
  std::optional<Example> example;
  std::vector<Step> rewrite;
  std::vector<std::string> notes;
};

/// Throws `std::invalid_argument` for a layer past the limits in difference.h.
Verdict port(const Call& source, Runtime target);

struct Reading {
  Runtime runtime;
  /// What the arguments mean under the runtime's rules, if anything.
  std::optional<Pooling> pooling;
  /// How to ask the runtime for that. If there is no way, `refusal` says why.
  std::optional<Call> call;
  std::string refusal;
  /// Equal for the runtimes that have a call and agree on every input, from 0 up; otherwise -1.
  int group = -1;
};

/// One reading for each of `kRuntimes`. `options.like` is ignored. Throws `Error` if the arguments
/// mean nothing to any runtime.
std::vector<Reading> compare(const Tensor& input, Options options);

}  // namespace nnpool::portability

#endif  // NNPOOL_PORTABILITY_VERDICT_H_
