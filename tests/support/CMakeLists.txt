find_package(nlohmann_json 3 QUIET)
nnpool_require(nlohmann_json_FOUND "nlohmann/json for its tests" nlohmann-json3-dev)

add_library(nnpool_test_support STATIC compare.cc guarded.cc random.cc tensors.cc vectors.cc)
nnpool_target(nnpool_test_support)
target_include_directories(nnpool_test_support PUBLIC .. ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(nnpool_test_support PRIVATE
  NNPOOL_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
target_link_libraries(nnpool_test_support PUBLIC nnpool PRIVATE nlohmann_json::nlohmann_json)
