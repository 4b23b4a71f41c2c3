// `nnpool.Plan` and `nnpool.pool`: the two ways in which Python reaches an `ArrayPlan`.
#include <nanobind/stl/string.h>

#include <utility>

#include "array_plan.h"

namespace nnpool::python {
namespace {

nb::object pool(nb::handle x, nb::handle reduction, const nb::kwargs& keywords) {
  // nanobind builds this dictionary for the call, so `out` can be taken out of it.
  static const nb::handle kOut = PyUnicode_InternFromString("out");
  const nb::object out = keywords.get(kOut, nb::none());
  if (keywords.contains(kOut)) nb::del(keywords[kOut]);
  const Array input = Array::input(x);
  return ArrayPlan(input.element(), input.shape(), reduction, keywords).run(input, out);
}

constexpr const char* kPoolHelp = R"(Pool an array, and return the result.

x is a NumPy array, a torch CPU tensor or another DLPack array. reduction is "max", "min",
"average", "sum", "l2" (the root mean square) or "lp". None leaves any keyword at its default.

layout             the axes by letter, such as "nhwc", "nchw", "hwc" or "ncw" (required)
kernel             an int, one for each spatial axis, or "global"
output_size        adaptive bins, instead of a kernel
stride, dilation   an int, or one for each spatial axis; the stride defaults to the kernel
padding            an int, one for each axis, a (before, after) pair for each axis, "valid",
                   "same", "same_upper" or "same_lower"
like               whose rules and defaults to follow: "tflite", "cmsis", "nnom", "nnapi", "acl",
                   "onnx", "torch" or "tensorflow"; with none, the result is the exact one
ceil_mode, count_padding, divisor, rounding, nan, p, activation, clamp
scale, zero_point, output_scale, output_zero_point, fraction_bits, output_shift
return_indices, index_order
threads, backend, instruction_set, device
out                an array to write into, or a (values, indices) pair

A bad argument raises ValueError, and nothing is written.)";

constexpr const char* kPlanHelp = R"(A checked layer with its kernel chosen.

It takes the input's shape and type, then the arguments of `pool`. Create it once and call it
often, from any thread: plan(x), or plan(x, out=y).)";

}  // namespace

void bind_plan(nb::module_& module) {
  module.def("pool", &pool, nb::arg("x").none(), nb::arg("reduction").none(), nb::arg("keywords"),
             kPoolHelp);

  nb::class_<ArrayPlan>(module, "Plan", kPlanHelp)
      .def(
          "__init__",
          [](ArrayPlan* self, nb::handle shape, nb::handle dtype, nb::handle reduction,
             const nb::kwargs& keywords) {
            ArrayPlan plan(parse_element(dtype), parse_shape(shape), reduction, keywords);
            plan.prepare();
            new (self) ArrayPlan(std::move(plan));
          },
          nb::arg("shape").none(), nb::arg("dtype").none(), nb::arg("reduction").none(),
          nb::arg("keywords"))
      .def(
          "__call__",
          [](ArrayPlan& plan, nb::handle x, nb::handle out) {
            return plan.run(Array::input(x), out);
          },
          nb::arg("x").none(), nb::arg("out") = nb::none())
      .def_prop_ro("input_shape",
                   [](const ArrayPlan& plan) { return to_tuple(plan.layer().shape); })
      .def_prop_ro("input_dtype",
                   [](const ArrayPlan& plan) { return dtype_of(plan.layer().element); })
      .def_prop_ro("output_shape",
                   [](const ArrayPlan& plan) { return to_tuple(plan.output_shape()); })
      .def_prop_ro("output_dtype",
                   [](const ArrayPlan& plan) { return dtype_of(plan.output_element()); })
      .def_prop_ro(
          "kernel", [](ArrayPlan& plan) { return plan.prepare().kernel(); },
          "The name of the chosen kernel.")
      .def_prop_ro(
          "instruction_set", [](ArrayPlan& plan) { return plan.prepare().target(); },
          "The kernel's instruction set, or its OpenCL device.")
      .def("__repr__", [](ArrayPlan& plan) {
        const Layer& layer = plan.layer();
        return nb::str("<nnpool.Plan {} {} {} {} -> {}: {} on {}>")
            .format(kReductionNames[static_cast<int>(layer.options.reduction)],
                    dtype_of(layer.element), layer.layout, to_tuple(layer.shape),
                    to_tuple(plan.output_shape()), plan.prepare().kernel(),
                    plan.prepare().target());
      });
}

}  // namespace nnpool::python
