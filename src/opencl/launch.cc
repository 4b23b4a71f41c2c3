#include "opencl/launch.h"

#include "core/numbers.h"

namespace nnpool::opencl {
namespace {

/// The kernels' arguments, in order.
enum Argument : cl_uint { kInput, kOutput, kTables, kPass, kShared };

/// On a CPU a work-group is only a batch of items for one core.
constexpr Index kCpuGroup = 64;

/// A whole number of warps, waves or quads on every GPU. The size does not depend on the shape,
/// because some drivers compile a kernel again for each size.
Index group_size(const ContextState& context, cl_kernel kernel, Index local_bytes_per_item) {
  const Hardware& hardware = context.hardware();
  const auto kernel_limit =
      query<std::size_t>("describe a kernel", api().clGetKernelWorkGroupInfo, kernel,
                         context.device().id, CL_KERNEL_WORK_GROUP_SIZE);
  Index size = local_bytes_per_item == 0 ? kLargestGroup / 2 : kLargestGroup;
  if (hardware.is_cpu) size = kCpuGroup;
  // The driver may need some of the local memory itself.
  while (size > 1 &&
         (size > smaller(static_cast<Index>(kernel_limit), hardware.largest_group) ||
          static_cast<uint64_t>(size * local_bytes_per_item) > hardware.local_bytes / 2)) {
    size /= 2;
  }
  return size;
}

}  // namespace

Launch::Launch(ContextState& context, const Program& program, const Stage& stage, Pass pass,
               cl_mem tables)
    : kernel_(context.kernel(program, kernel_name(stage.traversal))) {
  const Index shared = stage.has_teams() ? program.lanes * program.total_bytes() : 0;
  const Index group = group_size(context, kernel_.get(), shared);
  const Index team = smaller(stage.team, group);
  while (Index{1} << pass.team_shift < team) ++pass.team_shift;
  group_size_ = group;
  global_size_ = round_up(pass.items * team, group);

  set_argument(kTables, sizeof(cl_mem), &tables);
  set_argument(kPass, sizeof pass, &pass);
  if (shared != 0) set_argument(kShared, group * shared, nullptr);
}

void Launch::set_argument(cl_uint index, std::size_t bytes, const void* value) {
  require(api().clSetKernelArg(kernel_.get(), index, bytes, value), "set a kernel's argument");
}

Owned<cl_event> Launch::enqueue(cl_command_queue queue, cl_mem input, cl_mem output,
                                const std::vector<cl_event>& wait_for) {
  set_argument(kInput, sizeof(cl_mem), &input);
  set_argument(kOutput, sizeof(cl_mem), &output);
  cl_event done = nullptr;
  require(api().clEnqueueNDRangeKernel(queue, kernel_.get(), 1, nullptr, &global_size_,
                                       &group_size_, static_cast<cl_uint>(wait_for.size()),
                                       wait_for.empty() ? nullptr : wait_for.data(), &done),
          "launch a kernel");
  return Owned<cl_event>(done);
}

}  // namespace nnpool::opencl
