// Checks by instruction counts that no type or layout falls to scalar code on NEON. Scalar code
// loads each input and stores each output by itself, so it needs at least one scalar instruction
// for each element. A kernel passes with less than half of that.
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
    const bool on_vectors = scalar < 0.5;
    std::printf("| %.2f + %.2f%s + %.2f ", static_cast<double>(counts.vector) / elements, scalar,
                on_vectors ? "" : " (over)", static_cast<double>(counts.other) / elements);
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
  std::printf("Vector + scalar + other instructions for each element of the input and output:\n\n");
  std::printf("| Tensor ");
  for (const Kind& kind : kKinds) std::printf("| %s ", kind.name().c_str());
  std::printf("| Reference, %s |\n| --- ", kKinds[0].name().c_str());
  for (size_t i = 0; i <= std::size(kKinds); ++i) std::printf("| ---: ");
  std::printf("|\n");

  Counter counter;
  int passes = 0;
  int failures = 0;
  for (size_t type = 0; type < std::size(kTypeNames); ++type) {
    for (const Layout layout : {Layout::channels_last, Layout::channels_first}) {
      const Form form = {static_cast<Type>(type), layout};
      std::printf("| %s %s ", name_of(form.type), name_of(layout));
      for (const Kind& kind : kKinds) {
        ++(counter.count(kind.on(form, kImage), Backend::cpu) ? passes : failures);
      }
      // The control: the reference kernel must be seen as scalar.
      ++(counter.count(kKinds[0].on(form, kImage), Backend::reference) ? failures : passes);
      std::printf("|\n");
    }
  }
  std::printf("\n%d passed, %d failed\n", passes, failures);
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
