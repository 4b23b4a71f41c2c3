// The examples of the native C++ API and of the TFLite Micro drop-in, as the docs show them.
#include "board.h"
#include "nnpool/firmware.h"
#include "nnpool_tflm.h"

namespace {

struct Resolver {
  int added = 0;
  void AddMaxPool2D(const TFLMRegistration& op) { added += op.invoke != nullptr ? 1 : 0; }
  void AddAveragePool2D(const TFLMRegistration& op) { AddMaxPool2D(op); }
  void AddL2Pool2D(const TFLMRegistration& op) { AddMaxPool2D(op); }
};

}  // namespace

void board_main() {
  const int8_t input[] = {1, 2, 3, 4};
  int8_t output[2];

  nnpool::Options options;
  options.like = nnpool::Runtime::nnom;
  options.kernel = 3;
  options.stride = 2;
  options.padding = nnpool::Padding::same;
  nnpool::Pooling pooling;
  nnpool::Status status = nnpool::resolve({nnpool::Type::s8, "wc", {4, 1}}, options, pooling);
  if (status.ok()) status = nnpool::max_pool(pooling, input, output);

  board_expect(status.ok() && output[0] == 2 && output[1] == 4);
  board_expect(nnpool::average_pool(pooling, input, output).cause == nnpool::Cause::unsupported);

  Resolver resolver;
  resolver.AddMaxPool2D(nnpool::tflm::Register_MAX_POOL_2D());
  resolver.AddAveragePool2D(nnpool::tflm::Register_AVERAGE_POOL_2D());
  resolver.AddL2Pool2D(nnpool::tflm::Register_L2_POOL_2D());
  board_expect(resolver.added == 3);
}
