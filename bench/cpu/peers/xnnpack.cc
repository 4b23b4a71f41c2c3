// XNNPACK's operators, created and set up beforehand. This is the API of February 2022, which
// Debian 12 ships; the LiteRT peer runs a current XNNPACK as its delegate.
#include <pthreadpool.h>
#include <xnnpack.h>

#include <limits>
#include <memory>

#include "spelling.h"

namespace nnpool::bench {
namespace {

/// Pairs each kind of operator's `create` function with its `setup` function.
class Builder {
 public:
  explicit Builder(const Job& job)
      : job_(job),
        height_(axis_of_three(job.pooling, 1)),
        width_(axis_of_three(job.pooling, 2)),
        channels_(job.pooling.channels),
        pool_(job.threads == 1 ? nullptr : pthreadpool_create(job.threads), pthreadpool_destroy) {}

  /// `rest` is the quantisation, if any, and the output's bounds.
  template <typename T, typename Create, typename Prepare, typename... Rest>
  void max(Create create, Prepare prepare, Rest... rest) {
    windowed<T>("max", create, prepare, height_.dilation, width_.dilation, channels_, channels_,
                channels_, rest...);
  }

  template <typename T, typename Create, typename Prepare, typename... Rest>
  void average(Create create, Prepare prepare, Rest... rest) {
    if (is_dilated(job_.pooling) || !ignores_padding(job_.pooling)) return;
    windowed<T>("average", create, prepare, channels_, channels_, channels_, rest...);
  }

  template <typename T, typename Create, typename Prepare, typename... Rest>
  void global(Create create, Prepare prepare, Rest... rest) {
    xnn_operator_t op = nullptr;
    if (!is_global(job_.pooling) || create(rest..., 0, &op) != xnn_status_success) return;
    add("global average", op,
        prepare(op, job_.pooling.batch, height_.size * width_.size, static_cast<T*>(job_.input),
                static_cast<T*>(job_.output), pool_.get()));
  }

  /// Its windows do not overlap, and it numbers a cell within its window.
  void argmax() {
    xnn_operator_t op = nullptr;
    if (height_.stride != height_.window || width_.stride != width_.window ||
        is_dilated(job_.pooling) || !is_unclipped(job_.pooling) ||
        xnn_create_argmax_pooling2d_nhwc_f32(0, 0, 0, 0, height_.window, width_.window, channels_,
                                             channels_, channels_, 0, &op) != xnn_status_success) {
      return;
    }
    add("argmax", op,
        xnn_setup_argmax_pooling2d_nhwc_f32(
            op, job_.pooling.batch, height_.size, width_.size, static_cast<float*>(job_.input),
            static_cast<float*>(job_.output), reinterpret_cast<uint32_t*>(job_.indices),
            pool_.get()));
  }

  Setups setups;

 private:
  template <typename T, typename Create, typename Prepare, typename... Rest>
  void windowed(const char* name, Create create, Prepare prepare, Rest... rest) {
    xnn_operator_t op = nullptr;
    if (create(height_.pad_before, implied_pad_after(width_), implied_pad_after(height_),
               width_.pad_before, height_.window, width_.window, height_.stride, width_.stride,
               rest..., 0, &op) != xnn_status_success) {
      return;
    }
    add(name, op,
        prepare(op, job_.pooling.batch, height_.size, width_.size, static_cast<T*>(job_.input),
                static_cast<T*>(job_.output), pool_.get()));
  }

  void add(const char* name, xnn_operator_t created, xnn_status prepared) {
    const std::shared_ptr<xnn_operator> op(created, xnn_delete_operator);
    if (prepared != xnn_status_success) return;
    setups.push_back({name, [op, pool = pool_] { xnn_run_operator(op.get(), pool.get()); }});
  }

