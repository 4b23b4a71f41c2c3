// Holds a back end's output to the library's promise about values.
#ifndef NNPOOL_TESTS_SUPPORT_COMPARE_H_
#define NNPOOL_TESTS_SUPPORT_COMPARE_H_

#include <string>

#include "nnpool/pooling.h"

namespace nnpool::testing {

/// Empty if `output` keeps the promise, else the first difference and the layer. Integers, extremes
/// and indices must equal the reference's. Other floats must be within 1e-5 of the window's
/// magnitude, plus the output's own rounding, of the reference run in f64.
std::string mismatch(const Pooling& pooling, const void* input, const void* output,
                     const void* indices = nullptr);

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_SUPPORT_COMPARE_H_
