// The sentences of src/portability. Nothing here decides anything.
#ifndef NNPOOL_PORTABILITY_WORDS_H_
#define NNPOOL_PORTABILITY_WORDS_H_

#include <string>

#include "conventions/repertoire.h"
#include "portability/difference.h"

namespace nnpool::portability {

const char* name_of(Aspect aspect);

/// `text` with the layer's `{rank}`, `{type}` and `{reduction}`.
std::string filled_in(std::string text, const Pooling& layer);

/// The pads that the windows reach into, such as "(1, 0) x (1, 0)".
std::string needed_pads(const Pooling& layer);

/// Such as "only VALID or SAME".
std::string padding_forms(const Operator& op);

/// What the rules do in one aspect, as a predicate: "rounds halves to even".
std::string habit(const Rules& rules, Aspect aspect);

/// The habits that can show in the layer's output: "average, padding counted, truncating".
std::string summary(const Rules& rules);

/// One difference between two named layers.
std::string contrast(const Difference& difference, const std::string& a_name, const Rules& a,
                     const std::string& b_name, const Rules& b);

}  // namespace nnpool::portability

#endif  // NNPOOL_PORTABILITY_WORDS_H_
