if(TARGET nnpool_bench_harness)
  nnpool_add_test(bench_test SOURCES harness_test.cc layers_test.cc LIBRARIES nnpool_bench_harness)
endif()
