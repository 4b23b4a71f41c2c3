// The ways to spell a layer in a runtime. They come from its repertoire alone: each operator that
// has the reduction, type and rank, with each choice of the arguments that the operator takes.
#ifndef NNPOOL_PORTABILITY_CALLS_H_
#define NNPOOL_PORTABILITY_CALLS_H_

#include <optional>
#include <string>
#include <vector>

#include "conventions/repertoire.h"
#include "nnpool/options.h"
#include "portability/difference.h"

namespace nnpool::portability {

inline constexpr Runtime kRuntimes[] = {Runtime::onnx,   Runtime::torch, Runtime::tensorflow,
                                        Runtime::tflite, Runtime::nnapi, Runtime::cmsis,
                                        Runtime::nnom,   Runtime::acl};

/// Throws `std::invalid_argument` for `Runtime::none`.
const Repertoire& repertoire_of(Runtime runtime);

/// The operator that a model names, or null.
const Operator* find_operator(Runtime runtime, const std::string& name);

/// A layer as it is spelled, and as it resolves.
struct Call {
  Options options;
  Pooling pooling;
  /// The runtime's operator, where it is known.
  const Operator* op = nullptr;
};

/// Resolves `options` on an input with the type, layout and sizes of `input`, at its rank.
std::optional<Call> resolve_on(const Pooling& input, const Options& options,
                               const Operator* op = nullptr);

/// The layer with a kernel and a stride in place of adaptive bins: those of its first bins.
Pooling with_kernel(Pooling pooling);

/// Every call that `target` accepts and that could stand for `source`, the most natural first.
/// Their windows and results may differ from the source's. A 1-D layer may become a 2-D one of
/// height 1. `source.options` only set the order, and may be left at their defaults.
std::vector<Call> calls_for(const Call& source, Runtime target);

/// Whether a call has the source's padding arguments, as a plain conversion would give it.
bool is_literal(const Call& call, const Call& source);

struct Closest {
  Call call;
  std::vector<Difference> differences;
};

/// Of the calls with the windows of `rules`, the first with the fewest differences.
std::optional<Closest> closest(const std::vector<Call>& calls, const Rules& rules);

/// A name for a cause, and a sentence.
struct Reason {
  const char* cause;
  std::string text;
};

/// What stops `target` from placing the windows of `source`.
Reason obstacle(const Pooling& source, Runtime target);

}  // namespace nnpool::portability

#endif  // NNPOOL_PORTABILITY_CALLS_H_
