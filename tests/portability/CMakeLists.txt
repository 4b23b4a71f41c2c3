nnpool_add_test(portability_test
  SOURCES execution.cc identify_test.cc verdict_test.cc
  LIBRARIES nnpool_portability nnpool_test_support)
