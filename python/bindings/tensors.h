// PyTorch's tensors, reached through DLPack with no link to PyTorch.
#ifndef NNPOOL_PYTHON_BINDINGS_TENSORS_H_
#define NNPOOL_PYTHON_BINDINGS_TENSORS_H_

#include <nanobind/ndarray.h>

#include <optional>

#include "bindings.h"

namespace nnpool::python {

using Description = nb::dlpack::dltensor;

/// Never imports PyTorch: if nobody has, `object` is not a tensor. The functions below need one
/// call of this to have said yes.
bool is_tensor(nb::handle object);

/// A tensor whose memory holds the values of `tensor`: nearly always itself. Refuses one that is
/// part of a gradient.
nb::object plain_tensor(nb::handle tensor, const char* name, bool writes);

/// Describes a tensor's memory, for as long as the tensor is unchanged. Gives nothing before
/// PyTorch 2.10, which leaves the slower `__dlpack__`.
std::optional<Description> describe_tensor(nb::handle tensor, const char* name);

/// Says why a tensor did not export its memory.
[[noreturn]] void refuse_tensor(nb::handle tensor, const char* name);

/// Asks for huge pages, as NumPy does for its own arrays: faulting a fresh output in by small
/// pages takes longer than pooling into it.
void advise_huge_pages(void* memory, std::size_t bytes);

/// A tensor of this type, shape and strides, in `bytes` of new memory. Sets `description.data`.
nb::object new_tensor(Description& description, std::size_t bytes);

}  // namespace nnpool::python

#endif  // NNPOOL_PYTHON_BINDINGS_TENSORS_H_
