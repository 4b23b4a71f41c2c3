// LiteRT: a compiled model on the job's own memory, with its XNNPACK delegate and with its
// built-in kernels.
#include <cstring>
#include <memory>
#include <utility>

#include "peers/litert_model.h"

// The package has the library but no headers. These follow litert/c, with every handle a pointer;
// each function that returns a status gives 0 for success.
extern "C" {
struct LiteRtIntegerOption {
  int tag;
  alignas(8) int type;
  int64_t value;
};
struct LiteRtTensorType {
  int element_type;
  unsigned rank;
  int32_t dimensions[8];
  uint32_t strides[8];
};
int LiteRtCreateEnvironment(int count, const LiteRtIntegerOption* options, void** environment);
int LiteRtCreateModelFromBuffer(void* environment, const void* data, size_t bytes, void** model);
int LiteRtCreateOptions(void** options);
int LiteRtSetOptionsHardwareAccelerators(void* options, int accelerators);
int LiteRtCreateOpaqueOptions(const char* name, void* text, void (*release)(void*), void** opaque);
int LiteRtAddOpaqueOptions(void* options, void* opaque);
int LiteRtCreateCompiledModel(void* environment, void* model, void* options, void** compiled);
int LiteRtCreateTensorBufferFromHostMemory(const LiteRtTensorType* type, void* data, size_t bytes,
                                           void (*release)(void*), void** buffer);
int LiteRtRunCompiledModel(void* compiled, size_t signature, size_t input_count, void** inputs,
                           size_t output_count, void** outputs);
void LiteRtDestroyTensorBuffer(void* buffer);
void LiteRtDestroyCompiledModel(void* compiled);
void LiteRtDestroyOptions(void* options);
void LiteRtDestroyModel(void* model);
}

namespace nnpool::bench {
namespace {

constexpr int kCpu = 1;
constexpr LiteRtIntegerOption kOnlyCpu = {24, 2, kCpu};
constexpr LiteRtIntegerOption kSilent = {25, 2, 4};
/// In the order of `Type`.
constexpr int kElementTypes[] = {1, 10, 19, 11, 3, 9, 7};
/// XNNPACK may read this far past a tensor, and LiteRT wants to be told that it can.
constexpr size_t kSpareBytes = 128;
constexpr std::pair<const char*, const char*> kModes[] = {
    {"XNNPACK", ""}, {"built-in", "kernel_mode = \"builtin\""}};

void* environment() {
  static void* const shared = [] {
    const LiteRtIntegerOption options[] = {kOnlyCpu, kSilent};
    void* created = nullptr;
    LiteRtCreateEnvironment(2, options, &created);
    return created;
  }();
  return shared;
}

class Compiled {
 public:
  explicit Compiled(std::vector<uint8_t> bytes) : bytes_(std::move(bytes)) {}
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;

  ~Compiled() {
    if (compiled_ != nullptr) LiteRtDestroyCompiledModel(compiled_);
    if (input_ != nullptr) LiteRtDestroyTensorBuffer(input_);
    if (output_ != nullptr) LiteRtDestroyTensorBuffer(output_);
    if (options_ != nullptr) LiteRtDestroyOptions(options_);
    if (model_ != nullptr) LiteRtDestroyModel(model_);
  }

  /// Whether LiteRT accepts the model and runs it. `settings` is TOML.
  bool prepare(const Job& job, const std::string& settings) {
    void* opaque = nullptr;
    return LiteRtCreateModelFromBuffer(environment(), bytes_.data(), bytes_.size(), &model_) == 0 &&
           LiteRtCreateOptions(&options_) == 0 &&
           LiteRtSetOptionsHardwareAccelerators(options_, kCpu) == 0 &&
           LiteRtCreateOpaqueOptions("cpu_options", strdup(settings.c_str()), std::free, &opaque) ==
               0 &&
           LiteRtAddOpaqueOptions(options_, opaque) == 0 &&
           LiteRtCreateCompiledModel(environment(), model_, options_, &compiled_) == 0 &&
           wrap(job.pooling, &Axis::size, job.input, job.input_bytes(), input_) &&
           wrap(job.pooling, &Axis::output_size, job.output, job.output_bytes(), output_) && run();
  }

  bool run() { return LiteRtRunCompiledModel(compiled_, 0, 1, &input_, 1, &output_) == 0; }

 private:
  static bool wrap(const Pooling& pooling, Index Axis::*size, void* data, size_t bytes,
                   void*& buffer) {
    LiteRtTensorType type = {kElementTypes[static_cast<int>(pooling.type)], 4, {}, {}};
    const Integers shape = dimensions(pooling, size, pooling.layout);
    std::copy(shape.begin(), shape.end(), type.dimensions);
    return LiteRtCreateTensorBufferFromHostMemory(&type, data, bytes + kSpareBytes, nullptr,
                                                  &buffer) == 0;
  }

  std::vector<uint8_t> bytes_;
  void* model_ = nullptr;
  void* options_ = nullptr;
  void* compiled_ = nullptr;
  void* input_ = nullptr;
  void* output_ = nullptr;
};

Setups set_up(const Job& given) {
  Job job = given;
  Pooling& pooling = job.pooling = as_rows(given.pooling);
  if (pooling.rank != 2 || pooling.layout != Layout::channels_last || is_adaptive(pooling) ||
      is_dilated(pooling) || job.indices != nullptr || pooling.type == Type::f64 ||
      pooling.type == Type::bf16) {
    return {};
  }
  Setups setups;
  for (const LiteModel& model : lite_models(pooling)) {
    for (const auto& [mode, setting] : kModes) {
      const auto compiled = std::make_shared<Compiled>(model.bytes);
      if (compiled->prepare(job, "num_threads = " + std::to_string(job.threads) + "\n" + setting)) {
        setups.push_back({model.name + ", " + mode, [compiled] { compiled->run(); }});
      }
    }
  }
  return setups;
}

}  // namespace
}  // namespace nnpool::bench

void nnpool_bench_peer(nnpool::bench::Peer& peer) {
  peer = {NNPOOL_LITERT_VERSION, nnpool::bench::set_up};
}
