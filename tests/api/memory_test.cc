// When nnpool allocates, and what happens when it cannot. This program replaces `operator new`.
#include <sys/resource.h>

#include <cstdlib>
#include <new>
#include <thread>

#include "api/layer.h"
#include "nnpool/c_api.h"
#include "nnpool/nnapi.h"

namespace {

/// How many more allocations succeed on this thread. Negative is no limit.
thread_local int allowance = -1;

void* checked(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

bool may_allocate() { return allowance != 0 && (allowance < 0 || allowance-- > 0); }

}  // namespace

// Out of line, or GCC sees `free` meet `new` and warns.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  return checked(may_allocate() ? std::malloc(bytes) : nullptr);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace nnpool::testing {
namespace {

/// Calls `action` with only `allocations` allowed, and tells whether `std::bad_alloc` came out.
template <typename Action>
bool runs_out(int allocations, Action action) {
  bool threw = false;
  allowance = allocations;
  try {
    action();
  } catch (const std::bad_alloc&) {
    threw = true;
  }
  allowance = -1;
  return threw;
}

Layer overlapping_windows() {
  return Layer({Type::f32, "chw", {2, 64, 64}}, Reduction::max, 9).with(&Options::stride, 1);
}

TEST(Memory, ASliceAndARepeatedRunAllocateNothing) {
  for (const Execution& execution : every_execution()) {
    const Plan plan = overlapping_windows().plan(execution);
    const std::vector<float> input(plan.input_count(), 1);
    std::vector<float> output(plan.output_count());
    Bytes workspace(plan.workspace_bytes());
    Status status = Cause::unsupported;
    EXPECT_FALSE(runs_out(0, [&] { status = plan.run(input, output, workspace, {}); }));
    EXPECT_TRUE(status.ok());
    plan.run(input, output);
    EXPECT_FALSE(runs_out(0, [&] { plan.run(input, output); }));
  }
}

/// Fails the first allocation of `pool`, then the second, and so on, until it needs no more. Each
/// try has a new thread, and so no workspace left from an earlier one.
template <typename Pool>
void fail_each_allocation(Pool pool) {
  const Plan plan = overlapping_windows().plan();
  const std::vector<float> input(plan.input_count(), 1);
  int allocations = 0;
  for (bool done = false; !done; ++allocations) {
    ASSERT_LT(allocations, 1000);
    std::vector<float> output(plan.output_count(), 7);
    std::thread([&] { done = pool(allocations, input, output); }).join();
    ASSERT_EQ(output, std::vector<float>(output.size(), done ? 1 : 7));
  }
  EXPECT_GT(allocations, 1);
}

TEST(Memory, RunningOutThrowsBeforeAnythingIsWritten) {
  fail_each_allocation([](int allocations, const auto& input, auto& output) {
    return !runs_out(allocations, [&] { overlapping_windows().plan().run(input, output); });
  });
}

TEST(Memory, RunningOutIsAStatusInC) {
  fail_each_allocation([](int allocations, const auto& input, auto& output) {
    const nnpool_tensor tensor = {NNPOOL_F32, "chw", NNPOOL_SIZES(2, 64, 64)};
    nnpool_options options = {};
    options.kernel = NNPOOL_SIZES(9);
    options.stride = NNPOOL_SIZES(1);
    const nnpool_buffers buffers = {input.data(),      4 * input.size(), output.data(),
                                    4 * output.size(), nullptr,          0};
    nnpool_status status = NNPOOL_OK;
    EXPECT_FALSE(runs_out(allocations, [&] {
      nnpool_plan* plan = nullptr;
      status = nnpool_plan_create(&tensor, &options, nullptr, &plan);
      if (status == NNPOOL_OK) status = nnpool_plan_run(plan, &buffers);
      nnpool_plan_destroy(plan);
    }));
    EXPECT_TRUE(status == NNPOOL_OK || status == NNPOOL_OUT_OF_MEMORY) << status;
    return status == NNPOOL_OK;
  });
}

TEST(Memory, RunningOutIsFalseInNnapi) {
  // The same numbers of elements as `overlapping_windows`.
  const nnapi::Shape from = {nnapi::OperandType::TENSOR_FLOAT32, {2, 64, 64, 1}};
  const nnapi::Shape to = {nnapi::OperandType::TENSOR_FLOAT32, {2, 56, 56, 1}};
  fail_each_allocation([&](int allocations, const auto& input, auto& output) {
    bool done = false;
    EXPECT_FALSE(runs_out(allocations, [&] {
      done = nnapi::maxPoolFloat32(input.data(), from, 0, 0, 0, 0, 1, 1, 9, 9, nnapi::FUSED_NONE,
                                   output.data(), to);
    }));
    EXPECT_STREQ(nnapi::lastError(), done ? "" : "out of memory");
    return done;
  });
}

/// Exits with the number of layers that were not refused for the reason given.
[[noreturn]] void refuse_under_caps() {
  const rlimit memory = {256 << 20, 256 << 20};
  const rlimit seconds = {10, 10};
  if (setrlimit(RLIMIT_AS, &memory) != 0 || setrlimit(RLIMIT_CPU, &seconds) != 0) std::abort();

  const Index huge = Index{1} << 40;
  const Layer small({Type::s8, "hwc", {4, 4, 2}}, Reduction::average, 2);
  const std::pair<Layer, const char*> cases[] = {
      {{{Type::f32, "hw", {huge, huge}}, Reduction::max, 2}, "input shape is too large"},
      {{{Type::u8, "w", huge}, Reduction::average}, "too many cells"},
      {{{Type::u8, "w", huge >> 10}, Reduction::sum}, "could overflow"},
      {small.with(&Options::padding, huge), "no input cell"},
      {small.with(&Options::kernel, {}).with(&Options::output_size, huge), "output shape is too"},
  };
  int failures = 0;
  for (const auto& [layer, words] : cases) failures += refuses(layer, words) ? 0 : 1;

  // Nor does planning a layer take memory or time for each of its outputs.
  for (const char* layout : {"nhwc", "nchw"}) {
    const Plan plan =
        Layer({Type::u8, layout, {1, 1 << 18, 1 << 18, 64}}, Reduction::max, 3).plan();
    failures += plan.input_count() == 4 * huge ? 0 : 1;
  }
  std::_Exit(failures);
}

TEST(Memory, RefusalsComeAtOnceUnderACap) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(refuse_under_caps(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace nnpool::testing
