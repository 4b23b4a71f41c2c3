// One call of the NNAPI drop-in as a value, for its tests and its fuzzer.
#ifndef NNPOOL_TESTS_OPENCL_NNAPI_CALL_H_
#define NNPOOL_TESTS_OPENCL_NNAPI_CALL_H_

#include "nnpool/nnapi.h"
#include "nnpool/options.h"

namespace nnpool::testing {

struct NnapiCall {
  /// There is no L2 for u8.
  Reduction reduction = Reduction::average;
  Type type = Type::f32;
  nnapi::Shape input;
  nnapi::Shape output;
  int32_t left = 0;
  int32_t right = 0;
  int32_t top = 0;
  int32_t bottom = 0;
  int32_t stride_width = 1;
  int32_t stride_height = 1;
  int32_t filter_width = 1;
  int32_t filter_height = 1;
  int32_t activation = nnapi::FUSED_NONE;
  nnapi::Settings settings;

  bool operator()(const void* from, void* to) const {
    const bool max = reduction == Reduction::max;
    if (type == Type::u8)
      return call<uint8_t>(max ? nnapi::maxPoolQuant8 : nnapi::averagePoolQuant8, from, to);
    if (reduction == Reduction::l2) return call<float>(nnapi::l2PoolFloat32, from, to);
    return call<float>(max ? nnapi::maxPoolFloat32 : nnapi::averagePoolFloat32, from, to);
  }

 private:
  template <typename Element, typename Function>
  bool call(Function function, const void* from, void* to) const {
    return function(static_cast<const Element*>(from), input, left, right, top, bottom,
                    stride_width, stride_height, filter_width, filter_height, activation,
                    static_cast<Element*>(to), output, settings);
  }
};

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_OPENCL_NNAPI_CALL_H_
