// The check of a run's buffers in host memory, for the plans of the CPU and of OpenCL. Firmware
// does not include it.
#ifndef NNPOOL_CORE_HOST_BUFFERS_H_
#define NNPOOL_CORE_HOST_BUFFERS_H_

#include <iterator>

#include "core/check.h"
#include "nnpool/plan.h"

namespace nnpool {

/// `workspace` is just the part that the run will use.
inline Status check_host_buffers(const Pooling& pooling, ConstBuffer input, Buffer output,
                                 Buffer indices = {}, Buffer workspace = {}) {
  if (!input.can_be(pooling.type)) return Cause::input_type;
  if (!output.can_be(output_type(pooling))) return Cause::output_type;
  if (!indices.can_be(Type::s64)) return Cause::indices_type;

  const bool indexed = pooling.indices != IndexOrder::none;
  const std::size_t inputs = input_count(pooling);
  const std::size_t outputs = output_count(pooling);
  const ConstBuffer used[] = {{input.data, inputs * size_of(pooling.type)},
                              {output.data, outputs * size_of(output_type(pooling))},
                              {indices.data, indexed ? outputs * sizeof(int64_t) : 0},
                              {workspace.data, workspace.bytes}};
  if (input.bytes < used[0].bytes) return Cause::input_short;
  if (output.bytes < used[1].bytes) return Cause::output_short;
  if (input.data == nullptr) return Cause::input_null;
  if (output.data == nullptr) return Cause::output_null;
  if (indexed && (indices.data == nullptr || indices.bytes < used[2].bytes)) {
    return Cause::indices_short;
  }
  if (!indexed && indices.data != nullptr) return Cause::indices_unwanted;
  for (const ConstBuffer* a = used + 1; a != std::end(used); ++a) {
    for (const ConstBuffer* b = used; b != a; ++b) {
      if (overlap(a->data, a->bytes, b->data, b->bytes)) return Cause::buffers_overlap;
    }
  }
  return {};
}

}  // namespace nnpool

#endif  // NNPOOL_CORE_HOST_BUFFERS_H_
