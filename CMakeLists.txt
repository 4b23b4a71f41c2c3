cmake_minimum_required(VERSION 3.21)
project(nnpool VERSION 0.1.0 LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

add_library(nnpool
  src/core/check.cc
  src/core/status.cc
  src/conventions/convention.cc
  src/conventions/resolve.cc
  src/reference/reference.cc
  src/api/plan.cc)
add_library(nnpool::nnpool ALIAS nnpool)
target_compile_features(nnpool PUBLIC cxx_std_17)
target_include_directories(nnpool PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
target_compile_definitions(nnpool PRIVATE NNPOOL_VERSION="${PROJECT_VERSION}")
# Fused multiply-add would change the ordered folds and requantisation.
target_compile_options(nnpool PRIVATE -ffp-contract=off -Wall -Wextra)
set_target_properties(nnpool PROPERTIES
  DEFINE_SYMBOL NNPOOL_BUILDING_SHARED
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(nnpool PRIVATE OpenMP::OpenMP_CXX)
endif()

add_subdirectory(src/cpu)

option(NNPOOL_OPENCL "Build the OpenCL back end" OFF)
option(NNPOOL_PYTHON "Build the Python extension" OFF)
option(NNPOOL_TESTS "Build the tests" OFF)
option(NNPOOL_BENCH "Build the benchmarks" OFF)
