# Someone else's project, which takes nnpool in the way that ROUTE names and builds the examples.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)
enable_testing()

if(ROUTE STREQUAL "find_package")
  find_package(nnpool 0.1 REQUIRED)
elseif(ROUTE STREQUAL "add_subdirectory")
  add_subdirectory(third_party/nnpool)
else()
  include(FetchContent)
  FetchContent_Declare(nnpool GIT_REPOSITORY ${NNPOOL_URL} GIT_TAG main)
  FetchContent_MakeAvailable(nnpool)
endif()

add_executable(max_pool max_pool.cc)
target_link_libraries(max_pool PRIVATE nnpool::nnpool)

add_executable(average_pool average_pool.c)
target_link_libraries(average_pool PRIVATE nnpool::nnpool)

add_executable(nnapi_average nnapi_average.cc)
target_link_libraries(nnapi_average PRIVATE nnpool::nnapi)
