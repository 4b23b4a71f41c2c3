// Tensors of any element type as plain bytes, and layers as text for failure messages.
#ifndef NNPOOL_TESTS_SUPPORT_TENSORS_H_
#define NNPOOL_TESTS_SUPPORT_TENSORS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "nnpool/pooling.h"

namespace nnpool::testing {

using Bytes = std::vector<std::byte>;

/// Fills an output beforehand, to show the bytes that a call leaves alone.
inline constexpr std::byte kUnwritten{0x5A};

double element(Type type, const void* tensor, Index at);
/// Floats round to nearest; an integer must be in range.
void set_element(Type type, void* tensor, Index at, double value);

Bytes encode(Type type, const std::vector<double>& values);
std::vector<double> decode(Type type, const Bytes& tensor);

std::size_t input_bytes(const Pooling& pooling);
std::size_t output_bytes(const Pooling& pooling);
/// Zero for a layer without indices.
std::size_t indices_bytes(const Pooling& pooling);

const char* name_of(Type type);
const char* name_of(Reduction reduction);
std::string describe(const Pooling& pooling);

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_SUPPORT_TENSORS_H_
