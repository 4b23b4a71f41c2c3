cmake_minimum_required(VERSION 3.21...3.31)
project(nnpool VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Exact, fast neural-network pooling")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/targets.cmake)

# A bare-metal toolchain gets the firmware targets instead of the host library.
if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  include(cmake/firmware.cmake)
  return()
endif()

option(NNPOOL_OPENMP "Run large layers on OpenMP's threads" ON)
find_path(NNPOOL_OPENCL_DIR CL/cl.h DOC "The folder that holds OpenCL's CL/ headers")
if(NNPOOL_OPENCL_DIR)
  set(has_opencl ON)
else()
  set(has_opencl OFF)
endif()
option(NNPOOL_OPENCL "Build the OpenCL back end" ${has_opencl})
option(NNPOOL_PYTHON "Build the Python extension" OFF)
option(NNPOOL_TESTS "Build the tests" OFF)
option(NNPOOL_BENCH "Build the benchmarks" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT NNPOOL_PYTHON)
  option(NNPOOL_INSTALL "Install the libraries, their headers and their package files" ON)
endif()

if(NNPOOL_INSTALL)
  include(GNUInstallDirs)
endif()
include(cmake/highway.cmake)

add_library(nnpool
  src/api/c_api.cc
  src/api/plan.cc
  src/conventions/convention.cc
  src/conventions/resolve.cc
  src/core/c_status.cc
  src/core/check.cc
  src/core/status.cc
  src/reference/reference.cc)
add_library(nnpool::nnpool ALIAS nnpool)
nnpool_public_library(nnpool)
set_source_files_properties(src/api/plan.cc PROPERTIES
  COMPILE_DEFINITIONS NNPOOL_VERSION="${PROJECT_VERSION}")

if(NNPOOL_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  nnpool_require(OpenMP_CXX_FOUND "OpenMP (or configure with -DNNPOOL_OPENMP=OFF)" libomp-dev)
  target_link_libraries(nnpool PRIVATE OpenMP::OpenMP_CXX)
endif()

add_subdirectory(src/cpu)
add_subdirectory(src/portability)
if(NNPOOL_OPENCL)
  add_subdirectory(src/opencl)
endif()
add_subdirectory(dropin/nnapi)
if(NNPOOL_PYTHON)
  add_subdirectory(python)
endif()
if(NNPOOL_BENCH)
  add_subdirectory(bench)
endif()
if(NNPOOL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(NNPOOL_INSTALL)
  include(cmake/package.cmake)
endif()
