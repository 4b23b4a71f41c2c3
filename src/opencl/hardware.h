// All that planning knows of a device, so that it calls no OpenCL function itself.
#ifndef NNPOOL_OPENCL_HARDWARE_H_
#define NNPOOL_OPENCL_HARDWARE_H_

#include <cstdint>

#include "nnpool/pooling.h"

namespace nnpool::opencl {

/// The most work-items in a work-group: enough to hide a barrier, and few enough for any GPU to
/// hold several groups at once.
inline constexpr Index kLargestGroup = 256;

struct Hardware {
  /// A CPU runs a work-group's items one after another on one core, so teams gain it nothing, and
  /// it loads a vector from any address.
  bool is_cpu = false;
  Index compute_units = 1;
  Index largest_group = 1;
  std::uint64_t local_bytes = 0;
  std::uint64_t largest_buffer = 0;

  /// How many work-items it takes to keep the device busy.
  [[nodiscard]] Index busy_items() const { return compute_units * (is_cpu ? 256 : 1024); }
};

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_HARDWARE_H_