  const Job& job_;
  Axis height_;
  Axis width_;
  size_t channels_;
  std::shared_ptr<pthreadpool> pool_;
};

void add_max(const Pooling& pooling, float low, float high, Builder& builder) {
  if (requantizes(pooling)) return;
  switch (pooling.type) {
    case Type::f32:
      return builder.max<float>(xnn_create_max_pooling2d_nhwc_f32, xnn_setup_max_pooling2d_nhwc_f32,
                                low, high);
    case Type::f16:
      return builder.max<void>(xnn_create_max_pooling2d_nhwc_f16, xnn_setup_max_pooling2d_nhwc_f16,
                               low, high);
    case Type::s8:
      return builder.max<int8_t>(xnn_create_max_pooling2d_nhwc_s8, xnn_setup_max_pooling2d_nhwc_s8,
                                 INT8_MIN, INT8_MAX);
    case Type::u8:
      return builder.max<uint8_t>(xnn_create_max_pooling2d_nhwc_u8, xnn_setup_max_pooling2d_nhwc_u8,
                                  0, UINT8_MAX);
    default: return;
  }
}

void add_average(const Pooling& pooling, float low, float high, Builder& builder) {
  const size_t c = pooling.channels;
  const Quantization in = pooling.input;
  const Quantization out = pooling.output;
  switch (pooling.type) {
    case Type::f32:
      builder.average<float>(xnn_create_average_pooling2d_nhwc_f32,
                             xnn_setup_average_pooling2d_nhwc_f32, low, high);
      return builder.global<float>(xnn_create_global_average_pooling_nwc_f32,
                                   xnn_setup_global_average_pooling_nwc_f32, c, c, c, low, high);
    case Type::f16:
      return builder.global<void>(xnn_create_global_average_pooling_nwc_f16,
                                  xnn_setup_global_average_pooling_nwc_f16, c, c, c, low, high);
    case Type::s8:
      return builder.global<int8_t>(
          xnn_create_global_average_pooling_nwc_qs8, xnn_setup_global_average_pooling_nwc_qs8, c, c,
          c, in.zero_point, in.scale, out.zero_point, out.scale, INT8_MIN, INT8_MAX);
    case Type::u8:
      // Unlike the float operator, this one always divides by the whole window.
      if (is_unclipped(pooling)) {
        builder.average<uint8_t>(xnn_create_average_pooling2d_nhwc_qu8,
                                 xnn_setup_average_pooling2d_nhwc_qu8, in.zero_point, in.scale,
                                 out.zero_point, out.scale, 0, UINT8_MAX);
      }
      return builder.global<uint8_t>(
          xnn_create_global_average_pooling_nwc_qu8, xnn_setup_global_average_pooling_nwc_qu8, c, c,
          c, in.zero_point, in.scale, out.zero_point, out.scale, 0, UINT8_MAX);
    default: return;
  }
}

Setups set_up(const Job& job) {
  const Pooling& pooling = job.pooling;
  if (pooling.rank > 2 || is_adaptive(pooling)) return {};
  const auto low = static_cast<float>(pooling.float_clamp.low);
  const auto high = static_cast<float>(pooling.float_clamp.high);
  const bool max = pooling.reduction == Reduction::max;
  const bool average = pooling.reduction == Reduction::average;
  Builder builder(job);
  if (pooling.layout == Layout::channels_first) {
    if (average && pooling.type == Type::f32) {
      builder.global<float>(xnn_create_global_average_pooling_ncw_f32,
                            xnn_setup_global_average_pooling_ncw_f32, pooling.channels, low, high);
    }
  } else if (job.indices != nullptr) {
    if (max && pooling.type == Type::f32) builder.argmax();
  } else if (max) {
    add_max(pooling, low, high, builder);
  } else if (average) {
    add_average(pooling, low, high, builder);
  }
  return builder.setups;
}

}  // namespace
}  // namespace nnpool::bench

void nnpool_bench_peer(nnpool::bench::Peer& peer) {
  xnn_initialize(nullptr);
  peer = {"2022-02", nnpool::bench::set_up};
}
