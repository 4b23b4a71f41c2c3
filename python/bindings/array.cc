#include "array.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>
#include <sys/mman.h>

#include <algorithm>
#include <iterator>
#include <string>

namespace nnpool::python {
namespace {

using Code = nb::dlpack::dtype_code;

/// An element type as others spell it. NumPy and torch use the same names.
struct Spelling {
  Element element;
  const char* name;
  Code code;
};

// In the order of `Type`, and then the mask.
constexpr Spelling kSpellings[] = {
    {{Type::f32}, "float32", Code::Float},    {{Type::f16}, "float16", Code::Float},
    {{Type::bf16}, "bfloat16", Code::Bfloat}, {{Type::f64}, "float64", Code::Float},
    {{Type::u8}, "uint8", Code::UInt},        {{Type::s8}, "int8", Code::Int},
    {{Type::s16}, "int16", Code::Int},        {{Type::s32}, "int32", Code::Int},
    {{Type::s64}, "int64", Code::Int},        {{Type::u8, true}, "bool", Code::Bool}};
constexpr int kSpellingCount = std::size(kSpellings);

int spelling_of(Element element) {
  return element.mask ? kSpellingCount - 1 : static_cast<int>(element.type);
}

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

PyArrayObject* raw(const nb::object& array) {
  return reinterpret_cast<PyArrayObject*>(array.ptr());
}

// The Python objects that this file keeps are looked up once, and live as long as the process.

PyArray_Descr* descriptors[kSpellingCount];

/// A new reference, since NumPy's constructors take one over.
PyArray_Descr* new_descriptor(Element element) {
  PyArray_Descr* descriptor = descriptors[spelling_of(element)];
  Py_INCREF(descriptor);
  return descriptor;
}

/// The parts of PyTorch that reach a tensor's memory fastest. `Tensor.__dlpack__` is written in
/// Python, and takes longer than a whole small layer.
struct Torch {
  nb::handle tensor, to_dlpack, is_grad_enabled, requires_grad, is_neg, new_empty_strided, data_ptr;
  nb::handle dtypes[kSpellingCount];
} torch;

/// Never imports PyTorch: if nobody has, `object` is not a tensor.
bool is_tensor(nb::handle object) {
  if (!torch.tensor.is_valid()) {
    const nb::handle module = PyDict_GetItemString(PyImport_GetModuleDict(), "torch");
    if (!module.is_valid() || !nb::hasattr(module, "from_dlpack")) return false;
    const auto keep = [](nb::object value) { return value.release(); };
    const auto name = [](const char* text) { return PyUnicode_InternFromString(text); };
    Torch found = {keep(module.attr("Tensor")),
                   keep(nb::module_::import_("torch.utils.dlpack").attr("to_dlpack")),
                   keep(module.attr("is_grad_enabled")),
                   name("requires_grad"),
                   name("is_neg"),
                   name("new_empty_strided"),
                   name("data_ptr"),
                   {}};
    for (int i = 0; i < kSpellingCount; ++i) {
      found.dtypes[i] = keep(module.attr(kSpellings[i].name));
    }
    torch = found;
  }
  return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(torch.tensor.ptr()));
}

[[noreturn]] void refuse_type(const char* name, nb::handle dtype) {
  refuse(std::string(name) + " must be float32, float16, bfloat16, float64, uint8, int8, int16 " +
         "or bool, not " + nb::str(dtype).c_str());
}

Element find_element(PyArray_Descr* descriptor, const char* name) {
  for (int i = 0; i < kSpellingCount; ++i) {
    if (descriptors[i]->type_num == descriptor->type_num) return kSpellings[i].element;
  }
  refuse_type(name, reinterpret_cast<PyObject*>(descriptor));
}

/// Asks for huge pages, as NumPy does for its own arrays: faulting a fresh output in by small
/// pages takes longer than pooling into it.
void advise_huge_pages([[maybe_unused]] Buffer buffer) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  if (buffer.bytes >= 2 * kHugePage && std::align(kHugePage, 0, buffer.data, buffer.bytes)) {
    madvise(buffer.data, buffer.bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
  nb::module_::import_("ml_dtypes");  // It gives NumPy the name "bfloat16".
  for (int i = 0; i < kSpellingCount; ++i) {
    if (PyArray_DescrConverter(nb::str(kSpellings[i].name).ptr(), &descriptors[i]) == 0) {
      throw nb::python_error();
    }
  }
}

Element element_of(nb::handle dtype) {
  const nb::object name = nb::str(dtype).attr("removeprefix")("torch.");
  for (const Spelling& spelling : kSpellings) {
    if (name.equal(nb::str(spelling.name))) return spelling.element;
  }
  PyArray_Descr* descriptor = nullptr;
  if (dtype.is_none() || PyArray_DescrConverter(dtype.ptr(), &descriptor) == 0) {
    PyErr_Clear();
    refuse_type("dtype", dtype);
  }
  const nb::object owner = nb::steal(reinterpret_cast<PyObject*>(descriptor));
  return find_element(descriptor, "dtype");
}

nb::object dtype_of(Element element) {
  return nb::steal(reinterpret_cast<PyObject*>(new_descriptor(element)));
}

Array Array::input(nb::handle object) {
  Array array;
  array.view(object, "input", false);
  const Type type = array.element_.type;
  if (type == Type::s32 || type == Type::s64) refuse_type("input type", dtype_of({type}));
  return array;
}

Array Array::output(nb::handle object) {
  Array array;
  array.view(object, "out", true);
  for (int d = 0; d < array.shape_.count; ++d) {
    if (array.shape_[d] > 1 && array.strides_[d] == 0 && array.buffer().bytes != 0) {
      refuse("out is broadcast: several of its elements share one place in memory");
    }
  }
  return array;
}

void Array::view(nb::handle object, const char* name, bool writes) {
  object_ = nb::borrow(object);
  if (PyArray_Check(object.ptr())) return view_numpy(name, writes);
  if (is_tensor(object)) return view_tensor(name, writes);
  if (nb::hasattr(object, "__dlpack__")) return view_dlpack(object, name, writes);
  if (writes) refuse(std::string(name) + " must be an array, not " + show(object));
  object_ = checked(PyArray_FROM_O(object.ptr()));
  view_numpy(name, writes);
}

void Array::set_rank(Index rank, const char* name) {
  if (rank < 1 || rank > kMaxRank + 2) {
    refuse(std::string(name) + " must have one to five dimensions, one for each letter of the " +
           "layout, not " + std::to_string(rank));
  }
  shape_.count = strides_.count = static_cast<int>(rank);
}

void Array::view_numpy(const char* name, bool writes) {
  PyArrayObject* array = raw(object_);
  if (!PyArray_CheckExact(object_.ptr()) &&
      nb::isinstance(object_, nb::module_::import_("numpy.ma").attr("MaskedArray"))) {
    refuse(std::string(name) + " is a masked array, and pooling would ignore its mask");
  }
  if (writes && !PyArray_ISWRITEABLE(array)) refuse(std::string(name) + " is read-only");
  element_ = find_element(PyArray_DESCR(array), writes ? "out type" : "input type");
  set_rank(PyArray_NDIM(array), name);
  std::copy_n(PyArray_DIMS(array), shape_.count, shape_.values);
  std::copy_n(PyArray_STRIDES(array), shape_.count, strides_.values);
  data_ = PyArray_DATA(array);
  byte_swapped_ = PyArray_ISBYTESWAPPED(array);
}

void Array::view_tensor(const char* name, bool writes) {
  tensor_ = true;
  if (object_.attr(torch.requires_grad).is(Py_True) && torch.is_grad_enabled().is(Py_True)) {
    refuse(std::string(name) + " requires a gradient, and nnpool computes none: detach it, or " +
           "call under torch.no_grad()");
  }
  // DLPack cannot say that a tensor is lazily negated.
  if (object_.attr(torch.is_neg)().is(Py_True)) {
    if (writes) refuse(std::string(name) + " is a negated view");
    object_ = object_.attr("resolve_neg")();
  }
  const nb::object capsule = nb::steal(PyObject_CallOneArg(torch.to_dlpack.ptr(), object_.ptr()));
  if (!capsule.is_valid()) {
    const nb::python_error cause;
    const bool quantized = object_.attr("is_quantized").is(Py_True);
    refuse(std::string(name) +
           (quantized ? " is a quantised tensor: pass its int_repr(), with scale and zero_point"
                      : " must be a dense tensor in CPU memory"));
  }
  view_dlpack(capsule, name, false);
}

void Array::view_dlpack(nb::handle source, const char* name, bool writes) {
  nb::ndarray<> writable;
  if (writes && nb::try_cast(source, writable, false)) exported_ = nb::ndarray<nb::ro>(writable);
  if (!(writes ? writable.is_valid() : nb::try_cast(source, exported_, false))) {
    refuse(std::string(name) + " does not export " + (writes ? "writable " : "") + "memory");
  }
  const int device = exported_.device_type();
  const bool on_host = device == nb::device::cpu::value || device == nb::device::cuda_host::value;
  if (!on_host || (exported_.data_handle() == nullptr && exported_.size() != 0)) {
    refuse(std::string(name) + " must be in CPU memory");
  }
  const nb::dlpack::dtype dtype = exported_.dtype();
  const auto* found = std::find_if(kSpellings, std::end(kSpellings), [&](const Spelling& known) {
    return static_cast<Code>(dtype.code) == known.code && dtype.lanes == 1 &&
           dtype.bits == 8 * size_of(known.element.type);
  });
  if (found == std::end(kSpellings)) {
    refuse_type(name, nb::getattr(object_, "dtype", nb::str("this type")));
  }
  element_ = found->element;
  set_rank(static_cast<Index>(exported_.ndim()), name);
  for (int d = 0; d < shape_.count; ++d) {
    shape_.values[d] = static_cast<Index>(exported_.shape(d));
    strides_.values[d] = exported_.stride(d) * size_of(element_.type);
  }
  data_ = const_cast<void*>(exported_.data());
}

Array Array::allocate(Element element, const Shape& shape, const Order& order) const {
  Array array;
  array.element_ = element;
  array.shape_ = array.strides_ = shape;
  array.tensor_ = tensor_;
  Shape steps = shape;
  Index step = 1;
  for (int i = shape.count - 1; i >= 0; --i) {
    steps.values[order[i]] = step;
    array.strides_.values[order[i]] = step * size_of(element.type);
    step *= std::max<Index>(shape[order[i]], 1);
  }
  if (!tensor_) {
    array.object_ =
        checked(PyArray_NewFromDescr(&PyArray_Type, new_descriptor(element), shape.count,
                                     shape.values, array.strides_.values, nullptr, 0, nullptr));
    array.data_ = PyArray_DATA(raw(array.object_));
    return array;
  }
  // PyTorch's own allocator, so that the result can be resized, shared and saved like any tensor.
  try {
    const auto make = object_.attr(torch.new_empty_strided);
    array.object_ = element == element_
                        ? make(to_tuple(shape), to_tuple(steps))
                        : make(to_tuple(shape), to_tuple(steps),
                               nb::arg("dtype") = torch.dtypes[spelling_of(element)]);
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_RuntimeError)) throw std::bad_alloc();
    throw;
  }
  array.data_ = PyLong_AsVoidPtr(array.object_.attr(torch.data_ptr)().ptr());
  if (array.data_ == nullptr && array.buffer().bytes != 0) {
    refuse("a tensor has no memory while PyTorch traces it");
  }
  advise_huge_pages(array.buffer());
  return array;
}

Buffer Array::buffer() const {
  auto bytes = static_cast<size_t>(size_of(element_.type));
  for (const Index size : shape_) bytes *= size;
  return {data_, bytes};
}

bool Array::is_dense(const Order& order) const {
  Index expected = size_of(element_.type);
  for (int i = shape_.count - 1; i >= 0; --i) {
    if (shape_[order[i]] != 1 && strides_[order[i]] != expected) return false;
    expected *= shape_[order[i]];
  }
  return !byte_swapped_;
}

nb::object Array::as_numpy() const {
  if (PyArray_Check(object_.ptr())) return object_;
  return checked(PyArray_NewFromDescr(&PyArray_Type, new_descriptor(element_), shape_.count,
                                      shape_.values, strides_.values, data_, NPY_ARRAY_WRITEABLE,
                                      nullptr));
}

void Array::assign(const Array& from) const {
  if (PyArray_CopyInto(raw(as_numpy()), raw(from.as_numpy())) < 0) throw nb::python_error();
}

bool Array::overlaps(const Array& other) const {
  const nb::object shares_memory = nb::module_::import_("numpy").attr("shares_memory");
  return shares_memory(as_numpy(), other.as_numpy()).is(Py_True);
}

}  // namespace nnpool::python
