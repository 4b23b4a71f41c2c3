// The C API: spells its structs as the C++ API's, and turns exceptions into statuses. Every check
// of a value is left to `Plan`.
#include "nnpool/c_api.h"

#include <algorithm>
#include <new>

#include "api/c_plan.h"

namespace nnpool {
namespace {

// Each C enumeration follows its C++ one, from 0 or, where 0 means "not given", from 1.
static_assert(NNPOOL_S32 == static_cast<int>(Type::s32));
static_assert(NNPOOL_LP == static_cast<int>(Reduction::lp));
static_assert(NNPOOL_LIKE_TENSORFLOW == static_cast<int>(Runtime::tensorflow));
static_assert(NNPOOL_PADDING_SAME_LOWER == static_cast<int>(Padding::same_lower));
static_assert(NNPOOL_RELU6 == static_cast<int>(Activation::relu6));
static_assert(NNPOOL_BACKEND_REFERENCE == static_cast<int>(Backend::reference));
static_assert(NNPOOL_INDEX_IMAGE == static_cast<int>(IndexOrder::image));
static_assert(NNPOOL_HALF_EVEN_CENTERED == 1 + static_cast<int>(Rounding::half_even_centered));
static_assert(NNPOOL_IGNORE_NAN == 1 + static_cast<int>(NanRule::ignore));

/// A value that the enumeration's byte cannot hold must not wrap into a valid one.
template <typename Enum>
Enum to_enum(int64_t value) {
  return static_cast<Enum>(value >= 0 && value <= UINT8_MAX ? value : UINT8_MAX);
}

/// Values with no count come from braces without `NNPOOL_SIZES`. They get a count that is refused.
template <int kCapacity>
void copy_sizes(const nnpool_sizes& from, Sizes<kCapacity>& to) {
  const bool uncounted =
      from.count == 0 && std::any_of(std::begin(from.values), std::end(from.values),
                                     [](Index value) { return value != 0; });
  std::copy_n(from.values, kCapacity, to.values);
  to.count = uncounted ? -1 : from.count;
}

Tensor to_tensor(const nnpool_tensor& from) {
  Tensor to = {to_enum<Type>(from.type), from.layout, {}};
  copy_sizes(from.shape, to.shape);
  return to;
}

void copy_windows(const nnpool_options& from, Options& to) {
  copy_sizes(from.kernel, to.kernel);
  to.global = from.global;
  copy_sizes(from.output_size, to.output_size);
  copy_sizes(from.stride, to.stride);
  copy_sizes(from.dilation, to.dilation);
  to.padding.rule = to_enum<Padding::Rule>(from.padding);
  copy_sizes(from.pad_before, to.padding.before);
  copy_sizes(from.pad_after, to.padding.after);
  to.ceil_mode = from.ceil_mode;
}

void copy_arithmetic(const nnpool_options& from, Options& to) {
  if (from.count_padding < 0 || from.count_padding > NNPOOL_INCLUDE_PADDING) {
    throw Error(Cause::unknown_rule);
  }
  if (from.count_padding != 0) to.count_padding = from.count_padding == NNPOOL_INCLUDE_PADDING;
  if (from.divisor != 0) to.divisor = from.divisor;
  if (from.rounding != 0) to.rounding = to_enum<Rounding>(from.rounding - int64_t{1});
  if (from.nan != 0) to.nan = to_enum<NanRule>(from.nan - int64_t{1});
  if (from.p != 0) to.p = from.p;
  to.activation = to_enum<Activation>(from.activation);
  if (from.clamp != nullptr) to.clamp = {from.clamp->low, from.clamp->high};
  if (from.quantization != nullptr) {
    to.scale = from.quantization->scale;
    to.zero_point = from.quantization->zero_point;
  }
  if (from.output_quantization != nullptr) {
    to.output_scale = from.output_quantization->scale;
    to.output_zero_point = from.output_quantization->zero_point;
  }
  if (from.fraction_bits != 0) to.fraction_bits = from.fraction_bits;
  to.output_shift = from.output_shift;
}

Options to_options(const nnpool_options& from) {
  Options to;
  to.reduction = to_enum<Reduction>(from.reduction);
  to.like = to_enum<Runtime>(from.like);
  copy_windows(from, to);
  copy_arithmetic(from, to);
  to.return_indices = from.return_indices;
  if (from.index_order != 0) to.index_order = to_enum<IndexOrder>(from.index_order);
  return to;
}

Execution to_execution(const nnpool_execution& from) {
  Execution to;
  to.threads = from.threads;
  to.backend = to_enum<Backend>(from.backend);
  if (from.instruction_set != nullptr) to.instruction_set = from.instruction_set;
  if (from.parallel_for != nullptr) {
    using Task = std::function<void(int)>;
    to.parallel_for = [call = from.parallel_for, context = from.context](int count,
                                                                         const Task& task) {
      const auto forward = [](void* work, int i) { (*static_cast<const Task*>(work))(i); };
      call(context, count, forward, const_cast<Task*>(&task));
    };
  }
  return to;
}

nnpool_plan_info describe(const Plan& plan) {
  nnpool_plan_info info = {};
  const Shape& shape = plan.output_shape();
  std::copy(shape.begin(), shape.end(), info.output_shape.values);
  info.output_shape.count = shape.count;
  info.output_type = static_cast<int>(plan.output_type());
  info.input_bytes = plan.input_count() * size_of(plan.pooling().type);
  info.output_bytes = plan.output_count() * size_of(plan.output_type());
  if (plan.pooling().indices != IndexOrder::none) {
    info.indices_bytes = plan.output_count() * sizeof(int64_t);
  }
  info.workspace_bytes = plan.workspace_bytes();
  info.useful_slices = plan.useful_slices();
  info.kernel = plan.kernel();
  info.instruction_set = plan.instruction_set();
  return info;
}

template <typename Action>
nnpool_status status_of(Action action) noexcept {
  try {
    action();
    return NNPOOL_OK;
  } catch (const Error& error) {
    return static_cast<nnpool_status>(error.status().cause);
  } catch (const std::bad_alloc&) {
    return NNPOOL_OUT_OF_MEMORY;
  } catch (const std::length_error&) {
    return NNPOOL_OUT_OF_MEMORY;
  } catch (...) {
    return NNPOOL_CALLBACK_THREW;
  }
}

}  // namespace
}  // namespace nnpool

