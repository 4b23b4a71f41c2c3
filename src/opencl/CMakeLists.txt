# Only OpenCL's headers are needed here: the library is opened at run time.
nnpool_require(NNPOOL_OPENCL_DIR
  "OpenCL's headers (or configure with -DNNPOOL_OPENCL=OFF)" opencl-c-headers)

# The device compiles the core's rounding and folds from the same text as the host.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl kernels/*.h)
list(APPEND kernels ${nnpool_SOURCE_DIR}/src/core/rounding.h
                    ${nnpool_SOURCE_DIR}/src/core/ordered_folds.h)
set(embedded "")
foreach(file IN LISTS kernels)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND embedded "inline constexpr char ${name}[] = R\"cl(${text})cl\";\n")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
configure_file(sources.h.in generated/opencl/sources.h @ONLY)

target_sources(nnpool PRIVATE
  api.cc buffers.cc context.cc device.cc launch.cc plan.cc planner.cc program.cc rules.cc stage.cc
  tables.cc)
set_source_files_properties(program.cc TARGET_DIRECTORY nnpool PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_include_directories(nnpool SYSTEM PRIVATE ${NNPOOL_OPENCL_DIR})
target_link_libraries(nnpool PRIVATE ${CMAKE_DL_LIBS})
