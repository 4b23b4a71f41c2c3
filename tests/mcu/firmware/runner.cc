// The test firmware: makes each call of the file `calls`, and reports what it did. One side of the
// input touches an end of RAM, so a stray read faults.
#include <string.h>

#include "board.h"
#include "mcu/call.h"

namespace nnpool::testing {
namespace {

constexpr size_t kMargin = 64;

uint32_t hash(const uint8_t* bytes, size_t count) {
  uint32_t value = 0;
  for (size_t i = 0; i < count; ++i) value = value * 31 + bytes[i];
  return value;
}

void run(const Call& call) {
  const size_t gap = call.gap * size_of(call.type);
  uint8_t* input = call.at_back != 0 ? board_high_room + BOARD_ROOM - gap - call.input_bytes
                                     : board_low_room + gap;
  uint8_t* room = call.at_back != 0 ? board_low_room : board_high_room;
  uint8_t* output = room + kMargin + (call.gap / 2) * size_of(output_type(spelled_layer(call)));
  uint8_t* after = output + call.output_bytes;
  board_read(input, call.input_bytes);
  memset(room, kCanary, after + kMargin - room);

  const auto surroundings = [&] {
    return hash(input, call.input_bytes) ^
           (hash(output - kMargin, kMargin) + 3 * hash(after, kMargin));
  };
  const uint32_t before = surroundings();
  const int status = perform(call, input, output);
  const Report report = {status, surroundings() == before ? 1 : 0};
  board_write(&report, sizeof report);
  board_write(output, call.output_bytes);
}

}  // namespace
}  // namespace nnpool::testing

void board_main() {
  for (nnpool::testing::Call call; board_read(&call, sizeof call);) nnpool::testing::run(call);
}
