#include "nnpool/plan.h"

#include <algorithm>
#include <utility>

#include "api/reference_kernel.h"
#include "api/workspace.h"
#include "core/host_buffers.h"
#include "cpu/cpu.h"
#include "cpu/threads.h"

namespace nnpool {
namespace {

/// Below about this much traffic, a slice takes less time than waking a thread for it.
constexpr Index kBytesPerSlice = Index{256} << 10;
constexpr Index kMostSlices = 1024;

std::string describe(Status status) {
  std::string text = status.message();
  if (status.axis >= 0) text += " (spatial axis " + std::to_string(status.axis) + ")";
  return text;
}

void require(Status status) {
  if (!status.ok()) throw Error(status);
}

}  // namespace

Error::Error(Status status) : std::invalid_argument(describe(status)), status_(status) {}

Plan::Plan(const Tensor& input, const Options& options, Execution execution)
    : execution_(std::move(execution)) {
  require(resolve(input, options, pooling_));
  output_shape_ = nnpool::output_shape(input, pooling_);
  prepare();
}

Plan::Plan(const Pooling& pooling, Execution execution)
    : pooling_(pooling), execution_(std::move(execution)) {
  require(check(pooling_));
  output_shape_ = nnpool::output_shape(pooling_);
  prepare();
}

void Plan::prepare() {
  if (execution_.threads < 0) throw Error(Cause::threads_negative);
  if (execution_.backend > Backend::reference) throw Error(Cause::unknown_rule);
  if (execution_.backend == Backend::cpu) {
    require(cpu::choose_kernel(pooling_, execution_.instruction_set, kernel_));
  }
  if (!kernel_) kernel_ = std::make_shared<ReferenceKernel>(pooling_);

  input_count_ = nnpool::input_count(pooling_);
  output_count_ = nnpool::output_count(pooling_);
  const std::size_t needed = kernel_->workspace_bytes();
  workspace_bytes_ = needed == 0 ? 0 : needed + kWorkspaceAlignment;
  const auto bytes = input_count_ * size_of(pooling_.type) + output_count_ * size_of(output_type());
  useful_slices_ = static_cast<int>(std::clamp(static_cast<Index>(bytes / kBytesPerSlice), Index{1},
                                               std::min(kernel_->tiles(), kMostSlices)));
}

const char* Plan::kernel() const { return kernel_->name(); }

const char* Plan::instruction_set() const { return kernel_->instruction_set(); }

void Plan::run_slice(ConstBuffer input, Buffer output, Buffer indices, void* workspace,
                     Slice slice) const {
  const Index tiles = kernel_->tiles();
  const auto boundary = [&](Index i) {
    return tiles / slice.count * i + tiles % slice.count * i / slice.count;
  };
  std::size_t room = workspace_bytes_;
  const Operands operands = {
      static_cast<const uint8_t*>(input.data), static_cast<uint8_t*>(output.data),
      static_cast<uint8_t*>(indices.data),
      static_cast<uint8_t*>(std::align(kWorkspaceAlignment, 0, workspace, room))};
  if (slice.count == 1) {
    kernel_->run(operands, 0, tiles);
  } else {
    kernel_->run(operands, boundary(slice.index), boundary(slice.index + Index{1}));
  }
}

Status Plan::run(ConstBuffer input, Buffer output, Buffer workspace, Slice slice,
                 Buffer indices) const noexcept {
  if (slice.index < 0 || slice.index >= slice.count) return Cause::slice_out_of_range;
  if (workspace_bytes_ != 0 && (workspace.data == nullptr || workspace.bytes < workspace_bytes_)) {
    return Cause::workspace_short;
  }
  NNPOOL_TRY(
      check_host_buffers(pooling_, input, output, indices, {workspace.data, workspace_bytes_}));
  run_slice(input, output, indices, workspace.data, slice);
  return {};
}

void Plan::run(ConstBuffer input, Buffer output, Buffer indices) const {
  require(check_host_buffers(pooling_, input, output, indices));
  int slices = useful_slices_;
  if (slices > 1) {
    slices = std::min(slices, execution_.threads == 0 ? default_threads() : execution_.threads);
  }
  const Workspace workspace(workspace_bytes_, slices);
  if (slices == 1) return run_slice(input, output, indices, workspace.part(0), {});

  const auto task = [&](int i) {
    run_slice(input, output, indices, workspace.part(i), {i, slices});
  };
  if (execution_.parallel_for) {
    execution_.parallel_for(slices, std::cref(task));
  } else {
    cpu::parallel_for(slices, std::cref(task));
  }
}

std::vector<std::string> instruction_sets() { return cpu::instruction_sets(); }

int default_threads() { return cpu::default_threads(); }

const char* version() { return NNPOOL_VERSION; }

}  // namespace nnpool
