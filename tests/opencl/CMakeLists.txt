find_package(OpenCL QUIET)
nnpool_require(OpenCL_FOUND "an OpenCL library and device for its tests"
  "ocl-icd-opencl-dev pocl-opencl-icd")

nnpool_add_test(opencl_test
  SOURCES driver.cc values_test.cc
  LIBRARIES nnpool_test_support OpenCL::OpenCL)
# driver.cc's functions stand in for OpenCL's, and look the real ones up by name.
set_target_properties(opencl_test PROPERTIES ENABLE_EXPORTS ON)
target_link_options(opencl_test PRIVATE LINKER:--no-as-needed)
