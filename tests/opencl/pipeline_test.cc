// A plan inside a caller's pipeline: its buffers, queues, events and threads, and what it compiles.
#include <gtest/gtest.h>

#include <future>

#include "opencl/layers.h"

namespace nnpool::testing {
namespace {

using opencl::Owned;

const Tensor kImage = {Type::f32, "nhwc", {1, 64, 64, 32}};

/// It has two launches, with partial results between them.
opencl::Plan separable_plan() {
  opencl::Plan plan(gpu(), kImage, window(Reduction::max, 13, 1, 6));
  EXPECT_STREQ(plan.kernel(), "pool_channels + pool_channels");
  return plan;
}

/// One run's input and output, on the device.
class Job {
 public:
  Job(const opencl::Plan& plan, int seed) : plan_(plan) {
    Random random(seed);
    values_ = random_input(random, plan.pooling());
    input_ = upload(values_, CL_MEM_READ_ONLY);
    output_ = upload(Bytes(output_bytes(plan.pooling())), CL_MEM_WRITE_ONLY);
  }

  void enqueue(cl_command_queue queue, const std::vector<cl_event>& wait_for = {}) {
    done_.reset(plan_.enqueue(queue, input_.get(), output_.get(), wait_for));
  }

  [[nodiscard]] bool is_complete() const {
    return opencl::query<cl_int>("ask", clGetEventInfo, done_.get(),
                                 CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE;
  }

  /// Waits for the run's event alone, and reads the output through another queue.
  [[nodiscard]] std::string mismatch() const {
    cl_event done = done_.get();
    opencl::require(clWaitForEvents(1, &done), "wait");
    return testing::mismatch(plan_.pooling(), values_.data(), download(output_.get()).data());
  }

 private:
  opencl::Plan plan_;
  Bytes values_;
  Owned<cl_mem> input_;
  Owned<cl_mem> output_;
  Owned<cl_event> done_;
};

Owned<cl_event> closed_gate() {
  return opencl::create("create an event", clCreateUserEvent, gpu().context());
}

/// The example in docs/opencl.md.
void pool_after(cl_event convolved, cl_command_queue queue, cl_mem input, cl_mem output) {
  const nnpool::opencl::Context context(queue);  // Keep it: it caches the programs.

  nnpool::Options options;
  options.reduction = nnpool::Reduction::max;
  options.kernel = 3;
  options.stride = 2;
  options.padding = 1;
  options.activation = nnpool::Activation::relu;
  const nnpool::opencl::Plan plan(context, {nnpool::Type::f32, "nhwc", {1, 112, 112, 64}}, options);

  cl_event pooled = plan.enqueue(queue, input, output, {convolved});
  clWaitForEvents(1, &pooled);  // Or put it in the next kernel's wait list.
  clReleaseEvent(pooled);
}

TEST(Pipeline, TheDocumentedExample) {
  const auto input = upload(encode(Type::f32, std::vector<double>(112 * 112 * 64, -1)));
  const auto output = upload(encode(Type::f32, std::vector<double>(56 * 56 * 64, 9)));
  const auto convolved = closed_gate();
  clSetUserEventStatus(convolved.get(), CL_COMPLETE);
  pool_after(convolved.get(), make_queue().get(), input.get(), output.get());
  EXPECT_EQ(download(output.get()), Bytes(56 * 56 * 64 * sizeof(float)));
}

TEST(Pipeline, EnqueueReturnsAtOnceWaitsItsTurnAndCopiesNothing) {
  const auto queue = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  for (const opencl::Plan& plan :
       {separable_plan(), opencl::Plan(gpu(), kImage, window(Reduction::max, 2))}) {
    Job gated(plan, 1);
    Job open(plan, 2);
    const auto gate = closed_gate();
    const int transfers = driver().transfers;
    gated.enqueue(queue.get(), {gate.get()});
    open.enqueue(queue.get());
    EXPECT_EQ(driver().transfers, transfers);
    // The later run neither waits for the earlier one nor lets it through.
    EXPECT_EQ(open.mismatch(), "");
    EXPECT_FALSE(gated.is_complete());
    clSetUserEventStatus(gate.get(), CL_COMPLETE);
    EXPECT_EQ(gated.mismatch(), "");
  }
}

TEST(Pipeline, RunsThatCanOverlapHaveTheirOwnPartialResults) {
  const opencl::Plan plan = separable_plan();
  const auto first = make_queue();
  const auto second = make_queue();
  const auto unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const auto gate = closed_gate();
  std::vector<Job> jobs;
  jobs.reserve(5);
  for (int seed = 0; seed < 5; ++seed) jobs.emplace_back(plan, seed);
  const auto allocations_of = [&](Job& job, cl_command_queue queue) {
    const int before = driver().allocations;
    job.enqueue(queue, {gate.get()});
    return driver().allocations - before;
  };
  EXPECT_EQ(allocations_of(jobs[0], first.get()), 1);
  EXPECT_EQ(allocations_of(jobs[1], first.get()), 0);
  EXPECT_EQ(allocations_of(jobs[2], second.get()), 1);
  EXPECT_EQ(allocations_of(jobs[3], unordered.get()), 1);
  EXPECT_EQ(allocations_of(jobs[4], unordered.get()), 1);
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  for (const Job& job : jobs) EXPECT_EQ(job.mismatch(), "");
  EXPECT_EQ(allocations_of(jobs[0], second.get()), 0);
  EXPECT_EQ(jobs[0].mismatch(), "");
}

TEST(Pipeline, ThePlanMayGoBeforeItsRun) {
  const Bytes values = encode(Type::f32, std::vector<double>(64 * 64 * 32, 3));
  const auto input = upload(values);
  const auto output = upload(Bytes(values.size()));
  const auto gate = closed_gate();
  const Owned<cl_event> done(
      separable_plan().enqueue(gpu().queue(), input.get(), output.get(), {gate.get()}));
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  EXPECT_EQ(download(output.get()), values);
}

TEST(Pipeline, ThreadsShareAPlan) {
  const opencl::Plan plan = separable_plan();
  std::vector<std::future<std::string>> results;
  results.reserve(4);
  for (int seed = 0; seed < 4; ++seed) {
    results.push_back(std::async(std::launch::async, [&plan, seed] {
      const auto queue = make_queue();
      Job job(plan, seed);
      for (int i = 0; i < 10; ++i) job.enqueue(queue.get());
      Random random(seed);
      return job.mismatch() + mismatch(plan, random_input(random, plan.pooling()));
    }));
  }
  for (auto& result : results) EXPECT_EQ(result.get(), "");
}

TEST(Pipeline, ASubBufferIsWrittenToItsLastByteAndNoFurther) {
  constexpr std::size_t kOffset = 4096;
  Random random(1);
  for (int i = 0; i < 200; ++i) {
    const Pooling pooling =
        random_device_layer(random, Type::u8, i % 2 == 0 ? Reduction::max : Reduction::sum, 2000);
    const Bytes values = random_input(random, pooling);
    const auto arena = upload(Bytes(2 * kOffset + output_bytes(pooling), kUnwritten));
    const auto output = sub_buffer(arena.get(), kOffset, output_bytes(pooling));
    const Owned<cl_event> done(
        opencl::Plan(gpu(), pooling).enqueue(gpu().queue(), upload(values).get(), output.get()));
    const Bytes written = download(arena.get());
    ASSERT_EQ(mismatch(pooling, values.data(), &written[kOffset]), "");
    ASSERT_EQ(Bytes(written.begin(), written.begin() + kOffset), Bytes(kOffset, kUnwritten));
    ASSERT_EQ(Bytes(written.end() - kOffset, written.end()), Bytes(kOffset, kUnwritten));
  }
}

TEST(Pipeline, AllShapesOfAReductionShareTwoPrograms) {
  const opencl::Context context = make_context(kGpu);
  const int before = driver().builds;
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    const Reduction reduction = random.pick({Reduction::max, Reduction::min});
    const opencl::Plan plan(
        context, random_device_layer(random, random.pick({Type::u8, Type::s8}), reduction, 20000));
  }
  EXPECT_EQ(driver().builds - before, 2);
}

TEST(Pipeline, AnActivationAddsNoLaunch) {
  Options options = window(Reduction::average, 3, 2, 1);
  options.activation = Activation::relu6;
  Job job(opencl::Plan(gpu(), kImage, options), 1);
  const int before = driver().launches;
  job.enqueue(gpu().queue());
  EXPECT_EQ(driver().launches - before, 1);
  EXPECT_EQ(job.mismatch(), "");
}

TEST(Pipeline, ShapesAreThoseOfTheHostPlan) {
  const auto sizes = [](const Shape& shape) { return std::vector(shape.begin(), shape.end()); };
  const opencl::Plan plan(gpu(), {Type::u8, "hwc", {8, 6, 3}}, window(Reduction::sum, 2, 2));
  EXPECT_EQ(sizes(plan.output_shape()), (std::vector<Index>{4, 3, 3}));
  EXPECT_EQ(plan.output_type(), Type::s32);
  EXPECT_EQ(sizes(opencl::Plan(gpu(), plan.pooling()).output_shape()),
            (std::vector<Index>{1, 4, 3, 3}));
}

}  // namespace
}  // namespace nnpool::testing
