// `backend="opencl"`, and the list of devices.
#include "nnpool/opencl.h"

#include <nanobind/stl/string.h>

#include "arguments.h"
#include "bindings.h"

namespace nnpool::python {
namespace {

class DeviceRunner final : public Runner {
 public:
  DeviceRunner(const opencl::Context& context, const Pooling& pooling)
      : plan_(context, pooling), device_(context.device().name) {}

  void run(ConstBuffer input, Buffer output, Buffer) const override { plan_.run(input, output); }
  [[nodiscard]] std::string kernel() const override { return plan_.kernel(); }
  [[nodiscard]] std::string target() const override { return device_; }

 private:
  opencl::Plan plan_;
  std::string device_;
};

nb::list list_devices() {
  nb::list all;
  for (const opencl::Device& device : opencl::devices()) {
    all.append(nb::make_tuple(device.name, device.kind, device.platform, device.version,
                              device.compute_units, device.memory_bytes));
  }
  return all;
}

}  // namespace

std::unique_ptr<Runner> make_opencl_runner(const Pooling& pooling, nb::handle device) {
  const bool numbered = PyIndex_Check(device.ptr()) != 0 && !PyBool_Check(device.ptr());
  if (!device.is_none() && !numbered && !nb::isinstance<nb::str>(device)) {
    refuse("device must be the number of an OpenCL device or part of its name, not " +
           show(device));
  }
  const std::string wanted = device.is_none() ? "" : nb::str(device).c_str();
  // The first plan of a kind compiles for a second or more.
  const nb::gil_scoped_release unlocked;
  return std::make_unique<DeviceRunner>(opencl::Context::open(wanted), pooling);
}

void bind_opencl(nb::module_& module) {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const opencl::DeviceError& error) {
      PyErr_SetString(PyExc_OSError, error.what());
    }
  });
  module.def("opencl_devices", &list_devices, "The fields of each nnpool.OpenclDevice.");
}

}  // namespace nnpool::python
