/* Data and stack lie between the two free ends of RAM. The toolchain file gives board_ram_end. */
MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 256K
  RAM (rw) : ORIGIN = 0x20030000, LENGTH = 128K
}
ENTRY(board_reset)
board_low_room = 0x20000000;
board_high_room = board_ram_end - 192K;
board_stack = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .init_array : { KEEP(*(.init_array*)) } > FLASH
  .data : { board_data = .; *(.data*) board_data_end = .; } > RAM AT > FLASH
  board_data_image = LOADADDR(.data);
  .bss : { *(.bss*) *(COMMON) board_bss_end = .; } > RAM
}
ASSERT(SIZEOF(.init_array) == 0, "a static constructor was linked")
