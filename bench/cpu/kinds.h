// Layers that the benchmarks spell in code: square windows over one image.
#ifndef NNPOOL_BENCH_CPU_KINDS_H_
#define NNPOOL_BENCH_CPU_KINDS_H_

#include "names.h"
#include "nnpool/nnpool.h"

namespace nnpool::bench {

struct Image {
  Index height;
  Index width;
  Index channels;
};

struct Kind {
  Reduction reduction;
  Index window;  ///< 0 is global.
  Index stride;
  Index padding = 0;

  [[nodiscard]] Options options() const {
    Options spelled;
    spelled.reduction = reduction;
    spelled.global = window == 0;
    if (spelled.global) return spelled;
    spelled.kernel = window;
    spelled.stride = stride;
    spelled.padding = padding;
    return spelled;
  }

  [[nodiscard]] Pooling on(Form form, Image image) const {
    const Tensor input = {form.type, "hwc", {image.height, image.width, image.channels}};
    Pooling pooling = Plan(input, options()).pooling();
    pooling.layout = form.layout;
    return pooling;
  }

  [[nodiscard]] std::string name() const {
    const std::string side = std::to_string(window);
    return name_of(reduction) +
           (window == 0 ? " global"
                        : " " + side + "x" + side + " stride " + std::to_string(stride));
  }
};

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_KINDS_H_
