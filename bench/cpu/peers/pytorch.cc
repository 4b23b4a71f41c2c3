// PyTorch: ATen's operators, called from C++ in inference mode. Each writes into the job's output
// where it has such a form. 8-bit layers also run as quantised tensors.
#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/_make_per_tensor_quantized_tensor.h>
#include <ATen/ops/adaptive_avg_pool2d.h>
#include <ATen/ops/adaptive_max_pool2d.h>
#include <ATen/ops/amax.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/avg_pool3d.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/max_pool1d.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/max_pool2d_with_indices.h>
#include <ATen/ops/max_pool3d_with_indices.h>
#include <ATen/ops/mean.h>
#include <c10/core/InferenceMode.h>
#include <torch/version.h>

#include <numeric>

#include "spelling.h"

namespace nnpool::bench {
namespace {

/// In the order of `Type`.
constexpr at::ScalarType kScalarTypes[] = {at::kFloat, at::kHalf, at::kBFloat16, at::kDouble,
                                           at::kByte,  at::kChar, at::kShort};

/// The steps in memory of the dimensions in channels-first order, whatever the layout.
Integers strides(const Pooling& pooling, const Steps& steps) {
  Integers values = {steps.batch, steps.channel};
  values.insert(values.end(), std::end(steps.axes) - pooling.rank, std::end(steps.axes));
  return values;
}

/// A layer in PyTorch's terms. A 1-D layer is one row of a 2-D one, as it is inside PyTorch.
struct Call {
  Pooling pooling;
  at::Tensor x, y, indices;
  Integers kernel, stride, padding, dilation, bins, spatial;
  bool ceil_mode;

  explicit Call(const Job& job) : pooling(as_rows(job.pooling)), ceil_mode(overhangs(pooling)) {
    const at::ScalarType type = kScalarTypes[static_cast<int>(pooling.type)];
    x = at::from_blob(job.input, dimensions(pooling, &Axis::size, Layout::channels_first),
                      strides(pooling, input_steps(pooling, pooling.layout)), type);
    y = at::from_blob(job.output, dimensions(pooling, &Axis::output_size, Layout::channels_first),
                      strides(pooling, output_steps(pooling)), type);
    indices = at::empty_like(y, at::kLong);
    kernel = per_axis(pooling, &Axis::window);
    stride = per_axis(pooling, &Axis::stride);
    padding = per_axis(pooling, &Axis::pad_before);
    dilation = per_axis(pooling, &Axis::dilation);
    bins = per_axis(pooling, &Axis::output_size);
    spatial.resize(pooling.rank);
    std::iota(spatial.begin(), spatial.end(), 2);
    // PyTorch pads both sides alike; ceil mode can stand for more padding after.
    for (int a = 0; a < pooling.rank; ++a) {
      ceil_mode = ceil_mode || implied_pad_after(pooling.axes[a]) > padding[a];
    }
  }

  /// PyTorch would quietly replace an output of another size.
  [[nodiscard]] bool gives_output_size() const {
    return is_adaptive(pooling) || every_axis(pooling, [&](const Axis& axis) {
             const Index room = axis.size + 2 * axis.pad_before - extent(axis);
             Index last = (room + (ceil_mode ? axis.stride - 1 : 0)) / axis.stride;
             if (last * axis.stride >= axis.size + axis.pad_before) --last;
             return last + 1 == axis.output_size;
           });
  }
};

class Builder {
 public:
  explicit Builder(const Job& job) : call_(std::make_shared<Call>(job)) {}

  [[nodiscard]] const Call& call() const { return *call_; }

  /// Adds `operation`, which returns its result, unless PyTorch refuses it.
  template <typename Operation>
  void add(const char* name, Operation operation) {
    const auto result = std::make_shared<at::Tensor>();
    const auto run = [call = call_, result, operation] {
      result->reset();  // An operator that allocates gets the same memory back.
      *result = operation(*call);
      const Range<double> clamp = call->pooling.float_clamp;
      if (clamps(call->pooling)) result->clamp_(clamp.low, clamp.high);
    };
    const auto collect = [call = call_, result] {
      if (result->data_ptr() == call->y.data_ptr()) return;
      call->y.copy_((result->is_quantized() ? result->int_repr() : *result).view_as(call->y));
    };
    try {
      run();
      setups.push_back({name, run, collect});
    } catch (const c10::Error&) {
      return;
    }
  }

