target_sources(nnpool PRIVATE
  choose.cc constants.cc cpu.cc ends.cc finisher.cc nest.cc passes.cc pick_kernel.cc
  pixel_kernel.cc plane_kernel.cc separable_kernel.cc separable_tile.cc threads.cc tiled_kernel.cc)

set(available none)
if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(available sse4 avx2 avx512)
elseif(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  set(available neon)
endif()
set(NNPOOL_CPU_TARGETS "${available}" CACHE STRING "The instruction sets to compile, or none")

# The vector code is compiled once for each instruction set, as Highway's baseline. No -m flag is
# needed, so nothing outside Highway's namespaces can pick up an instruction that a CPU lacks.
set(highway_sse4 HWY_SSE4)
set(highway_avx2 HWY_AVX2)
set(highway_avx512 HWY_AVX3)
foreach(target IN LISTS NNPOOL_CPU_TARGETS)
  if(target STREQUAL "none")
    continue()
  elseif(NOT target IN_LIST available)
    message(FATAL_ERROR "NNPOOL_CPU_TARGETS has ${target}; this processor family has: ${available}")
  endif()
  set(objects nnpool_${target})
  add_library(${objects} OBJECT vector/extremes.cc vector/float_totals.cc vector/integer_totals.cc
                                vector/indices.cc vector/families.cc)
  nnpool_target(${objects})
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${objects} PRIVATE nnpool_highway)
  # Highway's assertions would need libhwy at link time.
  target_compile_definitions(${objects} PRIVATE NNPOOL_TARGET=${target} HWY_COMPILE_ONLY_STATIC
    HWY_DISABLE_PCLMUL_AES HWY_IS_DEBUG_BUILD=0)
  if(DEFINED highway_${target})
    target_compile_definitions(${objects} PRIVATE HWY_BASELINE_TARGETS=${highway_${target}})
  endif()
  if(target STREQUAL "neon" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Highway 1.0.3 marks its NEON functions +crypto, and GCC inlines them only into others that are.
    # Nothing calls those instructions, so processors without them are safe.
    target_compile_options(${objects} PRIVATE -march=armv8-a+crypto)
  endif()
  # The loops are unrolled by hand; -O3 only makes them larger and slower to compile.
  target_compile_options(${objects} PRIVATE $<$<CONFIG:Release>:-O2>)
  # With partial redundancy elimination, GCC keeps two copies of each integer total in a loop.
  # Loops stay aligned, and padding before the other jump targets only adds to the size.
  target_compile_options(${objects} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre;-fno-align-jumps>")
  target_sources(nnpool PRIVATE $<TARGET_OBJECTS:${objects}>)
  set_property(SOURCE cpu.cc TARGET_DIRECTORY nnpool APPEND PROPERTY
               COMPILE_DEFINITIONS NNPOOL_HAS_${target})
endforeach()
