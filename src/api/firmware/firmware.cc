// The C++ API of nnpool/firmware.h.
#include "nnpool/firmware.h"

#include "mcu/mcu.h"

namespace nnpool {
namespace {

/// Checks everything about a call, and gives its layer two axes. One copy serves every overload.
__attribute__((noinline)) Status prepare(Pooling& pooling, Reduction reduction, Type type,
                                         const void* input, size_t input_count, const void* output,
                                         size_t output_count) noexcept {
  const bool flat = pooling.rank == 1;
  if (flat) {
    pooling.rank = 2;
    pooling.axes[1] = pooling.axes[0];
    pooling.axes[0] = Axis{};
  }
  if (pooling.rank == 3) return Cause::unsupported;
  if (const Status status = mcu::check_layer(pooling); !status.ok()) {
    return {status.cause, flat && status.axis > 0 ? 0 : status.axis};
  }
  if (pooling.type != type) return Cause::input_type;
  if (pooling.reduction != reduction) return Cause::unsupported;
  NNPOOL_TRY(mcu::check_lengths(pooling, input_count, output_count));
  return mcu::check_buffers(pooling, input, output);
}

template <Reduction kReduction, typename T, typename In, typename Out>
NNPOOL_INLINE Status pool(Pooling pooling, Span<const In> input, Span<Out> output) {
  NNPOOL_TRY(prepare(pooling, kReduction, mcu::kTypeOf<T>, input.data, input.count, output.data,
                     output.count));
  mcu::run<T, kReduction>(pooling, input.data, output.data);
  return {};
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NNPOOL_DEFINE(reduction, suffix, T, In, Out)                    \
  Status reduction##_pool(const Pooling& pooling, Span<const In> input, \
                          Span<Out> output) noexcept {                  \
    return pool<Reduction::reduction, T>(pooling, input, output);       \
  }
// NOLINTEND(bugprone-macro-parentheses)
NNPOOL_FOR_EACH_KERNEL(NNPOOL_DEFINE)

}  // namespace nnpool
