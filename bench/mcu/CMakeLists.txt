# The programs that count.py runs and weighs. The project in tests/mcu/firmware adds this folder.

function(add_counter name source library)
  add_firmware(${name} "count.c;${source}" ${library})
  target_compile_definitions(${name} PRIVATE ${ARGN})
endfunction()

add_counter(count_cmsis_nn count_cmsis_nn.c nnpool::cmsis_nn)
add_counter(count_nnom count_nnom_adapter.c nnpool::nnom)
add_counter(count_nnom_chw count_nnom_adapter.c nnpool::nnom NNOM_USING_CHW)

# count.py links this one when it is given NNoM's library. Here the compiler and the linter see it.
add_library(count_nnom_kernels OBJECT count_nnom_kernels.c)
target_link_libraries(count_nnom_kernels PRIVATE board)

# A program of nothing but these entry points, and what they need of nnpool, libc and libgcc.
file(GENERATE OUTPUT nothing.c CONTENT "")
function(add_weight name library entry)
  add_executable(weigh_${name} ${CMAKE_CURRENT_BINARY_DIR}/nothing.c)
  target_link_libraries(weigh_${name} PRIVATE ${library})
  target_include_directories(weigh_${name} PRIVATE ${tests}/standins)
  list(TRANSFORM ARGN PREPEND LINKER:--require-defined=)
  target_link_options(weigh_${name} PRIVATE LINKER:-e,${entry},-u,${entry} ${ARGN})
endfunction()

add_weight(s8 nnpool::cmsis_nn arm_max_pool_s8 arm_avgpool_s8)
add_weight(s8_max nnpool::cmsis_nn arm_max_pool_s8)
add_weight(s16 nnpool::cmsis_nn arm_max_pool_s16 arm_avgpool_s16)
add_weight(f32 nnpool::cmsis_nn arm_max_pool_f32 arm_avg_pool_f32)
add_weight(c_api_s8 nnpool::firmware nnpool_max_s8 nnpool_average_s8)
add_weight(nnom_q7 nnpool::nnom nnpool_nnom_attach_q7)
add_weight(tflm_int8 nnpool::tflm
  _ZN6nnpool4tflm25Register_MAX_POOL_2D_INT8Ev _ZN6nnpool4tflm29Register_AVERAGE_POOL_2D_INT8Ev)
