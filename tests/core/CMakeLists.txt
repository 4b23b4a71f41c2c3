nnpool_add_test(core_test
  SOURCES geometry_test.cc numbers_test.cc reference_test.cc
  LIBRARIES nnpool_test_support)
