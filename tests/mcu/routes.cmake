# `mcu_routes`: every entry point behind `perform`, for a host or a board. The two generations of
# CMSIS, and NNoM's two layouts, have clashing symbols, so one of each is compiled under other names.
set(tests ${nnpool_SOURCE_DIR}/tests/mcu)
set(dropin ${nnpool_SOURCE_DIR}/dropin)

add_library(mcu_renamed OBJECT
  ${tests}/route_cmsis_5.cc ${dropin}/cmsis_5/cmsis_5_s8.cc ${dropin}/nnom/nnom_adapter.c)
target_compile_definitions(mcu_renamed PRIVATE
  arm_max_pool_s8=arm_max_pool_s8_2019 arm_avgpool_s8=arm_avgpool_s8_2019
  arm_avgpool_s8_get_buffer_size=arm_avgpool_s8_get_buffer_size_2019
  NNOM_USING_CHW nnpool_nnom_attach=nnpool_nnom_attach_chw
  nnpool_nnom_attach_q7=nnpool_nnom_attach_q7_chw)

add_library(mcu_routes STATIC
  ${tests}/routes.cc ${tests}/route_nnom.cc ${tests}/route_tflm.cc $<TARGET_OBJECTS:mcu_renamed>)
target_link_libraries(mcu_routes PRIVATE
  nnpool::cmsis_nn nnpool::cmsis_q7 nnpool::tflm nnpool::nnom)

foreach(target mcu_renamed mcu_routes)
  nnpool_freestanding(${target})
  target_include_directories(${target} PRIVATE
    ${nnpool_SOURCE_DIR}/tests ${tests}/standins ${dropin}/cmsis_5)
endforeach()
