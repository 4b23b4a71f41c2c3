// Each refusal and each failure of OpenCL names its cause, writes nothing and leaks nothing.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "opencl/layers.h"

namespace nnpool::testing {
namespace {

using opencl::DeviceError;
using opencl::Owned;
using ::testing::AllOf;
using ::testing::HasSubstr;

const Tensor kImage = {Type::f32, "hwc", {4, 4, 4}};
const Options kHalve = window(Reduction::max, 2, 2);

/// The message of the `Exception` that `action` throws.
template <typename Exception = std::invalid_argument, typename Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

class Failure : public ::testing::Test {
 protected:
  /// The shared contexts and programs come first, so that they do not count as leaks.
  void SetUp() override { references_ = driver().references; }
  void TearDown() override { EXPECT_EQ(driver().references, references_); }

  [[nodiscard]] std::string refusal(cl_mem input, cl_mem output,
                                    cl_command_queue queue = gpu().queue()) const {
    const int launches = driver().launches;
    std::string message =
        message_of([&] { const Owned<cl_event> done(plan_.enqueue(queue, input, output)); });
    return driver().launches == launches ? message : "launched";
  }

  const opencl::Plan plan_{gpu(), kImage, kHalve};
  const Owned<cl_mem> input_ = upload(Bytes(256));
  const Owned<cl_mem> output_ = upload(Bytes(64));

