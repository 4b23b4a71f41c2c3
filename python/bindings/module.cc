// The extension module nnpool._nnpool.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arguments.h"
#include "array.h"
#include "bindings.h"

namespace nnpool::python {

#ifndef NNPOOL_WITH_OPENCL
std::unique_ptr<Runner> make_opencl_runner(const Pooling&, nb::handle) {
  refuse("backend \"opencl\" is not in this build: build nnpool with -DNNPOOL_OPENCL=ON");
}
#endif

namespace {

nb::tuple shape_and_strides(nb::handle x) {
  const Array array = Array::input(x);
  Shape strides = array.shape();
  for (int d = 0; d < strides.count; ++d) {
    strides.values[d] = array.stride(d) / size_of(array.element().type);
  }
  return nb::make_tuple(to_tuple(array.shape()), to_tuple(strides));
}

}  // namespace

NB_MODULE(_nnpool, module) {
  // A plan that PyTorch or a daemon thread still holds at exit is no leak.
  nb::set_leak_warnings(false);
  import_numpy();
  module.attr("__version__") = version();
  module.attr("CHOICES") = choices();
  module.def("instruction_sets", &instruction_sets,
             "The instruction sets that this build can use on this processor, best first.");
  module.def("default_threads", &default_threads,
             "The most threads that a call uses by default: OpenMP's, and 1 in a forked child.");
  module.def("shape_and_strides", &shape_and_strides, nb::arg("x").none(),
             "The shape, and the strides in elements, of any array that `pool` takes.");
  bind_plan(module);
  bind_plan_cache(module);
  bind_portability(module);
#ifdef NNPOOL_WITH_OPENCL
  bind_opencl(module);
#endif
}

}  // namespace nnpool::python
