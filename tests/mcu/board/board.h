// What the test and benchmark firmware need of a QEMU board: the host's files, an instruction
// counter and a stack gauge.
#ifndef NNPOOL_TESTS_MCU_BOARD_H_
#define NNPOOL_TESTS_MCU_BOARD_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The program. It reads the file `calls` and writes the file `results`, in QEMU's folder.
void board_main(void);

/// Tells whether there were that many bytes left.
bool board_read(void* to, size_t bytes);
void board_write(const void* from, size_t bytes);

/// Fails the run unless the condition holds.
void board_expect(bool condition);

/// Free memory at the two ends of RAM, `BOARD_ROOM` bytes each. A read beyond an end faults.
#define BOARD_ROOM (192 * 1024)
extern uint8_t board_low_room[];
extern uint8_t board_high_room[];

typedef struct {
  uint32_t instructions;
  uint32_t stack_bytes;
} board_cost;

/// What `call(argument)` costs, beyond what a function that does nothing does.
board_cost board_measure(void (*call)(void*), void* argument);

#ifdef __cplusplus
}
#endif

#endif  // NNPOOL_TESTS_MCU_BOARD_H_
