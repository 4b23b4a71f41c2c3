// Stands between nnpool and the real OpenCL library in the test programs, which export functions of
// the same names. It counts objects, makes calls fail, and makes the device look like another.
#ifndef NNPOOL_TESTS_OPENCL_DRIVER_H_
#define NNPOOL_TESTS_OPENCL_DRIVER_H_

#include <atomic>
#include <cstddef>
#include <string>

#include "nnpool/opencl.h"
#include "opencl/api.h"

namespace nnpool::testing {

struct Driver {
  /// The references to OpenCL objects that the program holds.
  std::atomic<int> references = 0;
  std::atomic<int> allocations = 0;
  std::atomic<int> builds = 0;
  std::atomic<int> launches = 0;
  /// Copies between the host and the device.
  std::atomic<int> transfers = 0;

  /// Counts down with each call that can fail. The call that finds it at 0 does.
  std::atomic<int> calls_until_failure = -1;
  std::string extra_build_options;
  bool hides_platforms = false;
};

Driver& driver();

/// What a device says of itself. Zero keeps its own answer.
struct Disguise {
  cl_device_type type = 0;
  cl_uint compute_units = 0;
  std::size_t largest_group = 0;
  cl_ulong largest_buffer = 0;
};

/// Each gets other vectors, teams and launches from the planner.
inline constexpr Disguise kCpu = {CL_DEVICE_TYPE_CPU, 2};
inline constexpr Disguise kGpu = {CL_DEVICE_TYPE_GPU, 8};
inline constexpr Disguise kSmallGpu = {CL_DEVICE_TYPE_GPU, 1, 24};

/// A queue in the OpenCL context that all the tests share.
opencl::Owned<cl_command_queue> make_queue(cl_command_queue_properties properties = 0);

/// A context with no programs yet.
opencl::Context make_context(const Disguise& disguise);

/// Contexts that keep their programs from test to test.
const opencl::Context& cpu();
const opencl::Context& gpu();

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_OPENCL_DRIVER_H_
