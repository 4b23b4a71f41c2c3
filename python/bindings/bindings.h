// What the files of the extension offer each other. Each `bind_` function adds one file's
// functions and classes to the module.
#ifndef NNPOOL_PYTHON_BINDINGS_BINDINGS_H_
#define NNPOOL_PYTHON_BINDINGS_BINDINGS_H_

#include <nanobind/nanobind.h>

#include <memory>
#include <string>

#include "nnpool/plan.h"

namespace nnpool::python {

namespace nb = nanobind;

/// One back end's plan for one layer, on host memory.
class Runner {
 public:
  virtual ~Runner() = default;
  /// Called without the GIL, possibly from many threads at once.
  virtual void run(ConstBuffer input, Buffer output, Buffer indices) const = 0;
  [[nodiscard]] virtual std::string kernel() const = 0;
  /// The instruction set, or the device's name.
  [[nodiscard]] virtual std::string target() const = 0;
};

/// Called with the GIL. `device` is the caller's argument of that name, or None.
std::unique_ptr<Runner> make_opencl_runner(const Pooling& pooling, nb::handle device);

void bind_plan(nb::module_& module);
void bind_plan_cache(nb::module_& module);
void bind_opencl(nb::module_& module);
void bind_portability(nb::module_& module);

}  // namespace nnpool::python

#endif  // NNPOOL_PYTHON_BINDINGS_BINDINGS_H_