 private:
  int references_ = 0;
};

TEST_F(Failure, WhatNoKernelComputesIsRefusedByName) {
  const auto refusal_of = [](const Tensor& tensor, const Options& options) {
    return message_of([&] { opencl::Plan(gpu(), tensor, options); });
  };
  EXPECT_THAT(refusal_of({Type::f64, "w", 4}, kHalve),
              HasSubstr("OpenCL back end does not take type f64"));
  EXPECT_THAT(refusal_of(kImage, window(Reduction::lp, 2)), HasSubstr("reduction lp"));
  EXPECT_THAT(refusal_of({Type::u8, "w", Index{1} << 31}, kHalve), HasSubstr("2^31 elements"));
  Options options = kHalve;
  options.return_indices = true;
  EXPECT_THAT(refusal_of(kImage, options), HasSubstr("return_indices"));
  options = window(Reduction::average, 2);
  options.output_scale = 2;
  EXPECT_THAT(refusal_of({Type::u8, "w", 4}, options), HasSubstr("output_scale"));
  options = window(Reduction::average, 2);
  options.like = Runtime::acl;
  options.scale = 1e-20F;
  EXPECT_THAT(refusal_of({Type::u8, "w", 4}, options), HasSubstr("scale below 2^-40"));
}

TEST_F(Failure, WhatWouldNotFitIsRefusedBeforeItIsMade) {
  const auto bins = [](const Tensor& tensor, PerAxis outputs) {
    Options options;
    options.output_size = outputs;
    return message_of([&] { opencl::Plan(gpu(), tensor, options); });
  };
  const auto peak_kib = [] {
    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const auto before = peak_kib();
  // Uneven bins share no entry.
  EXPECT_THAT(bins({Type::u8, "w", (1 << 29) + 1}, 1 << 28), HasSubstr("2 GiB of window tables"));
  EXPECT_THAT(bins({Type::u8, "hwc", {(1 << 28) + 1, 2, 1}}, {1 << 28, 1}), HasSubstr("2 GiB"));
  EXPECT_LT(peak_kib() - before, 256 << 10);

  // The height doubles before the width shrinks.
  EXPECT_THAT(bins({Type::u8, "hw", {1 << 15, 1 << 15}}, {1 << 16, 1}), HasSubstr("2^31 partial"));
}

TEST_F(Failure, ABadLayerGetsTheCoresError) {
  EXPECT_THAT(message_of<Error>([] { opencl::Plan(gpu(), kImage, window(Reduction::max, 5)); }),
              HasSubstr("kernel is larger"));
  Pooling pooling;
  pooling.channels = 0;
  EXPECT_THAT(message_of<Error>([&] { opencl::Plan(gpu(), pooling); }), HasSubstr("channels"));
}

TEST_F(Failure, BadDeviceBuffers) {
  EXPECT_THAT(refusal(upload(Bytes(255)).get(), output_.get()),
              HasSubstr("input buffer is too short"));
  EXPECT_THAT(refusal(input_.get(), upload(Bytes(63)).get()),
              HasSubstr("output buffer is too short"));
  EXPECT_EQ(refusal(nullptr, output_.get()), "input is null");
  EXPECT_EQ(refusal(input_.get(), nullptr), "output is null");
  EXPECT_EQ(refusal(upload(Bytes(256), CL_MEM_WRITE_ONLY).get(), output_.get()),
            "input buffer is CL_MEM_WRITE_ONLY");
  EXPECT_EQ(refusal(input_.get(), upload(Bytes(64), CL_MEM_READ_ONLY).get()),
            "output buffer is CL_MEM_READ_ONLY");
}

TEST_F(Failure, OverlappingDeviceBuffers) {
  EXPECT_THAT(refusal(input_.get(), input_.get()), HasSubstr("overlaps"));
  const auto arena = upload(Bytes(8192));
  const auto front = sub_buffer(arena.get(), 0, 256);
  EXPECT_THAT(refusal(arena.get(), front.get()), HasSubstr("overlaps"));
  EXPECT_EQ(refusal(front.get(), sub_buffer(arena.get(), 4096, 64).get()), "launched");
}

TEST_F(Failure, HostMemoryBehindADeviceBuffer) {
  alignas(16) std::byte memory[512] = {};
  const auto over = [&](std::size_t offset) {
    return opencl::create("wrap", clCreateBuffer, gpu().context(), CL_MEM_USE_HOST_PTR, 256,
                          memory + offset);
  };
  EXPECT_THAT(refusal(over(4).get(), output_.get()), HasSubstr("not aligned to 16 bytes"));
  EXPECT_THAT(refusal(over(0).get(), over(240).get()), HasSubstr("overlaps"));
}

TEST_F(Failure, AnotherContextsQueueOrBuffer) {
  cl_device_id device = gpu().device().id;
  const auto other =
      opencl::create("create", clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  const auto queue = opencl::create("create", clCreateCommandQueue, other.get(), device, 0);
  const auto buffer = opencl::create("create", clCreateBuffer, other.get(), 0, 256, nullptr);
  EXPECT_THAT(refusal(input_.get(), output_.get(), queue.get()),
              HasSubstr("queue belongs to another"));
  EXPECT_EQ(refusal(buffer.get(), output_.get()), "input buffer belongs to another context");
  EXPECT_EQ(refusal(input_.get(), output_.get(), nullptr), "queue is null");
  EXPECT_EQ(message_of([] { opencl::Context(nullptr); }), "queue is null");
}

TEST_F(Failure, BadHostBuffers) {
  std::vector<float> input(64);
  std::vector<float> output(16, 7);
  std::vector<int16_t> integers(128);
  const auto refusal_of = [&](ConstBuffer from, Buffer to) {
    return message_of<Error>([&] { plan_.run(from, to); });
  };
  EXPECT_THAT(refusal_of({input.data(), 63}, output), HasSubstr("input buffer is too short"));
  EXPECT_THAT(refusal_of(input, {output.data(), 15}), HasSubstr("output buffer is too short"));
  EXPECT_THAT(refusal_of(integers, output), HasSubstr("input has a different element type"));
  EXPECT_THAT(refusal_of(input, integers), HasSubstr("output has a different element type"));
  EXPECT_THAT(refusal_of(input, input), HasSubstr("overlaps"));
  EXPECT_EQ(output, std::vector<float>(16, 7));
}

TEST_F(Failure, NoDevice) {
  driver().hides_platforms = true;
  EXPECT_THAT(message_of<DeviceError>(opencl::devices), HasSubstr("no OpenCL device was found"));
  driver().hides_platforms = false;
}

TEST_F(Failure, AnUnknownDeviceIsAnsweredWithTheChoices) {
  const std::string name = opencl::devices()[0].name;
  for (const char* wanted : {"99", "-1", "abacus"}) {
    EXPECT_THAT(message_of([&] { opencl::Context::open(wanted); }),
                AllOf(HasSubstr(wanted), HasSubstr("0 (" + name + ")")));
  }
}

TEST_F(Failure, AFailedBuildGivesItsLogAndCanBeTriedAgain) {
  const opencl::Context context = make_context(kGpu);
  driver().extra_build_options = " -Dpeel=spoiled+";
  EXPECT_THAT(message_of<DeviceError>([&] { opencl::Plan(context, kImage, kHalve); }),
              AllOf(HasSubstr("CL_BUILD_PROGRAM_FAILURE"), HasSubstr("error: ")));
  driver().extra_build_options = "";
  EXPECT_EQ(mismatch(opencl::Plan(context, kImage, kHalve), Bytes(256)), "");
}

TEST_F(Failure, ATensorAboveTheDevicesLimit) {
  Disguise cramped = kGpu;
  cramped.largest_buffer = 1000;
  const opencl::Plan plan(make_context(cramped), {Type::f32, "hwc", {4, 4, 16}}, kHalve);
  EXPECT_THAT(message_of<DeviceError>([&] { run(plan, Bytes(1024)); }),
              HasSubstr("1024 bytes for the input; the device's limit is 1000"));
}

TEST_F(Failure, AnyCallMayFail) {
  const Tensor tensor = {Type::f32, "hwc", {14, 14, 4}};
  const Bytes input(14 * 14 * 4 * sizeof(float));
  const int references = driver().references;
  int calls = 0;
  for (bool failed = true; failed; ++calls) {
    Bytes output(input.size(), kUnwritten);
    driver().calls_until_failure = calls;
    const std::string message = message_of<DeviceError>([&] {
      opencl::Plan(make_context(kGpu), tensor, window(Reduction::max, 13, 1, 6)).run(input, output);
    });
    failed = driver().calls_until_failure.exchange(-1) < 0;
    ASSERT_EQ(driver().references, references) << message;
    ASSERT_EQ(output, failed ? Bytes(input.size(), kUnwritten) : input) << message;
    if (failed) {
      ASSERT_THAT(message, AllOf(HasSubstr("OpenCL could not "), HasSubstr("CL_OUT_OF_RESOURCES")));
    }
  }
  EXPECT_GT(calls, 25);
}

TEST_F(Failure, AForkedChildIsRefusedInsteadOfHanging) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(message_of<DeviceError>([&] { run(plan_, Bytes(256)); }).find("forked") ==
                  std::string::npos
              ? 1
              : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

void list_devices_of(const char* library) {
  setenv("NNPOOL_OPENCL_LIBRARY", library, 1);
  std::cerr << message_of<DeviceError>(opencl::devices);
  std::_Exit(0);
}

TEST(LibraryDeathTest, AMissingOrWrongLibraryIsNamed) {
  // This style starts the program afresh, with no library chosen yet.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(list_devices_of("libabsent.so"), ::testing::ExitedWithCode(0),
              "no OpenCL library was found.*libabsent.so");
  EXPECT_EXIT(list_devices_of("libm.so.6"), ::testing::ExitedWithCode(0),
              "library has no clBuildProgram");
}

}  // namespace
}  // namespace nnpool::testing
