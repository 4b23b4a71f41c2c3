// Any arguments, to any firmware entry point, are refused cleanly or match the reference.
#include <fuzzer/FuzzedDataProvider.h>

#include "core/geometry.h"
#include "mcu/trial.h"
#include "support/fuzzing.h"
#include "support/random.h"

namespace nnpool::testing {
namespace {

/// Mostly small, so that most layers are sound; now and then anything.
int32_t number(FuzzedDataProvider& data, int32_t usual) {
  const auto byte = data.ConsumeIntegral<uint8_t>();
  if (byte < 240) return usual + byte % (byte < 200 ? 6 : 40);
  return byte < 248 ? data.ConsumeIntegral<int8_t>() : data.ConsumeIntegral<int32_t>();
}

template <typename Enum>
void choose(FuzzedDataProvider& data, Enum& value, int count) {
  value = static_cast<Enum>(data.ConsumeIntegralInRange(0, count - 1));
}

Call any_call(FuzzedDataProvider& data) {
  Call call;
  choose(data, call.route, 8);
  choose(data, call.type, 7);
  choose(data, call.reduction, 5);
  call.channels = number(data, 1);
  for (CallAxis* a : {&call.rows, &call.columns}) {
    *a = {number(data, 1), number(data, 1), number(data, 1),
          number(data, 1), number(data, 0), number(data, 0)};
  }
  call.batch = number(data, 1);
  choose(data, call.layout, 3);
  choose(data, call.padding, 6);
  for (uint8_t* flag :
       {&call.flat, &call.global, &call.configured, &call.at_back, &call.ceil_mode}) {
    *flag = data.ConsumeBool();
  }
  choose(data, call.gap, 4);
  const bool own_sizes = data.ConsumeBool();
  choose(data, call.activation, 4);
  choose(data, call.divisor, 4);
  choose(data, call.rounding, 5);
  choose(data, call.nan, 3);
  choose(data, call.empty_window, 4);
  choose(data, call.arithmetic, 6);
  call.fixed_divisor = number(data, 1);
  call.output_shift = number(data, 0);
  call.quantization.zero_point = number(data, 0);
  const auto any_float = [&] {
    float value = 0;
    data.ConsumeData(&value, sizeof value);
    return value;
  };
  if (data.ConsumeBool()) call.quantization.scale = any_float();
  if (data.ConsumeBool()) call.integer_clamp = {number(data, -3), number(data, 0)};
  if (data.ConsumeBool()) call.float_clamp = {any_float(), any_float()};
  call.columns.dilation = number(data, 1);
  choose(data, call.mishap, 6);
  call = expressible(call);
  if (!own_sizes) set_output_sizes(call);
  return call;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  FuzzedDataProvider data(bytes, size);
  const Call call = any_call(data);
  const std::optional<Pooling> layer = meaning(call);
  // A sound layer needs its buffers. The divisor is what a 32-bit `Index` can hold.
  if (layer && (input_count(*layer) > 20000 || output_count(*layer) > 20000 ||
                output_count(*layer) * most_cells(*layer) > 200000 ||
                (!is_extreme(layer->reduction) && largest_divisor(*layer) > INT32_MAX))) {
    return 0;
  }
  std::vector<Trial> trials = {Trial(call)};
  Random random(size);
  if (layer) trials[0].input = random_input(random, *layer);
  run(trials);
  const std::string fault = trials[0].fault();
  require(fault.empty(), fault);
  return 0;
}

}  // namespace nnpool::testing
