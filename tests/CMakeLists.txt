if(BUILD_SHARED_LIBS)
  message(FATAL_ERROR "The tests call internal functions: turn BUILD_SHARED_LIBS off for them.")
endif()

if(NNPOOL_GOOGLETEST_SOURCE)
  # For a target that the system's GoogleTest was not built for.
  set(INSTALL_GTEST OFF)
  add_subdirectory(${NNPOOL_GOOGLETEST_SOURCE} googletest EXCLUDE_FROM_ALL)
  foreach(library gtest gmock gmock_main)
    target_compile_options(${library} PRIVATE -O0)
  endforeach()
else()
  find_package(GTest CONFIG QUIET)
  nnpool_require(GTest_FOUND "GoogleTest for its tests" "libgtest-dev libgmock-dev")
endif()

# nnpool_add_test(name SOURCES ... [LIBRARIES ...] [LABELS ...]): one GoogleTest program, which can
# include from src/ and tests/. `make test` leaves the label `slow` to `make test-all`.
function(nnpool_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(${name} ${arg_SOURCES})
  nnpool_target(${name})
  target_include_directories(${name} PRIVATE ${nnpool_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE NNPOOL_TEST_DATA="${nnpool_SOURCE_DIR}/tests/data")
  # Tests take far longer to compile than to run.
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1> $<$<CONFIG:Sanitize>:-O0>)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} nnpool GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}" TIMEOUT 600)
endfunction()

foreach(folder support core api cpu mcu portability fuzz)
  add_subdirectory(${folder})
endforeach()
if(NNPOOL_OPENCL)
  add_subdirectory(opencl)
endif()
if(NNPOOL_BENCH)
  add_subdirectory(bench)
endif()

# The install tests build and run the examples. This shows them to the linter.
add_library(examples OBJECT EXCLUDE_FROM_ALL
  ../examples/average_pool.c ../examples/max_pool.cc ../examples/nnapi_average.cc)
nnpool_target(examples)
target_link_libraries(examples PRIVATE nnpool::nnapi)
