// Threads change nothing but the time: OpenMP's, the caller's, many callers, and a forked child.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "api/layer.h"
#include "support/compare.h"
#include "support/random.h"

namespace nnpool::testing {
namespace {

/// Layers with work for several threads, one for each way in which the work is cut.
std::vector<Layer> large_layers() {
  return {
      Layer({Type::f32, "nhwc", {1, 56, 56, 64}}, Reduction::average, 3).with(&Options::stride, 2),
      Layer({Type::f32, "nchw", {2, 24, 65, 65}}, Reduction::l2, 3).with(&Options::padding, 1),
      Layer({Type::f32, "hw", {400, 400}}, Reduction::sum, {9, 1}).with(&Options::stride, 1),
      Layer({Type::s8, "nhwc", {1, 112, 112, 64}}, Reduction::max, 2),
      Layer({Type::f32, "nchw", {4, 1024, 7, 7}}, Reduction::average),
  };
}

Bytes input_for(const Layer& layer) {
  Random random(1);
  Values values(layer.plan().input_count());
  for (double& value : values) value = 200 * random.unit() - 100;
  return encode(layer.tensor.type, values);
}

void on_new_threads(int count, const std::function<void(int)>& task) {
  std::vector<std::thread> threads(count);
  for (int i = 0; i < count; ++i) threads[i] = std::thread(task, i);
  for (std::thread& thread : threads) thread.join();
}

TEST(Threads, AnyNumberGivesTheSameBits) {
  for (const Layer& layer : large_layers()) {
    const Bytes input = input_for(layer);
    const Plan alone = layer.plan({1, {}, Backend::cpu, ""});
    ASSERT_GT(alone.useful_slices(), 1) << describe(alone.pooling());
    const Bytes wanted = output_of(alone, input);
    EXPECT_EQ(mismatch(alone.pooling(), input.data(), wanted.data()), "");
    for (const int threads : {0, 2, 3, 16}) {
      for (const ParallelFor& pool : {ParallelFor(), ParallelFor(on_new_threads)}) {
        EXPECT_TRUE(output_of(layer.plan({threads, pool, Backend::cpu, ""}), input) == wanted)
            << threads << " threads: " << describe(alone.pooling());
      }
    }
  }
}

TEST(Threads, TheCallersPoolGetsOnlyLargeLayers) {
  std::vector<int> counts;
  Execution execution;
  execution.threads = 2;
  execution.parallel_for = [&](int count, const std::function<void(int)>& task) {
    counts.push_back(count);
    on_new_threads(count, task);
  };
  const Layer small({Type::f32, "nhwc", {1, 8, 8, 16}}, Reduction::max, 2);
  for (const Layer& layer : {small, large_layers()[0]}) {
    output_of(layer.plan(execution), input_for(layer));
  }
  EXPECT_EQ(counts, std::vector<int>{2});
}

TEST(Threads, APoolMayStartAnotherRunOnTheWaitingThread) {
  const Layer layer = large_layers()[1];
  const Bytes input = input_for(layer);
  const Plan alone = layer.plan({1, {}, Backend::cpu, ""});
  const Bytes wanted = output_of(alone, input);
  const auto busy_pool = [&](int count, const std::function<void(int)>& task) {
    std::thread workers(on_new_threads, count, task);
    EXPECT_TRUE(output_of(alone, input) == wanted);
    workers.join();
  };
  EXPECT_TRUE(output_of(layer.plan({2, busy_pool, Backend::cpu, ""}), input) == wanted);
}

TEST(Threads, ManyShareOnePlan) {
  for (const Layer& layer : large_layers()) {
    const Bytes input = input_for(layer);
    const Plan plan = layer.plan();
    const Bytes wanted = output_of(plan, input);
    Bytes sliced(wanted.size());
    std::atomic<int> right = 0;
    on_new_threads(4, [&](int i) {
      Bytes workspace(plan.workspace_bytes());
      const bool sliced_ok = plan.run(input, sliced, workspace, {i, 4}).ok();
      if (sliced_ok && output_of(plan, input) == wanted && output_of(Plan(plan), input) == wanted &&
          output_of(layer.plan(), input) == wanted) {
        ++right;
      }
    });
    EXPECT_EQ(right, 4);
    EXPECT_TRUE(sliced == wanted);
  }
}

TEST(Threads, AChildForkedAfterAThreadedRunStillWorks) {
  const Layer layer = large_layers()[0];
  const Bytes input = input_for(layer);
  const Plan plan = layer.plan({2, {}, Backend::cpu, ""});
  const Bytes wanted = output_of(plan, input);

  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(60);  // The failure to look for is a hang.
    const bool right = output_of(plan, input) == wanted && output_of(layer.plan(), input) == wanted;
    _exit(right && default_threads() == 1 ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(output_of(plan, input) == wanted);
}

}  // namespace
}  // namespace nnpool::testing
