// Checks by instruction counts that no type or layout falls to scalar code on NEON. Scalar code
// needs an instruction to load each input and one to store each output before it computes
// anything, so a kernel with fewer scalar instructions than elements runs on vectors.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <stdexcept>

#include "counts.h"
#include "kinds.h"
#include "tensors.h"

namespace nnpool::bench {
namespace {

constexpr Image kImage = {48, 96, 64};
constexpr Kind kKinds[] = {{Reduction::max, 2, 2},     {Reduction::max, 3, 2, 1},
                           {Reduction::min, 9, 1, 4},  {Reduction::average, 3, 1, 1},
                           {Reduction::average, 5, 3}, {Reduction::average, 0, 0}};

class Counter {
 public:
  Counter() {
    if (pipe2(pipe_, O_NONBLOCK) != 0) throw std::runtime_error("cannot make a pipe");
  }

  /// Prints a cell, and returns whether the layer ran on vectors.
  bool count(const Pooling& pooling, Backend backend) {
    const Tensors tensors(pooling);
    const Setup setup = plan_setup(tensors.job(1), backend);
    setup.run();  // The first run allocates the workspace.
    take();
    setup.run();
    const Counts counts = take();
    const auto elements = static_cast<double>(input_count(pooling) + output_count(pooling));
    const double scalar = static_cast<double>(counts.scalar) / elements;
    const bool on_vectors = scalar < 1;
    std::printf("| %.2f + %.2f%s ", static_cast<double>(counts.vector) / elements, scalar,
                on_vectors ? "" : " (scalar)");
    return on_vectors;
  }

 private:
  Counts take() {
    Counts counts;
    syscall(kCountsCall, pipe_[1]);
    if (read(pipe_[0], &counts, sizeof counts) != sizeof counts) {
      throw std::runtime_error("this needs qemu-aarch64 and the plugin: run `make check-neon`");
    }
    return counts;
  }

  int pipe_[2] = {};
};

bool all_on_vectors() {
  Counter counter;
  std::printf(
      "Vector + scalar instructions for each element of the input and output:\n\n| Tensor ");
  for (const Kind& kind : kKinds) std::printf("| %s ", kind.name().c_str());
  std::printf("|\n| --- ");
  for (size_t i = 0; i < std::size(kKinds); ++i) std::printf("| ---: ");
  std::printf("|\n");

  int failures = 0;
  const auto row = [&](Type type, Layout layout, Backend backend) {
    const bool reference = backend == Backend::reference;
    std::printf("| %s %s%s ", name_of(type), name_of(layout), reference ? ", reference" : "");
    for (const Kind& kind : kKinds) {
      if (counter.count(kind.on({type, layout}, kImage), backend) == reference) ++failures;
    }
    std::printf("|\n");
  };
  for (size_t type = 0; type < std::size(kTypeNames); ++type) {
    row(static_cast<Type>(type), Layout::channels_last, Backend::cpu);
    row(static_cast<Type>(type), Layout::channels_first, Backend::cpu);
  }
  // The control: the reference kernel must be seen as scalar.
  row(Type::f32, Layout::channels_last, Backend::reference);
  std::printf("\n%zu passed, %d failed\n",
              (2 * std::size(kTypeNames) + 1) * std::size(kKinds) - failures, failures);
  return failures == 0;
}

}  // namespace
}  // namespace nnpool::bench

int main() {
  try {
    return nnpool::bench::all_on_vectors() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "\nneon_counts: %s\n", error.what());
    return 2;
  }
}
