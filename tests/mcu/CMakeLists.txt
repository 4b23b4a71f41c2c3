# The firmware's entry points, built for the host with the portable lanes. With NNPOOL_MCU_BOARD set
# to a build of firmware/, `mcu_test` makes the same calls on that board instead.
include(${nnpool_SOURCE_DIR}/cmake/firmware.cmake)
include(routes.cmake)

# On a host these kernels take far longer to compile than to run.
target_compile_options(nnpool_firmware PRIVATE $<$<CONFIG:Release>:-O1>)

add_library(mcu_test_support STATIC EXCLUDE_FROM_ALL meaning.cc trial.cc)
nnpool_target(mcu_test_support)
target_include_directories(mcu_test_support PUBLIC ${nnpool_SOURCE_DIR}/tests)
target_compile_options(mcu_test_support PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(mcu_test_support PUBLIC mcu_routes nnpool_test_support)

nnpool_add_test(mcu_test
  SOURCES arguments_test.cc faults_test.cc layers_test.cc LIBRARIES mcu_test_support)
target_include_directories(mcu_test PRIVATE standins ${dropin}/cmsis_nn ${dropin}/tflm)
nnpool_add_test(mcu_division_test SOURCES division_test.cc)

# Only clang can build this: `make fuzz-mcu` does.
add_executable(mcu_fuzz EXCLUDE_FROM_ALL mcu_fuzz.cc)
nnpool_target(mcu_fuzz)
target_link_libraries(mcu_fuzz PRIVATE mcu_test_support)
target_link_options(mcu_fuzz PRIVATE -fsanitize=fuzzer)
