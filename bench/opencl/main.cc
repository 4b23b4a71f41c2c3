// Times each layer of a table on buffers that stay on the device, beside a copy that moves the same
// bytes and beside the baseline. Prints Markdown. docs/opencl.md has the method.
//
//   nnpool-bench-opencl layers.csv [rounds]
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <random>

#include "baseline.h"
#include "core/float16.h"
#include "layers.h"
#include "nnpool/opencl.h"

namespace nnpool::bench {
namespace {

constexpr int kDefaultRounds = 5;
/// A round enqueues enough runs to last this long, and waits once.
constexpr double kRoundMicroseconds = 2000;

struct Variant {
  const char* name;
  Type type;
  Layout layout;
};

constexpr Variant kVariants[] = {
    {"f32 NHWC", Type::f32, Layout::channels_last}, {"f32 NCHW", Type::f32, Layout::channels_first},
    {"f16 NHWC", Type::f16, Layout::channels_last}, {"f16 NCHW", Type::f16, Layout::channels_first},
    {"u8 NHWC", Type::u8, Layout::channels_last},   {"u8 NCHW", Type::u8, Layout::channels_first}};

/// In microseconds.
struct Times {
  double nnpool;
  double baseline;
  double copy;
};

/// Values around a relu6's range for floats, and all values for u8.
template <typename Element>
std::vector<Element> random_tensor(Index count) {
  std::minstd_rand engine(1);
  std::vector<Element> values(count);
  for (Element& value : values) {
    const auto byte = static_cast<float>(engine() >> 8 & 255);
    value = static_cast<Element>(sizeof(Element) == 1 ? byte : byte / 32 - 1);
  }
  return values;
}

class Bench {
 public:
  explicit Bench(int rounds) : rounds_(rounds) {}

  [[nodiscard]] const opencl::Device& device() const { return context_.device(); }

  Times time(Pooling pooling, const Variant& variant) {
    pooling.type = variant.type;
    pooling.layout = variant.layout;
    pooling.float_clamp = {0, 6};
    pooling.integer_clamp = {16, 250};
    if (variant.type == Type::u8) return time_as<uint8_t>(pooling, 0);
    return variant.type == Type::f16 ? time_as<Float16>(pooling, 0.01F)
                                     : time_as<float>(pooling, 0.01F);
  }

 private:
  template <typename Element>
  Times time_as(const Pooling& pooling, float tolerance) {
    std::vector<Element> values = random_tensor<Element>(input_count(pooling));
    const std::size_t outputs = output_count(pooling);
    const cl::Context context(context_.context(), true);
    const cl::Buffer input(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(Element),
                           values.data());
    const cl::Buffer ours(context, CL_MEM_READ_WRITE, outputs * sizeof(Element));
    const cl::Buffer theirs(context, CL_MEM_READ_WRITE, outputs * sizeof(Element));
    // A copy reads and writes each byte, so half of the layer's bytes make the same traffic.
    const std::size_t copied = (values.size() + outputs) * sizeof(Element) / 2;
    const cl::Buffer from(context, CL_MEM_READ_WRITE, copied);
    const cl::Buffer to(context, CL_MEM_READ_WRITE, copied);
    queue_.enqueueFillBuffer(from, uint8_t{1}, 0, copied);

    const opencl::Plan plan(context_, pooling);
    baseline_.prepare(pooling, input, theirs);
    const auto least = race({[&] { const cl::Event done(plan.enqueue(queue_(), input(), ours())); },
                             [&] { baseline_.enqueue(); },
                             [&] { queue_.enqueueCopyBuffer(from, to, 0, 0, copied); }});

    std::vector<Element> expected(outputs);
    values.resize(outputs);
    queue_.enqueueReadBuffer(ours, CL_TRUE, 0, outputs * sizeof(Element), values.data());
    queue_.enqueueReadBuffer(theirs, CL_TRUE, 0, outputs * sizeof(Element), expected.data());
    if (!std::equal(values.begin(), values.end(), expected.begin(), [&](Element a, Element b) {
          return std::abs(static_cast<float>(a) - static_cast<float>(b)) <= tolerance;
        })) {
      throw std::runtime_error("nnpool and the baseline disagree");
    }
    return {least[0], least[1], least[2]};
  }

