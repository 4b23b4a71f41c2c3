// libFuzzer on the C API: any arguments are refused with nothing written, or give the reference's
// result. Each buffer is a heap block of its exact size, so the address sanitizer guards it.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "api/c_plan.h"
#include "support/compare.h"
#include "support/fuzzing.h"
#include "support/random.h"

namespace nnpool::testing {
namespace {

/// Draws arguments that are mostly plausible and at times anything at all. An input that has run
/// out draws zeros, which mean "not given", so short inputs are valid layers.
class Arguments {
 public:
  Arguments(const uint8_t* data, size_t size) : data_(data, size) {}

  uint8_t byte() { return data_.ConsumeIntegral<uint8_t>(); }
  bool rarely() { return byte() >= 240; }
  bool sometimes() { return byte() >= 176; }

  /// Below `count`, or rarely any `int`.
  int choice(int count) {
    const uint8_t drawn = byte();
    return drawn == 255 ? data_.ConsumeIntegral<int>() : drawn % count;
  }

  nnpool_tensor tensor() {
    static constexpr const char* kLayouts[] = {"nhwc", "nchw", "hwc",   "hw",    "ncw",
                                               "wc",   "w",    "ndhwc", "ncdhw", nullptr};
    nnpool_tensor tensor = {choice(7), data_.PickValueInArray(kLayouts), {}};
    if (tensor.layout == nullptr && sometimes()) {
      layout_ = data_.ConsumeRandomLengthString(7);
      tensor.layout = layout_.c_str();
    }
    const int letters = tensor.layout == nullptr ? 0 : static_cast<int>(std::strlen(tensor.layout));
    rank_ = static_cast<int>(std::count_if(tensor.layout, tensor.layout + letters,
                                           [](char c) { return c != 'n' && c != 'c'; }));
    tensor.shape = sizes(letters, 1);
    return tensor;
  }

  nnpool_options options() {
    nnpool_options options = {};
    options.reduction = choice(6);
    options.like = choice(9);
    draw_windows(options);
    draw_arithmetic(options);
    options.return_indices = rarely();
    if (options.return_indices) options.index_order = choice(6);
    return options;
  }

  /// Overwrites the start of `bytes` with what is left of the fuzzer's input.
  void spill(Bytes& bytes) { data_.ConsumeData(bytes.data(), bytes.size()); }

 private:
  /// Mostly small, at times near a power of two, rarely anything.
  Index number(Index least) {
    const uint8_t drawn = byte();
    if (drawn < 160) return least + drawn % 4;
    if (drawn < 208) return least + drawn % 16;
    if (drawn < 240) return byte();
    if (drawn < 252) return (Index{1} << byte() % 63) + byte() % 5 - 2;
    return data_.ConsumeIntegral<Index>();
  }

  nnpool_sizes sizes(int count, Index least) {
    nnpool_sizes drawn = {{}, byte() == 255 ? choice(7) : count};
    for (int i = 0; i < std::min(count, 5); ++i) drawn.values[i] = number(least);
    return drawn;
  }

  nnpool_sizes per_axis(Index least) { return sizes(sometimes() ? rank_ : 1, least); }

  /// A small multiple of a quarter, or rarely any bits.
  template <typename Float>
  Float real() {
    Float value = static_cast<Float>(static_cast<int8_t>(byte())) / 4;
    if (rarely()) data_.ConsumeData(&value, sizeof value);
    return value;
  }

  void draw_windows(nnpool_options& options) {
    const uint8_t kind = byte();
    options.global = kind >= 224;
    if (kind >= 192 && (!options.global || rarely())) options.output_size = per_axis(1);
    if (kind >= 192 && !rarely()) return;
    options.kernel = per_axis(1);
    if (byte() >= 64) options.stride = per_axis(1);
    if (sometimes()) options.dilation = per_axis(1);
    if (sometimes()) options.padding = choice(5);
    if (sometimes()) options.pad_before = per_axis(0);
    if (sometimes()) options.pad_after = per_axis(0);
    options.ceil_mode = sometimes();
  }

  const nnpool_quantization* quantization(nnpool_quantization& drawn) {
    drawn = {real<float>(), static_cast<int32_t>(number(-2))};
    return &drawn;
  }

  void draw_arithmetic(nnpool_options& options) {
    options.count_padding = choice(3);
    options.rounding = choice(5);
    if (rarely()) options.divisor = number(1);
    if (rarely()) options.nan = choice(3);
    if (options.reduction == NNPOOL_LP || byte() == 255) options.p = real<double>();
    if (sometimes()) options.activation = choice(4);
    if (rarely()) {
      clamp_ = {real<double>(), 4 * real<double>()};
      options.clamp = &clamp_;
    }
    if (rarely()) options.quantization = quantization(input_quantization_);
    if (rarely()) options.output_quantization = quantization(output_quantization_);
    if (rarely()) options.fraction_bits = choice(17);
    if (rarely()) options.output_shift = choice(33);
  }

