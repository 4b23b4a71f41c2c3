// The drop-ins' check of sizes and buffers. Their rules are constants, which mcu.h checks while
// compiling; what is left is the same for all of them, so a firmware links it once.
#include "mcu/lanes/target.h"

#include "mcu/mcu.h"

namespace nnpool::mcu {

NNPOOL_FLAT bool check_and_pool(const Layer& layer, const Family& family) noexcept {
  // An element of several bytes is as many channels of one byte.
  static constexpr Pooling kBytes = [] {
    Pooling pooling;
    pooling.type = Type::u8;
    return pooling;
  }();
  Pooling pooling = kBytes;
  pooling.empty_window = layer.needs_cells ? EmptyWindow::refuse : EmptyWindow::identity;
  pooling.batch = layer.images;
  pooling.channels = layer.channels;
  pooling.axes[0] = given_axis(layer.rows.size, layer.rows.output_size, layer.rows.window,
                               layer.rows.stride, layer.rows.pad_before);
  pooling.axes[1] = given_axis(layer.columns.size, layer.columns.output_size, layer.columns.window,
                               layer.columns.stride, layer.columns.pad_before);
  const auto addresses =
      reinterpret_cast<Address>(layer.input) | reinterpret_cast<Address>(layer.output);
  if (addresses & (family.input_size - 1) || !multiply(pooling.channels, family.input_size) ||
      !check<2>(pooling).ok() || check_buffers(pooling, layer.input, layer.output) != Cause::ok) {
    return false;
  }
  pool_blocks(layer, family);
  return true;
}

}  // namespace nnpool::mcu
