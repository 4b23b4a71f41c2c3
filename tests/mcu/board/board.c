// Start-up and semihosting for the three QEMU boards.
#include "board.h"

#include <string.h>

#define REGISTER(address) (*(volatile uint32_t*)(address))
#define CPACR REGISTER(0xE000ED88)
#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)
#define SYSTICK_VALUE REGISTER(0xE000E018)

enum { SYS_OPEN = 1, SYS_WRITE0 = 4, SYS_WRITE = 5, SYS_READ = 6, SYS_EXIT = 0x18 };

extern uint8_t board_data[], board_data_end[], board_data_image[], board_bss_end[], board_stack[];

static uintptr_t calls_file;
static uintptr_t results_file;

static uintptr_t semihost(uintptr_t operation, const void* argument) {
  register uintptr_t r0 __asm__("r0") = operation;
  register const void* r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

/// QEMU exits with 0 if there is no complaint.
static void stop(const char* complaint) {
  if (complaint != NULL) semihost(SYS_WRITE0, complaint);
  semihost(SYS_EXIT, (const void*)(complaint == NULL ? 0x20026 : 0x20023));
}

void board_expect(bool condition) {
  if (!condition) stop("an expectation failed\n");
}

static uintptr_t transfer(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third) {
  const uintptr_t arguments[3] = {first, second, third};
  return semihost(operation, arguments);
}

bool board_read(void* to, size_t bytes) {
  return bytes == 0 || transfer(SYS_READ, calls_file, (uintptr_t)to, bytes) == 0;
}

void board_write(const void* from, size_t bytes) {
  if (bytes != 0) transfer(SYS_WRITE, results_file, (uintptr_t)from, bytes);
}

static volatile uint32_t wraps;
static void count_wrap(void) { ++wraps; }

/// Under `-icount shift=7` an instruction takes 128 ns, and SysTick counts at `BOARD_MHZ`. Its
/// wrap, every few million instructions, adds the few of `count_wrap`.
__attribute__((noinline)) static board_cost measure(void (*call)(void*), void* argument) {
  enum { kWatched = 1024, kPaint = 0x5AC3A53C };
  volatile uint32_t* top;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (int i = 1; i <= kWatched; ++i) top[-i] = kPaint;
  SYSTICK_RELOAD = 0xFFFFFF;
  SYSTICK_VALUE = 0;
  SYSTICK_CONTROL = 7;
  while (SYSTICK_VALUE == 0) continue;
  wraps = 0;
  const uint32_t start = SYSTICK_VALUE;
  call(argument);
  const uint32_t end = SYSTICK_VALUE;
  SYSTICK_CONTROL = 0;
  const uint64_t ticks = ((uint64_t)wraps << 24) + start - end;
  int used = kWatched;
  while (used > 0 && top[-used] == kPaint) --used;
  return (board_cost){(ticks * 125 + 8 * BOARD_MHZ) / (16 * BOARD_MHZ), 4 * used};
}

static void nothing(void* argument) { (void)argument; }

board_cost board_measure(void (*call)(void*), void* argument) {
  board_cost cost = measure(call, argument);
  cost.instructions -= measure(nothing, NULL).instructions;
  return cost;
}

static void fault(void) { stop("the processor faulted\n"); }

void board_reset(void) {
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
  CPACR = 0xF << 20;
  __asm__ volatile("dsb\n\tisb" ::: "memory");
#endif
  memcpy(board_data, board_data_image, board_data_end - board_data);
  memset(board_data_end, 0, board_bss_end - board_data_end);
  calls_file = transfer(SYS_OPEN, (uintptr_t) "calls", 1, 5);
  results_file = transfer(SYS_OPEN, (uintptr_t) "results", 5, 7);
  board_main();
  stop(NULL);
}

__attribute__((section(".vectors"), used)) static void* const kVectors[] = {
    board_stack, board_reset, fault, fault, fault, fault, fault, [15] = count_wrap};
