#include "c_setup.h"

#include <memory>
#include <stdexcept>

#include "nnpool/c_api.h"
#include "spelling.h"

namespace nnpool::bench {
namespace {

nnpool_sizes sizes(const Integers& values) {
  nnpool_sizes result = {{}, static_cast<int>(values.size())};
  std::copy(values.begin(), values.end(), result.values);
  return result;
}

}  // namespace

Setup c_setup(const Job& job) {
  // By layout, then by rank.
  constexpr const char* kLetters[][kMaxRank] = {{"nwc", "nhwc", "ndhwc"}, {"ncw", "nchw", "ncdhw"}};
  const Pooling& pooling = job.pooling;
  const nnpool_tensor input = {static_cast<int>(pooling.type),
                               kLetters[static_cast<int>(pooling.layout)][pooling.rank - 1],
                               sizes(dimensions(pooling, &Axis::size, pooling.layout))};
  const nnpool_range clamp = {pooling.float_clamp.low, pooling.float_clamp.high};
  const nnpool_quantization quantization = {pooling.output.scale, pooling.output.zero_point};
  nnpool_options options = {};
  options.reduction = static_cast<int>(pooling.reduction);
  if (is_adaptive(pooling)) {
    options.output_size = sizes(per_axis(pooling, &Axis::output_size));
  } else {
    options.kernel = sizes(per_axis(pooling, &Axis::window));
    options.stride = sizes(per_axis(pooling, &Axis::stride));
    options.dilation = sizes(per_axis(pooling, &Axis::dilation));
    options.pad_before = sizes(per_axis(pooling, &Axis::pad_before));
    options.pad_after = sizes(per_axis(pooling, &Axis::pad_after));
  }
  if (pooling.reduction == Reduction::lp) options.p = pooling.p;
  if (clamps(pooling)) options.clamp = &clamp;
  if (requantizes(pooling)) options.output_quantization = &quantization;
  options.return_indices = job.indices != nullptr;
  nnpool_execution execution = {};
  execution.threads = job.threads;

  nnpool_plan* created = nullptr;
  const nnpool_status status = nnpool_plan_create(&input, &options, &execution, &created);
  if (status != NNPOOL_OK) throw std::runtime_error(nnpool_status_message(status));
  const std::shared_ptr<nnpool_plan> plan(created, nnpool_plan_destroy);
  const nnpool_buffers buffers = {job.input,          job.input_bytes(), job.output,
                                  job.output_bytes(), job.indices,       job.index_bytes()};
  return {nnpool_plan_describe(created)->kernel,
          [plan, buffers] { static_cast<void>(nnpool_plan_run(plan.get(), &buffers)); }};
}

}  // namespace nnpool::bench
