// The C API: every field reaches the layer, and every failure comes back as a status.
#include "nnpool/c_api.h"

#include <gmock/gmock.h>

#include <memory>

#include "api/layer.h"

namespace nnpool::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// A row of four cells under a window of two, until a test changes it.
class CApi : public ::testing::Test {
 protected:
  CApi() { options_.kernel = NNPOOL_SIZES(2); }

  nnpool_status create() {
    nnpool_plan* plan = nullptr;
    const nnpool_status status = nnpool_plan_create(&tensor_, &options_, &execution_, &plan);
    plan_.reset(plan);
    return status;
  }

  std::string refusal() { return nnpool_status_message(create()); }

  Values pool(const Values& values) {
    if (create() != NNPOOL_OK) throw std::logic_error(refusal());
    const nnpool_plan_info& info = *nnpool_plan_describe(plan_.get());
    const Bytes input = encode(static_cast<Type>(tensor_.type), values);
    Bytes output(info.output_bytes);
    indices_.resize(info.indices_bytes / sizeof(int64_t));
    const nnpool_buffers buffers = {input.data(),  input.size(),    output.data(),
                                    output.size(), indices_.data(), info.indices_bytes};
    EXPECT_EQ(nnpool_plan_run(plan_.get(), &buffers), NNPOOL_OK);
    return decode(static_cast<Type>(info.output_type), output);
  }

  nnpool_tensor tensor_ = {NNPOOL_F32, "w", NNPOOL_SIZES(4)};
  nnpool_options options_ = {};
  nnpool_execution execution_ = {};
  std::unique_ptr<nnpool_plan, void (*)(nnpool_plan*)> plan_{nullptr, nnpool_plan_destroy};
  std::vector<int64_t> indices_;
};

TEST_F(CApi, Windows) {
  const Values input = {1, 2, 4, 8};
  options_.reduction = NNPOOL_SUM;
  EXPECT_THAT(pool(input), ElementsAre(3, 12));
  options_.stride = NNPOOL_SIZES(3);
  EXPECT_THAT(pool(input), ElementsAre(3));
  options_.ceil_mode = true;
  EXPECT_THAT(pool(input), ElementsAre(3, 8));
  options_.dilation = NNPOOL_SIZES(2);
  EXPECT_THAT(pool(input), ElementsAre(5, 8));
  options_.pad_before = NNPOOL_SIZES(1);
  EXPECT_THAT(pool(input), ElementsAre(2, 4));

  options_ = {};
  options_.kernel = NNPOOL_SIZES(3);
  options_.pad_after = NNPOOL_SIZES(2);
  EXPECT_THAT(pool(input), ElementsAre(4, 8));
  options_.padding = NNPOOL_PADDING_SAME;
  EXPECT_THAT(refusal(), HasSubstr("a rule or pads, not both"));
  options_.pad_after = {};
  EXPECT_THAT(pool(input), ElementsAre(2, 8));

  options_ = {};
  options_.output_size = NNPOOL_SIZES(3);
  EXPECT_THAT(pool(input), ElementsAre(2, 4, 8));
  options_ = {};
  options_.global = true;
  EXPECT_THAT(pool(input), ElementsAre(8));
}

TEST_F(CApi, FloatArithmetic) {
  options_.nan = NNPOOL_IGNORE_NAN;
  EXPECT_THAT(pool({NAN, -2, 9, 1}), ElementsAre(-2, 9));
  options_.nan = 0;
  options_.activation = NNPOOL_RELU6;
  EXPECT_THAT(pool({-3, -2, 9, 1}), ElementsAre(0, 6));
  const nnpool_range clamp = {1, 5};
  options_.clamp = &clamp;
  EXPECT_THAT(pool({-3, -2, 9, 1}), ElementsAre(1, 5));
  options_.reduction = NNPOOL_LP;
  options_.p = 1;
  EXPECT_THAT(pool({-1, 2, 2, 2}), ElementsAre(3, 4));
}