nnpool_status nnpool_plan_create(const nnpool_tensor* input, const nnpool_options* options,
                                 const nnpool_execution* execution, nnpool_plan** plan) {
  if (plan != nullptr) *plan = nullptr;
  if (input == nullptr || options == nullptr || plan == nullptr) return NNPOOL_NULL_ARGUMENT;
  return nnpool::status_of([&] {
    const nnpool::Plan made(
        nnpool::to_tensor(*input), nnpool::to_options(*options),
        execution == nullptr ? nnpool::Execution() : nnpool::to_execution(*execution));
    *plan = new nnpool_plan{made, nnpool::describe(made)};
  });
}

void nnpool_plan_destroy(nnpool_plan* plan) { delete plan; }

const nnpool_plan_info* nnpool_plan_describe(const nnpool_plan* plan) {
  return plan == nullptr ? nullptr : &plan->info;
}

nnpool_status nnpool_plan_run(const nnpool_plan* plan, const nnpool_buffers* buffers) {
  if (plan == nullptr || buffers == nullptr) return NNPOOL_NULL_ARGUMENT;
  return nnpool::status_of([&] {
    plan->plan.run({buffers->input, buffers->input_bytes}, {buffers->output, buffers->output_bytes},
                   {buffers->indices, buffers->indices_bytes});
  });
}

nnpool_status nnpool_plan_run_slice(const nnpool_plan* plan, const nnpool_buffers* buffers,
                                    void* workspace, size_t workspace_bytes, int index, int count) {
  if (plan == nullptr || buffers == nullptr) return NNPOOL_NULL_ARGUMENT;
  const nnpool::Status status = plan->plan.run(
      {buffers->input, buffers->input_bytes}, {buffers->output, buffers->output_bytes},
      {workspace, workspace_bytes}, {index, count}, {buffers->indices, buffers->indices_bytes});
  return static_cast<nnpool_status>(status.cause);
}

const char* nnpool_version() { return nnpool::version(); }
