# Only `make bench-opencl` builds this, so other benchmarks need no OpenCL library.
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_executable(nnpool-bench-opencl EXCLUDE_FROM_ALL baseline.cc main.cc)
  nnpool_target(nnpool-bench-opencl)
  target_link_libraries(nnpool-bench-opencl PRIVATE nnpool_bench_layers OpenCL::OpenCL)
endif()
