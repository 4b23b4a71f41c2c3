#include "array.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <iterator>
#include <string>

#include "tensors.h"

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

nb::dlpack::dtype dlpack_type(Element element) {
  return {static_cast<uint8_t>(kSpellings[spelling_of(element)].code),
          static_cast<uint8_t>(8 * size_of(element.type)), 1};
}

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

PyArrayObject* raw(const nb::object& array) {
  return reinterpret_cast<PyArrayObject*>(array.ptr());
}

/// Looked up once, and kept as long as the process.
PyArray_Descr* descriptors[kSpellingCount];

/// A new reference, since NumPy's constructors take one over.
PyArray_Descr* new_descriptor(Element element) {
  PyArray_Descr* descriptor = descriptors[spelling_of(element)];
  Py_INCREF(descriptor);
  return descriptor;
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

Element as_input(Element element) {
  if (element.type == Type::s32 || element.type == Type::s64)
    refuse_type("input type", dtype_of(element));
  return element;
}

nb::object dtype_of(Element element) {
  return nb::steal(reinterpret_cast<PyObject*>(new_descriptor(element)));
}

Array Array::input(nb::handle object) {
  Array array;
  array.view(object, "input", false);
  array.element_ = as_input(array.element_);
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
  if (array.tensor_) advise_huge_pages(array.data_, array.buffer().bytes);
  return array;
}

void Array::view(nb::handle object, const char* name, bool writes) {
  object_ = nb::borrow(object);
  if (PyArray_Check(object.ptr())) return view_numpy(name, writes);
  if (is_tensor(object)) return view_tensor(name, writes);
  if (nb::hasattr(object, "__dlpack__")) return view_dlpack(name, writes);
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
  object_ = plain_tensor(object_, name, writes);
  const std::optional<Description> description = describe_tensor(object_, name);
  description ? adopt(*description, name) : view_dlpack(name, false);
}

void Array::view_dlpack(const char* name, bool writes) {
  nb::ndarray<> writable;
  if (writes && nb::try_cast(object_, writable, false)) exported_ = nb::ndarray<nb::ro>(writable);
  if (!(writes ? writable.is_valid() : nb::try_cast(object_, exported_, false))) {
    if (tensor_) refuse_tensor(object_, name);
    refuse(std::string(name) + " does not export " + (writes ? "writable " : "") + "memory");
  }
  adopt({exported_.data_handle(),
         {exported_.device_type(), exported_.device_id()},
         static_cast<int32_t>(exported_.ndim()),
         exported_.dtype(),
         const_cast<int64_t*>(exported_.shape_ptr()),
         const_cast<int64_t*>(exported_.stride_ptr()),
         exported_.byte_offset()},
        name);
}

void Array::adopt(const Description& description, const char* name) {
  const nb::dlpack::dtype dtype = description.dtype;
  const auto* found = std::find_if(kSpellings, std::end(kSpellings), [&](const Spelling& known) {
    return dtype == dlpack_type(known.element);
  });
  if (found == std::end(kSpellings)) {
    refuse_type(name, nb::getattr(object_, "dtype", nb::str("this type")));
  }
  element_ = found->element;
  set_rank(description.ndim, name);
  for (int d = 0; d < shape_.count; ++d) {
    shape_.values[d] = description.shape[d];
    strides_.values[d] = description.strides[d] * size_of(element_.type);
  }
  const int device = description.device.device_type;
  const bool on_host = device == nb::device::cpu::value || device == nb::device::cuda_host::value;
  if (!on_host || (description.data == nullptr && buffer().bytes != 0)) {
    refuse(std::string(name) + " must be in CPU memory");
  }
  data_ = static_cast<uint8_t*>(description.data) + description.byte_offset;
}

Array Array::allocate(Element element, const Shape& shape, const Order& order) const {
  Array array;
  array.element_ = element;
  array.shape_ = array.strides_ = shape;
  array.tensor_ = tensor_;
  int64_t sizes[kMaxRank + 2];
  int64_t steps[kMaxRank + 2];
  int64_t step = 1;
  for (int i = shape.count - 1; i >= 0; --i) {
    const int d = order[i];
    sizes[d] = shape[d];
    steps[d] = step;
    array.strides_.values[d] = step * size_of(element.type);
    step *= std::max<Index>(shape[d], 1);
  }
  if (tensor_) {
    Description description = {
        nullptr, {nb::device::cpu::value, 0}, shape.count, dlpack_type(element), sizes, steps};
    array.object_ = new_tensor(description, array.buffer().bytes);
    array.data_ = description.data;
  } else {
    array.object_ =
        checked(PyArray_NewFromDescr(&PyArray_Type, new_descriptor(element), shape.count,
                                     shape.values, array.strides_.values, nullptr, 0, nullptr));
    array.data_ = PyArray_DATA(raw(array.object_));
  }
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
