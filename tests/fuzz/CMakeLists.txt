# Only clang can build this: `make fuzz` does.
add_executable(c_api_fuzz EXCLUDE_FROM_ALL c_api_fuzz.cc)
nnpool_target(c_api_fuzz)
target_link_libraries(c_api_fuzz PRIVATE nnpool_test_support)
target_link_options(c_api_fuzz PRIVATE -fsanitize=fuzzer)