TEST_F(CApi, Divisors) {
  options_.reduction = NNPOOL_AVERAGE;
  options_.pad_before = NNPOOL_SIZES(1);
  options_.count_padding = NNPOOL_INCLUDE_PADDING;
  EXPECT_THAT(pool({4, 4, 4, 4}), ElementsAre(2, 4));
  options_.like = NNPOOL_LIKE_TORCH;
  options_.count_padding = NNPOOL_EXCLUDE_PADDING;
  EXPECT_THAT(pool({4, 4, 4, 4}), ElementsAre(4, 4));
  options_.count_padding = 0;
  EXPECT_THAT(pool({4, 4, 4, 4}), ElementsAre(2, 4));
  options_.divisor = 4;
  EXPECT_THAT(pool({4, 4, 4, 4}), ElementsAre(1, 2));
}

TEST_F(CApi, IntegerArithmetic) {
  const Values input = {2, 3, 101, 102};
  tensor_.type = NNPOOL_S8;
  options_.reduction = NNPOOL_AVERAGE;
  EXPECT_THAT(pool(input), ElementsAre(3, 102));
  options_.rounding = NNPOOL_HALF_EVEN;
  EXPECT_THAT(pool(input), ElementsAre(2, 102));
  options_.rounding = NNPOOL_TRUNCATE;
  EXPECT_THAT(pool(input), ElementsAre(2, 101));
  options_.output_shift = 1;
  EXPECT_THAT(pool(input), ElementsAre(5, 127));
  options_.fraction_bits = 4;
  options_.activation = NNPOOL_RELU6;
  EXPECT_THAT(pool(input), ElementsAre(5, 96));

  const nnpool_quantization from = {0.5F, 2};
  const nnpool_quantization to = {2, -7};
  options_ = {};
  options_.kernel = NNPOOL_SIZES(2);
  options_.quantization = &from;
  options_.output_quantization = &to;
  EXPECT_THAT(pool({2, 6, 101, 102}), ElementsAre(-6, 18));
}

TEST_F(CApi, Indices) {
  tensor_ = {NNPOOL_U8, "cw", NNPOOL_SIZES(2, 2)};
  options_.return_indices = true;
  EXPECT_THAT(pool({1, 2, 4, 3}), ElementsAre(2, 4));
  EXPECT_THAT(indices_, ElementsAre(1, 0));
  options_.index_order = NNPOOL_INDEX_CHANNELS_LAST;
  pool({1, 2, 4, 3});
  EXPECT_THAT(indices_, ElementsAre(2, 1));
}

TEST_F(CApi, DescribesThePlan) {
  tensor_ = {NNPOOL_S8, "nchw", NNPOOL_SIZES(2, 3, 4, 10)};
  options_.reduction = NNPOOL_SUM;
  execution_.backend = NNPOOL_BACKEND_REFERENCE;
  ASSERT_EQ(create(), NNPOOL_OK);
  const nnpool_plan_info& info = *nnpool_plan_describe(plan_.get());
  EXPECT_EQ(info.output_shape.count, 4);
  EXPECT_THAT(info.output_shape.values, ElementsAre(2, 3, 2, 5, 0));
  EXPECT_EQ(info.output_type, NNPOOL_S32);
  EXPECT_EQ(info.input_bytes, 240U);
  EXPECT_EQ(info.output_bytes, 240U);
  EXPECT_EQ(info.indices_bytes, 0U);
  EXPECT_STREQ(info.kernel, "reference");
  EXPECT_STREQ(nnpool_version(), version());
}

