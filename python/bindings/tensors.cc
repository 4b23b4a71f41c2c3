#include "tensors.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <string>

#include "arguments.h"

namespace nnpool::python {
namespace {

// DLPack 1's binary interface, beyond the part that nanobind declares. Its table of C functions
// is several times quicker than Python calls, which would cost more than a small layer.
struct Version {
  uint32_t major_number, minor_number;
};

struct Owned {
  Version version;
  void* context;
  void (*release)(Owned*);
  uint64_t flags;
  Description description;
};

struct Exchange {
  Version version;
  const void* older;
  const void* allocate;
  const void* export_owned;
  int (*import_owned)(Owned* owned, void** object);
  int (*describe)(void* object, Description* description);
};

/// Looked up once, and kept as long as the process.
struct Torch {
  nb::handle tensor_type;
  nb::handle is_grad_enabled;
  nb::handle requires_grad;
  nb::handle is_neg;
  const Exchange* exchange = nullptr;
} torch;

const Exchange* find_exchange(nb::handle type) {
  constexpr const char* kName = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), kName) == 0) return nullptr;
  const auto* exchange = static_cast<const Exchange*>(PyCapsule_GetPointer(capsule.ptr(), kName));
  return exchange->version.major_number == 1 && exchange->describe != nullptr ? exchange : nullptr;
}

/// The head of a new tensor's one allocation. The elements follow it.
struct Block {
  Owned owned;
  int64_t shape[kMaxRank + 2];
  int64_t strides[kMaxRank + 2];
};

Block* new_block(Description& description, size_t bytes) {
  constexpr size_t kAlignment = 64;  // PyTorch's own.
  size_t room = bytes + kAlignment;
  void* memory = std::malloc(sizeof(Block) + room);
  if (memory == nullptr) throw std::bad_alloc();
  auto* block =
      new (memory) Block{{{1, 0}, nullptr, [](Owned* owned) { std::free(owned); }, 0, {}}, {}, {}};
  description.data = block + 1;
  std::align(kAlignment, bytes, description.data, room);
  advise_huge_pages(description.data, bytes);
  std::copy_n(description.shape, description.ndim, block->shape);
  std::copy_n(description.strides, description.ndim, block->strides);
  block->owned.description = description;
  block->owned.description.shape = block->shape;
  block->owned.description.strides = block->strides;
  return block;
}

}  // namespace

void advise_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  if (bytes >= 2 * kHugePage && std::align(kHugePage, 0, memory, bytes) != nullptr) {
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
#endif
}

bool is_tensor(nb::handle object) {
  if (!torch.tensor_type.is_valid()) {
    const nb::handle module = PyDict_GetItemString(PyImport_GetModuleDict(), "torch");
    if (!module.is_valid() || !nb::hasattr(module, "from_dlpack")) return false;
    const nb::handle type = nb::object(module.attr("Tensor")).release();
    torch = {type, nb::object(module.attr("is_grad_enabled")).release(),
             PyUnicode_InternFromString("requires_grad"), PyUnicode_InternFromString("is_neg"),
             find_exchange(type)};
  }
  return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(torch.tensor_type.ptr()));
}

nb::object plain_tensor(nb::handle tensor, const char* name, bool writes) {
  nb::object plain = nb::borrow(tensor);
  if (tensor.attr(torch.requires_grad).is(Py_True)) {
    if (writes || torch.is_grad_enabled().is(Py_True)) {
      refuse(std::string(name) + " requires a gradient, and nnpool computes none: detach it");
    }
    plain = plain.attr("detach")();
  }
  // DLPack cannot say that a tensor is lazily negated.
  if (tensor.attr(torch.is_neg)().is(Py_True)) {
    if (writes) refuse(std::string(name) + " is a negated view");
    plain = plain.attr("resolve_neg")();
  }
  return plain;
}

std::optional<Description> describe_tensor(nb::handle tensor, const char* name) {
  if (torch.exchange == nullptr) return {};
  Description description;
  if (torch.exchange->describe(tensor.ptr(), &description) == 0) return description;
  PyErr_Clear();
  refuse_tensor(tensor, name);
}

void refuse_tensor(nb::handle tensor, const char* name) {
  refuse(std::string(name) +
         (tensor.attr("is_quantized").is(Py_True)
              ? " is a quantised tensor: pass its int_repr(), with scale and zero_point"
              : " must be a dense tensor in CPU memory"));
}

nb::object new_tensor(Description& description, size_t bytes) {
  Block* block = new_block(description, bytes);
  if (torch.exchange == nullptr) {
    const nb::capsule owner(block, [](void* memory) noexcept { std::free(memory); });
    size_t shape[kMaxRank + 2];
    std::copy_n(description.shape, description.ndim, shape);
    return nb::ndarray<nb::pytorch>(description.data, description.ndim, shape, owner,
                                    description.strides, description.dtype)
        .cast();
  }
  void* tensor = nullptr;
  if (torch.exchange->import_owned(&block->owned, &tensor) != 0) throw nb::python_error();
  return nb::steal(static_cast<PyObject*>(tensor));
}

}  // namespace nnpool::python
