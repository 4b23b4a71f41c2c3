nnpool_add_test(api_test
  SOURCES c_api_test.cc faults_test.cc limits_test.cc plan_test.cc refusals_test.cc
  LIBRARIES nnpool_test_support)

# Apart, so that the thread sanitizer builds only this.
find_package(Threads REQUIRED)
nnpool_add_test(threads_test SOURCES threads_test.cc LIBRARIES nnpool_test_support Threads::Threads)

# Apart, because it replaces operator new and caps its address space, as no sanitizer allows.
nnpool_add_test(memory_test SOURCES memory_test.cc LIBRARIES nnpool::nnapi nnpool_test_support)

nnpool_add_test(huge_test SOURCES huge_test.cc LIBRARIES nnpool_test_support LABELS slow)