TEST_F(CApi, RunsOnTheCallersPoolOrInSlices) {
  tensor_.shape = NNPOOL_SIZES(1 << 18);
  int tasks = 0;
  execution_.threads = 3;
  execution_.context = &tasks;
  execution_.parallel_for = [](void* context, int count, void (*task)(void*, int), void* work) {
    for (int i = 0; i < count; ++i) task(work, i);
    *static_cast<int*>(context) = count;
  };
  EXPECT_THAT(pool(Values(1 << 18, 5)), Each(5));
  EXPECT_EQ(tasks, 3);

  const std::vector<float> input(1 << 18, 6);
  std::vector<float> output(1 << 17);
  const nnpool_buffers buffers = {input.data(), 1 << 20, output.data(), 1 << 19, nullptr, 0};
  Bytes workspace(nnpool_plan_describe(plan_.get())->workspace_bytes);
  for (int index = 0; index <= 2; ++index) {
    EXPECT_EQ(
        nnpool_plan_run_slice(plan_.get(), &buffers, workspace.data(), workspace.size(), index, 2),
        index < 2 ? NNPOOL_OK : static_cast<int>(Cause::slice_out_of_range));
  }
  EXPECT_THAT(output, Each(6));

  execution_.parallel_for = [](void*, int, void (*)(void*, int), void*) { throw std::exception(); };
  ASSERT_EQ(create(), NNPOOL_OK);
  EXPECT_EQ(nnpool_plan_run(plan_.get(), &buffers), NNPOOL_CALLBACK_THREW);
}

TEST_F(CApi, AValueOutsideAnEnumerationNeverWrapsIntoIt) {
  for (int* field : {&tensor_.type, &options_.reduction, &options_.like, &options_.padding,
                     &options_.count_padding, &options_.rounding, &options_.nan,
                     &options_.activation, &options_.index_order, &execution_.backend}) {
    options_.return_indices = true;
    for (const int bad : {-1, 99, 256, 257, INT32_MIN, INT32_MAX}) {
      *field = bad;
      EXPECT_GT(create(), 0) << bad;
      EXPECT_EQ(plan_, nullptr);
    }
    *field = 0;
    EXPECT_EQ(create(), NNPOOL_OK);
  }
}

TEST_F(CApi, SizesNeedTheirCount) {
  options_.stride = {{1}, 0};
  EXPECT_THAT(refusal(), HasSubstr("stride must have one value"));
  options_.stride = NNPOOL_SIZES(1, 1, 1, 1, 1);
  EXPECT_THAT(refusal(), HasSubstr("stride must have one value"));
  options_.stride = NNPOOL_SIZES(0);
  EXPECT_THAT(refusal(), HasSubstr("stride must be positive"));
  tensor_.shape.count = 99;
  EXPECT_THAT(refusal(), HasSubstr("one letter for each dimension"));
}

TEST_F(CApi, NullPointersAndBadBuffersAreStatuses) {
  ASSERT_EQ(create(), NNPOOL_OK);
  nnpool_plan* plan = plan_.get();
  EXPECT_EQ(nnpool_plan_create(nullptr, &options_, nullptr, &plan), NNPOOL_NULL_ARGUMENT);
  EXPECT_EQ(plan, nullptr);
  EXPECT_EQ(nnpool_plan_create(&tensor_, nullptr, nullptr, &plan), NNPOOL_NULL_ARGUMENT);
  EXPECT_EQ(nnpool_plan_create(&tensor_, &options_, nullptr, nullptr), NNPOOL_NULL_ARGUMENT);
  EXPECT_EQ(nnpool_plan_describe(nullptr), nullptr);
  nnpool_plan_destroy(nullptr);

  const float input[4] = {};
  float output[2] = {7, 7};
  const nnpool_buffers buffers = {input, sizeof input, output, sizeof output - 1, nullptr, 0};
  EXPECT_EQ(nnpool_plan_run(nullptr, &buffers), NNPOOL_NULL_ARGUMENT);
  EXPECT_EQ(nnpool_plan_run(plan_.get(), nullptr), NNPOOL_NULL_ARGUMENT);
  EXPECT_EQ(nnpool_plan_run_slice(nullptr, &buffers, nullptr, 0, 0, 1), NNPOOL_NULL_ARGUMENT);
  EXPECT_THAT(nnpool_status_message(nnpool_plan_run(plan_.get(), &buffers)),
              HasSubstr("output buffer is too short"));
  EXPECT_THAT(output, Each(7));

  EXPECT_STREQ(nnpool_status_message(NNPOOL_OUT_OF_MEMORY), "out of memory");
  EXPECT_STREQ(nnpool_status_message(256), "unknown status");
  EXPECT_STREQ(nnpool_status_message(INT32_MIN), "unknown status");
}

}  // namespace
}  // namespace nnpool::testing