  Setups setups;

 private:
  std::shared_ptr<Call> call_;
};

at::Tensor quantized(const at::Tensor& x) { return at::_make_per_tensor_quantized_tensor(x, 1, 0); }

void add_max(const Job& job, Builder& builder) {
  builder.add("max_pool_with_indices", [](Call& c) {
    const auto pool =
        c.pooling.rank == 2 ? at::max_pool2d_with_indices_out : at::max_pool3d_with_indices_out;
    pool(c.y, c.indices, c.x, c.kernel, c.stride, c.padding, c.dilation, c.ceil_mode);
    return c.y;
  });
  if (job.indices != nullptr) return;
  if (job.pooling.rank == 1 && job.pooling.layout == Layout::channels_first) {
    builder.add("max_pool1d", [x = builder.call().x.squeeze(2)](Call& c) {
      return at::max_pool1d(x, c.kernel[1], c.stride[1], c.padding[1], c.dilation[1], c.ceil_mode);
    });
  }
  if (is_8_bit(job.pooling)) {
    builder.add("quantised max_pool2d", [x = quantized(builder.call().x)](Call& c) {
      return at::max_pool2d(x, c.kernel, c.stride, c.padding, c.dilation, c.ceil_mode);
    });
  }
  if (is_global(job.pooling)) {
    builder.add("amax", [](Call& c) { return at::amax_out(c.y, c.x, c.spatial, true); });
  }
}

at::Tensor average(Call& c, const at::Tensor& x, std::optional<int64_t> divisor) {
  const bool counts = counts_padding(c.pooling);
  // The 3-D operator does not fill a given output that has its channels last.
  if (c.pooling.rank == 3) {
    return at::avg_pool3d(x, c.kernel, c.stride, c.padding, c.ceil_mode, counts, divisor);
  }
  return at::avg_pool2d_out(c.y, x, c.kernel, c.stride, c.padding, c.ceil_mode, counts, divisor);
}

void add_average(const Job& job, Builder& builder) {
  if (is_8_bit(job.pooling)) {
    return builder.add("quantised avg_pool2d", [x = quantized(builder.call().x)](Call& c) {
      return at::avg_pool2d(x, c.kernel, c.stride, c.padding, c.ceil_mode,
                            counts_padding(c.pooling));
    });
  }
  builder.add("avg_pool", [](Call& c) { return average(c, c.x, {}); });
  if (is_global(job.pooling)) {
    builder.add("mean", [](Call& c) { return at::mean_out(c.y, c.x, c.spatial, true); });
  }
}

void add_adaptive(Reduction reduction, Builder& builder) {
  if (reduction == Reduction::max) {
    builder.add("adaptive_max_pool2d", [](Call& c) {
      return std::get<0>(at::adaptive_max_pool2d_out(c.y, c.indices, c.x, c.bins));
    });
  } else if (reduction == Reduction::average) {
    builder.add("adaptive_avg_pool2d",
                [](Call& c) { return at::adaptive_avg_pool2d_out(c.y, c.x, c.bins); });
  }
}

Setups set_up(const Job& job) {
  static const c10::InferenceMode inference;
  at::set_num_threads(job.threads);
  const Pooling& pooling = job.pooling;
  Builder builder(job);
  if (requantizes(pooling) || !builder.call().gives_output_size()) return {};
  if (is_adaptive(pooling)) {
    add_adaptive(pooling.reduction, builder);
  } else if (pooling.reduction == Reduction::max) {
    add_max(job, builder);
  } else if (is_dilated(pooling)) {
    return {};
  } else if (pooling.reduction == Reduction::average) {
    add_average(job, builder);
  } else if (pooling.reduction == Reduction::sum) {
    builder.add("avg_pool with divisor 1", [](Call& c) { return average(c, c.x, 1); });
  } else if (pooling.reduction == Reduction::lp) {
    builder.add("pow, avg_pool, pow", [](Call& c) {
      return average(c, c.x.abs().pow_(c.pooling.p), 1).pow_(1 / c.pooling.p);
    });
  }
  return builder.setups;
}

}  // namespace
}  // namespace nnpool::bench

void nnpool_bench_peer(nnpool::bench::Peer& peer) { peer = {TORCH_VERSION, nnpool::bench::set_up}; }
