# The benchmarks. bench/README.md describes them.

add_library(nnpool_bench_tensors STATIC cpu/tensors.cc)
nnpool_target(nnpool_bench_tensors)
target_include_directories(nnpool_bench_tensors PUBLIC cpu)
target_link_libraries(nnpool_bench_tensors PUBLIC nnpool)

add_subdirectory(neon)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

find_library(NNPOOL_CSV_LIBRARY NAMES libcsv.a csv)
nnpool_require(NNPOOL_CSV_LIBRARY "libcsv, for the benchmarks" libcsv-dev)

add_library(nnpool_bench_layers STATIC cpu/layers.cc)
nnpool_target(nnpool_bench_layers)
target_include_directories(nnpool_bench_layers PUBLIC cpu)
target_link_libraries(nnpool_bench_layers PUBLIC nnpool ${NNPOOL_CSV_LIBRARY})

add_subdirectory(cpu)
if(NNPOOL_OPENCL)
  add_subdirectory(opencl)
endif()
