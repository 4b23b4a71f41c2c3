// The routes through the CMSIS 5 drop-in, whose s8 functions the build renames.
#include "mcu/call.h"

#include "cmsis_5_abi.h"

namespace nnpool::testing {

int perform_cmsis_5(const Call& call, int8_t* input, int8_t* output) {
  const CallAxis& y = call.rows;
  const CallAxis& x = call.columns;
  const bool max = call.reduction == Reduction::max;
  if (call.route == Route::cmsis_q7) {
    (max ? arm_maxpool_q7_HWC : arm_avepool_q7_HWC)(input, x.size, call.channels, x.window,
                                                    x.pad_before, x.stride, x.output_size, nullptr,
                                                    output);
    return 0;
  }
  const auto with = [&](auto pool) {
    return pool(y.size, x.size, y.output_size, x.output_size, y.stride, x.stride, y.window,
                x.window, y.pad_before, x.pad_before, call.integer_clamp.low,
                call.integer_clamp.high, call.channels, input, nullptr, output);
  };
  if (!max) return with(arm_avgpool_s8);
  return with(call.route == Route::cmsis_5_opt ? arm_max_pool_s8_opt : arm_max_pool_s8);
}

}  // namespace nnpool::testing
