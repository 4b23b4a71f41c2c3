find_package(OpenCL QUIET)
nnpool_require(OpenCL_FOUND "an OpenCL library and device for its tests"
  "ocl-icd-opencl-dev pocl-opencl-icd")

nnpool_add_test(opencl_test
  SOURCES driver.cc failure_test.cc nnapi_test.cc pipeline_test.cc values_test.cc
  LIBRARIES nnpool::nnapi nnpool_test_support OpenCL::OpenCL)
# driver.cc's functions stand in for OpenCL's, and look the real ones up by name.
set_target_properties(opencl_test PROPERTIES ENABLE_EXPORTS ON)

# Nearly all the time is PoCL compiling kernels. It compiles each one once if it does not
# specialise them for a work-group size. The 16-bit types have programs of their own, so they run in
# a second process.
set(sixteen_bits "*16:*Half*:*BitPattern*:*Division*:*HugeWindows*")
set(pocl POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl POCL_WORK_GROUP_SPECIALIZATION=0)
add_test(NAME opencl_16_bit_test COMMAND opencl_test --gtest_brief=1)
add_test(NAME opencl_slow_test COMMAND opencl_test --gtest_brief=1)
set_tests_properties(opencl_test PROPERTIES COST 60
  ENVIRONMENT "${pocl};GTEST_FILTER=-${sixteen_bits}:*Slow*")
set_tests_properties(opencl_16_bit_test PROPERTIES COST 60 TIMEOUT 600
  ENVIRONMENT "${pocl};GTEST_FILTER=${sixteen_bits}-*Slow*")
set_tests_properties(opencl_slow_test PROPERTIES LABELS slow TIMEOUT 600
  ENVIRONMENT "${pocl};GTEST_FILTER=*Slow*")

# Only clang can build this: `make fuzz-nnapi` does.
add_executable(nnapi_fuzz EXCLUDE_FROM_ALL nnapi_fuzz.cc)
nnpool_target(nnapi_fuzz)
target_link_libraries(nnapi_fuzz PRIVATE nnpool::nnapi nnpool_test_support)
target_link_options(nnapi_fuzz PRIVATE -fsanitize=fuzzer)
