# The target `nnpool_highway`: Highway's headers, from the system or else from a pinned release.
# The kernels use nothing from libhwy, so no consumer links it or needs it at run time.

find_path(NNPOOL_HIGHWAY_DIR hwy/highway.h DOC "The folder that holds Highway's hwy/ headers")
set(highway_dir ${NNPOOL_HIGHWAY_DIR})

if(highway_dir)
  # The version moved from highway.h to base.h in 1.1.
  set(highway_version)
  foreach(header highway.h base.h)
    file(STRINGS ${highway_dir}/hwy/${header} lines REGEX "^#define HWY_(MAJOR|MINOR|PATCH) ")
    string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
    list(APPEND highway_version ${numbers})
  endforeach()
  list(JOIN highway_version . highway_version)
endif()

if(NOT highway_dir OR highway_version VERSION_LESS 1.0.3)
  set(highway_version 1.4.0)
  message(STATUS "nnpool: Highway 1.0.3 or newer is not installed, so ${highway_version} is "
                 "downloaded. To use the system's: sudo apt-get install libhwy-dev")
  include(FetchContent)
  # A SOURCE_SUBDIR with no CMakeLists.txt keeps Highway's targets and options out of the build.
  FetchContent_Declare(nnpool_highway
    URL https://github.com/google/highway/archive/refs/tags/${highway_version}.tar.gz
    URL_HASH SHA256=e72241ac9524bb653ae52ced768b508045d4438726a303f10181a38f764a453c
    SOURCE_SUBDIR hwy)
  FetchContent_MakeAvailable(nnpool_highway)
  set(highway_dir ${nnpool_highway_SOURCE_DIR})
endif()
message(STATUS "nnpool: Highway ${highway_version} in ${highway_dir}")

# Imported, so that its headers count as the system's and an installed nnpool does not name it.
add_library(nnpool_highway INTERFACE IMPORTED)
target_include_directories(nnpool_highway INTERFACE ${highway_dir})
