// The OpenCL `Plan`. A checked layer gives a program (program.h), constants (rules.h) and stages
// (planner.h); each stage gives tables (tables.h) and a launch (launch.h). A run enqueues those.
#include <mutex>

#include "core/check.h"
#include "core/host_buffers.h"
#include "nnpool/opencl.h"
#include "opencl/buffers.h"
#include "opencl/context.h"
#include "opencl/launch.h"
#include "opencl/planner.h"
#include "opencl/rules.h"
#include "opencl/tables.h"

namespace nnpool::opencl {
namespace {

void require_ok(Status status) {
  if (!status.ok()) throw Error(status);
}

Pooling resolved(const Tensor& input, const Options& options) {
  Pooling pooling;
  require_ok(resolve(input, options, pooling));
  return pooling;
}

}  // namespace

class PlanState {
 public:
  PlanState(std::shared_ptr<ContextState> context, const Pooling& pooling);

  Owned<cl_event> enqueue(cl_command_queue queue, cl_mem input, cl_mem output,
                          const std::vector<cl_event>& wait_for);
  void check_arguments(cl_command_queue queue, cl_mem input, cl_mem output) const;
  void run(ConstBuffer input, Buffer output);

  [[nodiscard]] const Pooling& pooling() const { return pooling_; }
  [[nodiscard]] const char* description() const { return description_.c_str(); }

 private:
  void claim_scratch(cl_command_queue queue);

  std::shared_ptr<ContextState> context_;
  Pooling pooling_;
  std::string description_;
  Demand input_;
  Demand output_;
  Owned<cl_mem> tables_;
  /// What passes from each launch to the next.
  std::vector<std::size_t> scratch_bytes_;

  std::mutex mutex_;
  std::vector<Launch> launches_;
  std::vector<Owned<cl_mem>> scratch_;
  /// The last launch that used `scratch_`.
  Owned<cl_event> scratch_used_;
};

PlanState::PlanState(std::shared_ptr<ContextState> context, const Pooling& pooling)
    : context_(std::move(context)), pooling_(pooling) {
  require_ok(check(pooling));
  require_supported(pooling);
  const Hardware& hardware = context_->hardware();
  Program program = choose_program(pooling, hardware);
  const std::vector<Stage> stages = plan_stages(pooling, program.lanes, hardware);

  Tables tables(pooling, program);
  std::vector<Pass> passes;
  for (const Stage& stage : stages) {
    if (stage.output_count() > INT32_MAX) refuse("2^31 partial results or more");
    const bool last = &stage == &stages.back();
    Pass& pass = passes.emplace_back(tables.add(stage));
    pass.reads_totals = &stage == &stages.front() ? 0 : 1;
    pass.writes_totals = last ? 0 : 1;
    pass.rules = rules_of(pooling, last);
    if (!last) scratch_bytes_.push_back(stage.output_count() * program.total_bytes());
  }
  tables_ = context_->allocate("the window tables", tables.bytes().size(), tables.bytes().data());

  const auto aligned = [&](const Stage& stage) {
    return !hardware.is_cpu && stage.is_aligned(program.lanes);
  };
  for (std::size_t i = 0; i < stages.size(); ++i) {
    program.aligned = aligned(stages[i]);
    launches_.emplace_back(*context_, program, stages[i], passes[i], tables_.get());
    description_ += (i == 0 ? "" : " + ") + std::string(kernel_name(stages[i].traversal));
  }
  const auto demand = [&](Index count, Type type, const Stage& stage) {
    return Demand{static_cast<std::size_t>(count * size_of(type)),
                  static_cast<std::size_t>(size_of(type) * (aligned(stage) ? program.lanes : 1))};
  };
  input_ = demand(nnpool::input_count(pooling), pooling.type, stages.front());
  output_ = demand(nnpool::output_count(pooling), nnpool::output_type(pooling), stages.back());
}

/// Makes `scratch_` safe for a new run. Waiting for the last run would tie the caller's queues
/// together, so while that can still be running beside this one, it keeps its buffers.
void PlanState::claim_scratch(cl_command_queue queue) {
  if (scratch_used_) {
    const char* action = "ask after the last run";
    cl_event last = scratch_used_.get();
    const auto properties = ask_queue<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES);
    const bool follows = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0 &&
                         query<cl_command_queue>(action, api().clGetEventInfo, last,
                                                 CL_EVENT_COMMAND_QUEUE) == queue;
    if (!follows && query<cl_int>(action, api().clGetEventInfo, last,
                                  CL_EVENT_COMMAND_EXECUTION_STATUS) != CL_COMPLETE) {
      scratch_.clear();
    }
  }
  while (scratch_.size() < scratch_bytes_.size()) {
    scratch_.push_back(context_->allocate("partial results", scratch_bytes_[scratch_.size()]));
  }
}

Owned<cl_event> PlanState::enqueue(cl_command_queue queue, cl_mem input, cl_mem output,
                                   const std::vector<cl_event>& wait_for) {
  const std::lock_guard lock(mutex_);
  if (launches_.size() == 1) return launches_[0].enqueue(queue, input, output, wait_for);

  claim_scratch(queue);
  for (std::size_t i = 0; i < launches_.size(); ++i) {
    scratch_used_ = launches_[i].enqueue(queue, i == 0 ? input : scratch_[i - 1].get(),
                                         i == scratch_.size() ? output : scratch_[i].get(),
                                         i == 0 ? wait_for : std::vector{scratch_used_.get()});
  }
  api().clRetainEvent(scratch_used_.get());
  return Owned<cl_event>(scratch_used_.get());
}

void PlanState::check_arguments(cl_command_queue queue, cl_mem input, cl_mem output) const {
  if (queue == nullptr) throw std::invalid_argument("queue is null");
  if (ask_queue<cl_context>(queue, CL_QUEUE_CONTEXT) != context_->context() ||
      ask_queue<cl_device_id>(queue, CL_QUEUE_DEVICE) != context_->device().id) {
    throw std::invalid_argument("queue belongs to another context or device than the plan");
  }
  check_device_buffers(context_->context(), input, input_, output, output_);
}

void PlanState::run(ConstBuffer input, Buffer output) {
  require_ok(check_host_buffers(pooling_, input, output));
  const Owned<cl_mem> from = context_->allocate("the input", input_.bytes, input.data);
  const Owned<cl_mem> to = context_->allocate("the output", output_.bytes);
  const Owned<cl_event> pooled = enqueue(context_->queue(), from.get(), to.get(), {});
  cl_event wait_for = pooled.get();
  require(api().clEnqueueReadBuffer(context_->queue(), to.get(), CL_TRUE, 0, output_.bytes,
                                    output.data, 1, &wait_for, nullptr),
          "run the kernels and read the output");
}

Plan::Plan(const Context& context, const Tensor& input, const Options& options)
    : Plan(context, resolved(input, options)) {
  output_shape_ = nnpool::output_shape(input, pooling());
}

Plan::Plan(const Context& context, const Pooling& pooling)
    : state_(std::make_shared<PlanState>(context.state_, pooling)),
      output_shape_(nnpool::output_shape(pooling)) {}

cl_event Plan::enqueue(cl_command_queue queue, cl_mem input, cl_mem output,
                       const std::vector<cl_event>& wait_for) const {
  state_->check_arguments(queue, input, output);
  return state_->enqueue(queue, input, output, wait_for).release();
}

void Plan::run(ConstBuffer input, Buffer output) const { state_->run(input, output); }

const Pooling& Plan::pooling() const { return state_->pooling(); }

const char* Plan::kernel() const { return state_->description(); }

}  // namespace nnpool::opencl