  [[nodiscard]] double microseconds_each(const std::function<void()>& enqueue, int runs) const {
    const auto start = std::chrono::steady_clock::now();
    for (int run = 0; run < runs; ++run) enqueue();
    queue_.finish();
    const std::chrono::duration<double, std::micro> passed =
        std::chrono::steady_clock::now() - start;
    return passed.count() / runs;
  }

  /// The contenders take turns, and each keeps its least time. Two turns come before the rounds:
  /// one compiles, and one finds how many runs fill a round.
  [[nodiscard]] std::array<double, 3> race(
      const std::array<std::function<void()>, 3>& contenders) const {
    std::array<double, 3> least = {kInfinity, kInfinity, kInfinity};
    for (int round = -2; round < rounds_; ++round) {
      for (std::size_t i = 0; i < contenders.size(); ++i) {
        const int runs = 1 + static_cast<int>(kRoundMicroseconds / least[i]);
        least[i] = std::min(least[i], microseconds_each(contenders[i], runs));
      }
    }
    return least;
  }

  int rounds_;
  opencl::Context context_ = opencl::Context::open();
  cl::CommandQueue queue_{context_.queue(), true};
  Baseline baseline_{queue_};
};

void report(const std::vector<Layer>& layers, int rounds) {
  Bench bench(rounds);
  std::printf("%s, %d compute units, %s\n\n", bench.device().name.c_str(),
              bench.device().compute_units, bench.device().version.c_str());
  std::puts(
      "| Layer | Tensor | nnpool, us | Baseline, us | Copy, us | Baseline / nnpool | Of copy speed "
      "|\n"
      "| --- | --- | ---: | ---: | ---: | ---: | ---: |");
  std::string summary =
      "| Tensor | Baseline / nnpool | Its least | Of copy speed |\n| --- | ---: | ---: | ---: |\n";
  for (const Variant& variant : kVariants) {
    double log_gain = 0;
    double log_of_copy = 0;
    double least_gain = kInfinity;
    for (const Layer& layer : layers) {
      const Times times = bench.time(layer.pooling, variant);
      const double gain = times.baseline / times.nnpool;
      const double of_copy = times.copy / times.nnpool;
      std::printf("| %s | %s | %.1f | %.1f | %.1f | %.2f | %.0f%% |\n", layer.name.c_str(),
                  variant.name, times.nnpool, times.baseline, times.copy, gain, 100 * of_copy);
      std::fflush(stdout);
      log_gain += std::log(gain) / static_cast<double>(layers.size());
      log_of_copy += std::log(of_copy) / static_cast<double>(layers.size());
      least_gain = std::min(least_gain, gain);
    }
    char row[100];
    std::snprintf(row, sizeof row, "| %s | %.1f | %.1f | %.0f%% |\n", variant.name,
                  std::exp(log_gain), least_gain, 100 * std::exp(log_of_copy));
    summary += row;
  }
  std::printf("\nGeometric means over %zu layers:\n\n%s", layers.size(), summary.c_str());
}

}  // namespace
}  // namespace nnpool::bench

int main(int count, char** arguments) {
  using nnpool::bench::kDefaultRounds;
  try {
    const int rounds = count == 3 ? std::atoi(arguments[2]) : kDefaultRounds;
    if (count < 2 || count > 3 || rounds < 1) {
      throw std::runtime_error(
          "give a table of layers and, if you like, a positive number of rounds");
    }
    nnpool::bench::report(nnpool::bench::read_layers(arguments[1]), rounds);
    return 0;
  } catch (const cl::Error& error) {
    std::fprintf(stderr, "nnpool-bench-opencl: %s failed with error %d\n", error.what(),
                 error.err());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "nnpool-bench-opencl: %s\n", error.what());
  }
  return 1;
}
