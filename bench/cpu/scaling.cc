#include "scaling.h"

#include <cstdio>
#include <deque>

#include "kinds.h"

namespace nnpool::bench {
namespace {

void print_form(Form form) { std::printf("| %s %s ", name_of(form.type), name_of(form.layout)); }

/// One race of nnpool and the floor over several layers or thread counts.
class Heat {
 public:
  struct Times {
    double nnpool;
    double floor;
  };

  explicit Heat(const Entrants& entrants) : entrants_(entrants) {}

  void add(const Pooling& pooling, int threads = 1) {
    Tensors& tensors = tensors_.emplace_back(pooling);
    entrants_.add_nnpool(tensors, threads, contenders_);
    entrants_.add_floor(tensors, threads, contenders_);
  }

  /// In the order of `add`.
  std::vector<Times> run(int rounds) {
    race(contenders_, rounds);
    std::vector<Times> times;
    for (const Contender& contender : contenders_) {
      if (contender.implementation == "nnpool") {
        times.push_back({contender.microseconds, kInfinity});
      } else {
        times.back().floor = std::min(times.back().floor, contender.microseconds);
      }
    }
    return times;
  }

 private:
  const Entrants& entrants_;
  std::deque<Tensors> tensors_;
  std::vector<Contender> contenders_;
};

void print_windows(const Arguments& arguments, const Entrants& entrants) {
  std::printf(
      "\nNanoseconds for each output at stride 1, by window:\n\n"
      "| Tensor | Image | Reduction | 7x7 | 15x15 | 31x31 | 63x63 | 63x63 / 7x7 |\n"
      "| --- | --- | --- | ---: | ---: | ---: | ---: | ---: |\n");
  for (const Form form : arguments.forms()) {
    for (const Image image : {Image{352, 352, 1}, Image{128, 128, 16}}) {
      for (const Reduction reduction : {Reduction::max, Reduction::average}) {
        Heat heat(entrants);
        for (const Index window : {7, 15, 31, 63}) {
          heat.add(Kind{reduction, window, 1, window / 2}.on(form, image));
        }
        const std::vector<Heat::Times> times = heat.run(arguments.rounds);
        const auto outputs = static_cast<double>(image.height * image.width * image.channels);
        print_form(form);
        std::printf("| %tdx%tdx%td | %s ", image.height, image.width, image.channels,
                    name_of(reduction));
        for (const Heat::Times& time : times) std::printf("| %.3f ", time.nnpool * 1000 / outputs);
        std::printf("| %.2f |\n", times.back().nnpool / times.front().nnpool);
      }
    }
  }
}

constexpr Kind kKinds[] = {
    {Reduction::max, 3, 2, 1}, {Reduction::average, 5, 3, 2}, {Reduction::max, 9, 1, 4}};

void print_sizes(const Arguments& arguments, const Entrants& entrants) {
  std::printf(
      "\nA 1200x120x32 image against a 120x120x32 one:\n\n"
      "| Tensor | Layer | Time | Floor's time | Workspace bytes, small | Workspace bytes, large |\n"
      "| --- | --- | ---: | ---: | ---: | ---: |\n");
  for (const Form form : arguments.forms()) {
    for (const Kind kind : kKinds) {
      const Pooling small = kind.on(form, {120, 120, 32});
      const Pooling large = kind.on(form, {1200, 120, 32});
      Heat heat(entrants);
      heat.add(small);
      heat.add(large);
      const std::vector<Heat::Times> times = heat.run(arguments.rounds);
      print_form(form);
      std::printf("| %s ", kind.name().c_str());
      std::printf("| %.1fx | %.1fx | %zu | %zu |\n", times[1].nnpool / times[0].nnpool,
                  times[1].floor / times[0].floor, Plan(small).workspace_bytes(),
                  Plan(large).workspace_bytes());
    }
  }
}

void print_threads(const Arguments& arguments, const Entrants& entrants) {
  std::printf(
      "\nSpeed on two threads against one:\n\n"
      "| Tensor | Layer | Image | One thread, us | Speed-up | Floor's speed-up |\n"
      "| --- | --- | --- | ---: | ---: | ---: |\n");
  for (const Form form : arguments.forms()) {
    for (const Kind kind : {kKinds[0], kKinds[2]}) {
      for (const Index side : {14, 40, 100, 240}) {
        const Pooling pooling = kind.on(form, {side, side, 64});
        Heat heat(entrants);
        heat.add(pooling, 1);
        heat.add(pooling, 2);
        const std::vector<Heat::Times> times = heat.run(arguments.rounds);
        print_form(form);
        std::printf("| %s ", kind.name().c_str());
        std::printf("| %tdx%tdx64 | %.1f | %.2f | %.2f |\n", side, side, times[0].nnpool,
                    times[0].nnpool / times[1].nnpool, times[0].floor / times[1].floor);
      }
    }
  }
}

}  // namespace

void print_scaling(const Arguments& arguments, const Entrants& entrants) {
  print_windows(arguments, entrants);
  print_sizes(arguments, entrants);
  print_threads(arguments, entrants);
}

}  // namespace nnpool::bench
