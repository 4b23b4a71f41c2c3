# A firmware project like a user's: its own toolchain file (../board/toolchain.cmake), and nnpool by
# add_subdirectory. It builds the test firmware, the examples and the benchmark's programs.
cmake_minimum_required(VERSION 3.21)
project(firmware C CXX)

set(NNPOOL ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
add_subdirectory(${NNPOOL} nnpool)
include(../routes.cmake)

set(CMAKE_C_LINK_EXECUTABLE "${BOARD_LINK} <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
set(CMAKE_CXX_LINK_EXECUTABLE ${CMAKE_C_LINK_EXECUTABLE})
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")
add_compile_options(-ffunction-sections $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)

add_library(board OBJECT ${tests}/board/board.c)
target_include_directories(board PUBLIC ${tests}/board)
target_compile_definitions(board PRIVATE BOARD_MHZ=${BOARD_MHZ} INTERFACE BOARD_LANES="${BOARD_LANES}")
set(board_options -T${tests}/board/board.ld -Wl,--defsym=board_ram_end=${BOARD_RAM_END})
target_link_options(board INTERFACE ${board_options})

function(add_firmware name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE board ${ARGN})
  target_include_directories(${name} PRIVATE ${NNPOOL}/tests ${tests}/standins)
endfunction()

add_firmware(runner runner.cc mcu_routes nnpool::firmware)

add_firmware(example example.c)
target_link_libraries(example PRIVATE nnpool::cmsis_nn)
add_firmware(example_5 example_5.c)
target_link_libraries(example_5 PRIVATE nnpool::cmsis_5)
add_firmware(example_cpp example.cc)
target_link_libraries(example_cpp PRIVATE nnpool::firmware)
target_link_libraries(example_cpp PRIVATE nnpool::tflm)
add_firmware(example_nnom example_nnom.c)
target_link_libraries(example_nnom PRIVATE nnpool::nnom)

# `run PROGRAM` runs it in the current folder. `link ARGUMENTS` builds a program for this board.
list(JOIN BOARD " " machine)
list(JOIN board_options " " board_options)
set(executable FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
file(GENERATE OUTPUT run CONTENT "#!/bin/sh
exec timeout 300 qemu-system-arm -M ${machine} -display none -monitor none -serial none -nic none \\
  -semihosting-config enable=on,target=native -icount shift=7,align=off,sleep=off -kernel \"$1\"
" ${executable})
file(GENERATE OUTPUT link CONTENT "#!/bin/sh
exec ${BOARD_LINK} -O2 ${board_options} -I${tests}/board -I${dropin}/cmsis_nn \\
  $<TARGET_OBJECTS:board> \"$@\"
" ${executable})

add_subdirectory(${NNPOOL}/bench/mcu bench)
