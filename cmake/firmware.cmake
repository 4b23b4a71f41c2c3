# The firmware targets. Only those that a project links are built.
#
#   nnpool::firmware   the kernels and the native C and C++ APIs
#   nnpool::cmsis_nn   nnpool::cmsis_5   nnpool::cmsis_q7   nnpool::tflm   nnpool::nnom

function(nnpool_freestanding target)
  nnpool_target(${target})
  target_compile_options(${target} PRIVATE
    -ffunction-sections -fdata-sections "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
endfunction()

set(sources
  api/firmware/c_firmware.cc api/firmware/firmware.cc
  mcu/blocks.cc mcu/checked.cc mcu/kernels_float.cc mcu/kernels_l2.cc
  mcu/kernels_s16.cc mcu/kernels_s8.cc mcu/kernels_u8.cc)
# The tests include this file on a host too, where the host library has the rest.
if(NOT TARGET nnpool)
  list(APPEND sources conventions/convention.cc conventions/resolve.cc
    core/c_status.cc core/check.cc core/status.cc)
endif()
list(TRANSFORM sources PREPEND ${nnpool_SOURCE_DIR}/src/)
add_library(nnpool_firmware STATIC ${sources})
add_library(nnpool::firmware ALIAS nnpool_firmware)
nnpool_freestanding(nnpool_firmware)
target_include_directories(nnpool_firmware INTERFACE ${nnpool_SOURCE_DIR}/include)
target_compile_features(nnpool_firmware INTERFACE cxx_std_17)
target_link_libraries(nnpool_firmware INTERFACE $<TARGET_NAME_IF_EXISTS:nnpool> m)

# A drop-in reaches the link line as object files, through any number of libraries: in an archive
# it would silently lose to CMSIS-NN's own functions. `IN_HOST` is a source that needs the host
# runtime's headers, and is compiled as part of the target that links the drop-in.
function(nnpool_dropin name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "IN_HOST" "SOURCES")
  set(folder ${nnpool_SOURCE_DIR}/dropin/${folder})
  list(TRANSFORM arg_SOURCES PREPEND ${folder}/)
  add_library(nnpool_${name}_objects OBJECT ${arg_SOURCES})
  nnpool_freestanding(nnpool_${name}_objects)

  add_library(nnpool_${name} INTERFACE)
  add_library(nnpool::${name} ALIAS nnpool_${name})
  target_include_directories(nnpool_${name} INTERFACE ${folder})
  target_link_libraries(nnpool_${name} INTERFACE
    $<TARGET_OBJECTS:nnpool_${name}_objects> nnpool_${name}_objects nnpool_firmware)
  if(arg_IN_HOST)
    target_sources(nnpool_${name} INTERFACE ${folder}/${arg_IN_HOST})
  endif()
endfunction()

nnpool_dropin(cmsis_nn cmsis_nn SOURCES cmsis_nn.cc)
nnpool_dropin(cmsis_5 cmsis_5 SOURCES cmsis_5_s8.cc cmsis_5_q7.cc)
nnpool_dropin(cmsis_q7 cmsis_5 SOURCES cmsis_5_q7.cc)
nnpool_dropin(tflm tflm SOURCES tflm_layer.cc IN_HOST tflm_registrations.cc)
nnpool_dropin(nnom nnom SOURCES nnom_layer.cc IN_HOST nnom_adapter.c)
