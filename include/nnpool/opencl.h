// Pooling on an OpenCL 1.2 device, with the same `Options` and the same answers as `nnpool::Plan`.
//
// nnpool finds the OpenCL library when it is first needed, so a program that has this back end
// still starts where there is none. This header needs no OpenCL header.
#ifndef NNPOOL_OPENCL_H_
#define NNPOOL_OPENCL_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "nnpool/export.h"
#include "nnpool/options.h"
#include "nnpool/plan.h"
#include "nnpool/pooling.h"

// The handles, as <CL/cl.h> declares them.
// NOLINTBEGIN(bugprone-reserved-identifier)
using cl_device_id = struct _cl_device_id*;
using cl_context = struct _cl_context*;
using cl_command_queue = struct _cl_command_queue*;
using cl_mem = struct _cl_mem*;
using cl_event = struct _cl_event*;
// NOLINTEND(bugprone-reserved-identifier)

namespace nnpool::opencl {

class ContextState;
class PlanState;

/// OpenCL failed: there is no library or device, or a build, an allocation or a launch went wrong.
/// A refused argument is a `std::invalid_argument` instead.
class NNPOOL_API DeviceError : public std::runtime_error {
 public:
  DeviceError(const std::string& message, int code) : std::runtime_error(message), code_(code) {}
  /// OpenCL's error code.
  [[nodiscard]] int code() const { return code_; }

 private:
  int code_;
};

struct Device {
  cl_device_id id = nullptr;
  std::string name;
  std::string platform;
  /// "gpu", "accelerator" or "cpu".
  std::string kind;
  std::string version;
  int compute_units = 0;
  std::uint64_t memory_bytes = 0;
};

/// Every platform's devices, GPUs first. Throws a `DeviceError` that says why if there is none.
NNPOOL_API std::vector<Device> devices();

/// One device in one OpenCL context, with the programs compiled for it so far. Keep it for as long
/// as you make plans. Copies share everything, and are safe to use from many threads.
class NNPOOL_API Context {
 public:
  /// Works in the context and on the device of the caller's queue, which it retains.
  explicit Context(cl_command_queue queue);

  /// nnpool's own context and queue on a device, which last as long as the process. `device` is a
  /// position in `devices()` or part of a name, in either case. Empty means the environment's
  /// `NNPOOL_OPENCL_DEVICE`, else the first device.
  static Context open(std::string device = {});

  /// These stay valid while the context or one of its plans does.
  [[nodiscard]] cl_context context() const;
  [[nodiscard]] cl_command_queue queue() const;
  [[nodiscard]] const Device& device() const;

 private:
  friend class Plan;
  std::shared_ptr<ContextState> state_;
};

/// A layer compiled for a device. Cheap to copy, and safe to use from many threads and queues.
class NNPOOL_API Plan {
 public:
  /// Throws `Error` for a bad argument, a `std::invalid_argument` that names what this back end
  /// does not take, or a `DeviceError`.
  Plan(const Context& context, const Tensor& input, const Options& options);
  /// From a resolved layer. Its shapes have a batch and a channel dimension.
  Plan(const Context& context, const Pooling& pooling);

  /// Enqueues the layer after the events in `wait_for`, and returns without waiting or flushing.
  /// The caller releases the event, which completes with the output. The queue may be any on the
  /// context's device, in order or not. For a tensor inside a larger buffer, pass a sub-buffer.
  ///
  /// The plan may be destroyed before the event completes. If this throws, the output is untouched.
  [[nodiscard]] cl_event enqueue(cl_command_queue queue, cl_mem input, cl_mem output,
                                 const std::vector<cl_event>& wait_for = {}) const;

  /// Copies host memory to the device, pools it on the context's queue, and copies the result back.
  void run(ConstBuffer input, Buffer output) const;

  [[nodiscard]] const Pooling& pooling() const;
  [[nodiscard]] const Shape& output_shape() const { return output_shape_; }
  [[nodiscard]] Type output_type() const { return nnpool::output_type(pooling()); }
  [[nodiscard]] std::size_t input_count() const { return nnpool::input_count(pooling()); }
  [[nodiscard]] std::size_t output_count() const { return nnpool::output_count(pooling()); }
  /// The kernels that one run launches, for people to read.
  [[nodiscard]] const char* kernel() const;

 private:
  std::shared_ptr<PlanState> state_;
  Shape output_shape_;
};

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_H_
