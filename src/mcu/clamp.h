// The pass that clamps an integer layer's output, after its kernels have run.
#ifndef NNPOOL_MCU_CLAMP_H_
#define NNPOOL_MCU_CLAMP_H_

#include "mcu/lanes/target.h"
#include NNPOOL_LANES

#include "mcu/kernels.h"
#include "mcu/sweeps.h"

namespace nnpool::mcu {

template <typename T>
void clamp_output(const Layer& layer) noexcept {
  auto to = reinterpret_cast<Address>(layer.output);
  const Index count =
      layer.images * layer.channels * layer.rows.output_size * layer.columns.output_size;
  const Range<int32_t> range = layer.integer_clamp;
  const auto pass = [&](auto lanes, Index vectors, bool both) __attribute__((always_inline)) {
    constexpr Step kBytes = decltype(lanes)::kLanes * sizeof(T);
    const auto low = lanes.splat(range.low);
    const auto high = lanes.splat(range.high);
    repeat(
        vectors, to, kBytes, NNPOOL_BODY {
          const auto raised = lanes.max(lanes.load(at(to)), low);
          lanes.store(at(to), both ? lanes.min(raised, high) : raised);
          to = opaque(to + kBytes);
        });
  };
  constexpr size_t kLanes = Order<T>::kLanes;
  const Index vectors = to % Order<T>::kAlignment == 0 ? count / kLanes : 0;
  const Index rest = count - vectors * kLanes;
  if (vectors != 0) {
    // A ReLU has no upper bound: there, one more than the bound wraps.
    const bool only_below = !kCompact && static_cast<T>(range.high + 1) < range.high;
    only_below ? pass(Order<T>(kLanes), vectors, false) : pass(Order<T>(kLanes), vectors, true);
  }
  if (rest != 0) pass(NarrowOrder<T>(rest), kPartialVectors ? 1 : rest, true);
}

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_CLAMP_H_