  FuzzedDataProvider data_;
  int rank_ = 0;
  std::string layout_;
  nnpool_range clamp_ = {};
  nnpool_quantization input_quantization_ = {};
  nnpool_quantization output_quantization_ = {};
};

/// The promise about floats holds while powers stay in f32's normal range, and do not cancel.
bool has_promised_value(const Pooling& layer) {
  if (layer.reduction != Reduction::lp) return true;
  const bool cancels =
      layer.arithmetic == Arithmetic::signed_powers && layer.p != 1 && layer.p != 2 && layer.p != 4;
  return layer.p >= 0.5 && layer.p <= 4 && !cancels;
}

void run(const nnpool_plan& plan, Arguments& arguments) {
  const Pooling& layer = plan.plan.pooling();
  const nnpool_plan_info& info = *nnpool_plan_describe(&plan);
  if (!is_quick(layer)) return;
  // A huge window or pad must cost no more than the tensors do.
  require(info.workspace_bytes <= (1U << 20) + 1024 * (info.input_bytes + info.output_bytes),
          "the workspace is out of proportion: " + describe(layer));

  const int slices = arguments.byte() % 4;
  const uint8_t short_buffer = arguments.byte();
  Random random(arguments.byte());
  Bytes input = random_input(random, layer);
  if (!is_float(layer.type) || is_extreme(layer.reduction)) arguments.spill(input);
  Bytes output(info.output_bytes, kUnwritten);
  Bytes indices(info.indices_bytes);
  Bytes workspace(info.workspace_bytes, std::byte{0xFF});
  nnpool_buffers buffers = {input.data(),  input.size(),   output.data(),
                            output.size(), indices.data(), indices.size()};

  if (short_buffer >= 254) {
    --(short_buffer == 255 ? buffers.input_bytes : buffers.output_bytes);
    require(nnpool_plan_run(&plan, &buffers) > 0, "a short buffer was accepted");
    require(output == Bytes(output.size(), kUnwritten), "a refusal wrote to the output");
    return;
  }
  if (slices == 0) require(nnpool_plan_run(&plan, &buffers) == NNPOOL_OK, "a run was refused");
  for (int index = 0; index < slices; ++index) {
    require(nnpool_plan_run_slice(&plan, &buffers, workspace.data(), workspace.size(), index,
                                  slices) == NNPOOL_OK,
            "a slice was refused");
  }
  if (!has_promised_value(layer)) return;
  const std::string difference = mismatch(layer, input.data(), output.data(), indices.data());
  require(difference.empty(), difference + " (" + info.kernel + ", " + info.instruction_set + ")");
}

using PlanPointer = std::unique_ptr<nnpool_plan, void (*)(nnpool_plan*)>;

PlanPointer create(const nnpool_tensor& tensor, const nnpool_options& options,
                   const nnpool_execution& execution) {
  nnpool_plan* plan = nullptr;
  const nnpool_status status = nnpool_plan_create(&tensor, &options, &execution, &plan);
  const std::string message = nnpool_status_message(status);
  require(status >= 0 && message != "unknown status", "not a clean refusal: " + message);
  require((plan != nullptr) == (status == NNPOOL_OK), "the plan disagrees with its status");
  return {plan, nnpool_plan_destroy};
}

void fuzz(const uint8_t* data, size_t size) {
  static const std::vector<std::string> kInstructionSets = instruction_sets();
  Arguments arguments(data, size);
  const nnpool_tensor tensor = arguments.tensor();
  const nnpool_options options = arguments.options();
  nnpool_execution execution = {};
  execution.threads = 1;
  execution.backend = NNPOOL_BACKEND_REFERENCE;
  const PlanPointer checked = create(tensor, options, execution);
  if (checked == nullptr) return;

  execution.backend = NNPOOL_BACKEND_CPU;
  const size_t set = arguments.byte() % 4;
  if (set < kInstructionSets.size()) execution.instruction_set = kInstructionSets[set].c_str();
  const PlanPointer plan = create(tensor, options, execution);
  require(plan != nullptr, "only the CPU back end refuses " + describe(checked->plan.pooling()));
  run(*plan, arguments);
}

}  // namespace
}  // namespace nnpool::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  nnpool::testing::fuzz(data, size);
  return 0;
}
