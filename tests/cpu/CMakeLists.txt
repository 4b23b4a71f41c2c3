nnpool_add_test(cpu_test SOURCES arithmetic_test.cc nan_test.cc random_layers_test.cc
                LIBRARIES nnpool_test_support)
