# How nnpool's own targets are compiled. Nothing here reaches a consumer's targets.

# Stops with the command that installs a prerequisite, unless the variable `found` is true.
function(nnpool_require found what packages)
  if(NOT ${found})
    message(FATAL_ERROR "nnpool needs ${what}. Install it with:\n"
                        "  sudo apt-get install ${packages}")
  endif()
endfunction()

# For any target of the project: the internal headers, the language and the warnings.
function(nnpool_target target)
  target_include_directories(${target} PRIVATE
    ${nnpool_SOURCE_DIR}/include ${nnpool_SOURCE_DIR}/src)
  # Fused multiply-add would change the ordered folds and requantisation, and a parent's -ffast-math
  # would lose NaN. In the other order, clang warns that one overrides the other.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-fast-math)
  if(nnpool_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE -Wall -Wextra)
  endif()
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# For a host library that users link: it exports only what is marked NNPOOL_API, and is installed.
function(nnpool_public_library target)
  nnpool_target(${target})
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${nnpool_SOURCE_DIR}/include>)
  target_compile_features(${target} INTERFACE cxx_std_17)
  # A parent project that names no build type would get unoptimised kernels.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O2>)
  set_target_properties(${target} PROPERTIES
    DEFINE_SYMBOL NNPOOL_BUILDING_SHARED
    POSITION_INDEPENDENT_CODE ON
    VERSION ${nnpool_VERSION}
    SOVERSION ${nnpool_VERSION_MAJOR}.${nnpool_VERSION_MINOR})
  if(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_link_options(${target} PRIVATE
      LINKER:--version-script=${nnpool_SOURCE_DIR}/cmake/exports.map)
  endif()
  if(NNPOOL_INSTALL)
    install(TARGETS ${target} EXPORT nnpool-targets
      INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endif()
endfunction()
