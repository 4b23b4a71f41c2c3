// A QEMU plugin that counts, by kind, the instructions of a one-thread AArch64 program.
#include <unistd.h>

#include <cstring>

#include "counts.h"

// Debian 12 has no package with qemu-plugin.h. These follow it at version 1 (QEMU 6.0 to 8.2).
#pragma GCC visibility push(default)
extern "C" {
using Id = uint64_t;
using OnSystemCall = void (*)(Id, unsigned cpu, int64_t number, uint64_t first, uint64_t, uint64_t,
                              uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
void qemu_plugin_register_vcpu_syscall_cb(Id id, OnSystemCall callback);
void qemu_plugin_register_vcpu_tb_trans_cb(Id id, void (*callback)(Id, void* block));
void qemu_plugin_register_vcpu_tb_exec_inline(void* block, int operation, void* at, uint64_t value);
size_t qemu_plugin_tb_n_insns(const void* block);
void* qemu_plugin_tb_get_insn(const void* block, size_t index);
const void* qemu_plugin_insn_data(const void* instruction);

int qemu_plugin_version = 1;
int qemu_plugin_install(Id id, const void* info, int count, char** arguments);
}
#pragma GCC visibility pop

namespace nnpool::bench {
namespace {

constexpr int kAdd = 0;

Counts counts;

bool is_vector(uint32_t word) {
  return (word & 0x1E000000) == 0x0E000000 ||  // Advanced SIMD data processing.
         (word & 0xBF000000) == 0x0C000000 ||  // LD1 to LD4 and ST1 to ST4 of whole registers.
         (word & 0xFE800000) == 0x3C800000 ||  // LDR and STR of 16 bytes.
         (word & 0xFE800000) == 0xFC000000 ||  // The same of 8, as before a widening.
         (word & 0xFE000000) == 0xAC000000 ||  // LDP and STP of 16 bytes.
         (word & 0xFE000000) == 0x6C000000;    // The same of 8.
}

bool is_scalar(uint32_t word) {
  const bool lane_access = (word & 0xBF000000) == 0x0D000000;
  const bool broadcasts = (word & 0xC000) == 0xC000;
  const uint32_t move = word & 0xBFE0FC00;
  return (word & 0xBE000000) == 0x38000000 ||  // LDR and STR of an 8-bit or 16-bit integer.
         (word & 0xFE800000) == 0x3C000000 ||  // The same of a B register,
         (word & 0xFE000000) == 0x7C000000 ||  // of an H register,
         (word & 0xFE000000) == 0xBC000000 ||  // of an S register,
         (word & 0xFE000000) == 0x2C000000 ||  // and of two.
         (word & 0x1E000000) == 0x1E000000 ||  // Scalar floating point, which shows f64 too.
         (lane_access && !broadcasts) ||       // LD1 to LD4 and ST1 to ST4 of one lane.
         move == 0x0E001C00 || move == 0x0E002C00 || move == 0x0E003C00;  // INS, SMOV and UMOV.
}

void on_translation(Id /*id*/, void* block) {
  Counts in_block;
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
    uint32_t word = 0;
    std::memcpy(&word, qemu_plugin_insn_data(qemu_plugin_tb_get_insn(block, i)), sizeof word);
    ++(is_scalar(word) ? in_block.scalar : is_vector(word) ? in_block.vector : in_block.other);
  }
  qemu_plugin_register_vcpu_tb_exec_inline(block, kAdd, &counts.vector, in_block.vector);
  qemu_plugin_register_vcpu_tb_exec_inline(block, kAdd, &counts.scalar, in_block.scalar);
  qemu_plugin_register_vcpu_tb_exec_inline(block, kAdd, &counts.other, in_block.other);
}

void on_system_call(Id, unsigned, int64_t number, uint64_t descriptor, uint64_t, uint64_t, uint64_t,
                    uint64_t, uint64_t, uint64_t, uint64_t) {
  if (number != kCountsCall) return;
  if (write(static_cast<int>(descriptor), &counts, sizeof counts) > 0) counts = {};
}

}  // namespace
}  // namespace nnpool::bench

int qemu_plugin_install(Id id, const void* /*info*/, int /*count*/, char** /*arguments*/) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, nnpool::bench::on_translation);
  qemu_plugin_register_vcpu_syscall_cb(id, nnpool::bench::on_system_call);
  return 0;
}
