# The extension module nnpool._nnpool, with the library linked in.

find_package(Python 3.11 COMPONENTS Interpreter Development.Module NumPy)
nnpool_require(Python_Development.Module_FOUND "Python's headers" python3-dev)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT nanobind_ROOT OR NOT Python_NumPy_FOUND)
  message(FATAL_ERROR "nnpool needs nanobind and NumPy. Install them with:\n"
                      "  ${Python_EXECUTABLE} -m pip install nanobind numpy")
endif()
find_package(nanobind CONFIG REQUIRED)

# NOMINSIZE: these files are the whole cost of a call on a small array.
nanobind_add_module(_nnpool NOMINSIZE NB_SUPPRESS_WARNINGS
  bindings/arguments.cc
  bindings/array.cc
  bindings/array_plan.cc
  bindings/module.cc
  bindings/plan.cc
  bindings/plan_cache.cc
  bindings/portability.cc
  bindings/tensors.cc)
nnpool_target(_nnpool)
target_link_libraries(_nnpool PRIVATE nnpool nnpool::portability Python::NumPy)

if(NNPOOL_OPENCL)
  target_sources(_nnpool PRIVATE bindings/opencl.cc)
  target_compile_definitions(_nnpool PRIVATE NNPOOL_WITH_OPENCL)
endif()

install(TARGETS _nnpool LIBRARY DESTINATION nnpool COMPONENT python)
