// The C++ API for firmware. Get a `Pooling` from `resolve`, once, or fill one in yourself; then
// call the overload for your element type. Each overload links only its own kernels.
//
// A call checks the layer and the buffers, and writes nothing unless its status is ok. It uses no
// heap, no scratch and no static state, and never writes to the input.
#ifndef NNPOOL_FIRMWARE_H_
#define NNPOOL_FIRMWARE_H_

#include "nnpool/options.h"
#include "nnpool/pooling.h"
#include "nnpool/status.h"

namespace nnpool {

/// `count` elements: an array, or a pointer and its length.
template <typename T>
struct Span {
  T* data;
  size_t count;

  constexpr Span(T* elements, size_t length) : data(elements), count(length) {}
  template <size_t kCount>
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Span(T (&array)[kCount]) : data(array), count(kCount) {}
};

// `uint16_t` holds the bits of an f16. A layer of another reduction than the function's is
// `Cause::unsupported`, and one of another type is `Cause::input_type`.
Status max_pool(const Pooling& pooling, Span<const int8_t> input, Span<int8_t> output) noexcept;
Status max_pool(const Pooling& pooling, Span<const uint8_t> input, Span<uint8_t> output) noexcept;
Status max_pool(const Pooling& pooling, Span<const int16_t> input, Span<int16_t> output) noexcept;
Status max_pool(const Pooling& pooling, Span<const uint16_t> input, Span<uint16_t> output) noexcept;
Status max_pool(const Pooling& pooling, Span<const float> input, Span<float> output) noexcept;

Status average_pool(const Pooling& pooling, Span<const int8_t> input, Span<int8_t> output) noexcept;
Status average_pool(const Pooling& pooling, Span<const uint8_t> input,
                    Span<uint8_t> output) noexcept;
Status average_pool(const Pooling& pooling, Span<const int16_t> input,
                    Span<int16_t> output) noexcept;
Status average_pool(const Pooling& pooling, Span<const uint16_t> input,
                    Span<uint16_t> output) noexcept;
Status average_pool(const Pooling& pooling, Span<const float> input, Span<float> output) noexcept;

Status sum_pool(const Pooling& pooling, Span<const int8_t> input, Span<int32_t> output) noexcept;
Status sum_pool(const Pooling& pooling, Span<const uint8_t> input, Span<int32_t> output) noexcept;
Status sum_pool(const Pooling& pooling, Span<const int16_t> input, Span<int32_t> output) noexcept;
Status sum_pool(const Pooling& pooling, Span<const uint16_t> input, Span<uint16_t> output) noexcept;
Status sum_pool(const Pooling& pooling, Span<const float> input, Span<float> output) noexcept;

Status l2_pool(const Pooling& pooling, Span<const uint16_t> input, Span<uint16_t> output) noexcept;
Status l2_pool(const Pooling& pooling, Span<const float> input, Span<float> output) noexcept;

}  // namespace nnpool

#endif  // NNPOOL_FIRMWARE_H_
