#include "feature_layers.h"

#include "core/numbers.h"
#include "kinds.h"

namespace nnpool::bench {
namespace {

constexpr Index kLargeBytes = Index{48} << 20;

struct Feature {
  std::string name;
  Type type;
  int rank;
  Options options;
};

Options adaptive(Reduction reduction, Index bins) {
  Options options;
  options.reduction = reduction;
  options.output_size = bins;
  return options;
}

std::vector<Feature> features() {
  const Options max = Kind{Reduction::max, 3, 2, 1}.options();
  const Options average = Kind{Reduction::average, 3, 2, 1}.options();
  std::vector<Feature> list;
  const auto add = [&](const char* name, const Options& options, Type type = Type::f32,
                       int rank = 2) -> Options& {
    return list.emplace_back(Feature{name, type, rank, options}).options;
  };
  add("max_1d", max, Type::f32, 1);
  add("average_1d", Kind{Reduction::average, 5, 3}.options(), Type::f32, 1);
  add("max_3d", max, Type::f32, 3);
  add("average_3d", Kind{Reduction::average, 2, 2}.options(), Type::f32, 3);
  add("max_dilated", max).dilation = 2;
  add("average_dilated", average).dilation = 2;
  add("max_adaptive", adaptive(Reduction::max, 5));
  add("average_adaptive", adaptive(Reduction::average, 5));
  add("max_indices", max).return_indices = true;
  add("max_2x2_indices", Kind{Reduction::max, 2, 2}.options()).return_indices = true;
  add("max_adaptive_indices", adaptive(Reduction::max, 5)).return_indices = true;
  add("max_relu6", max).activation = Activation::relu6;
  add("min", Kind{Reduction::min, 3, 2, 1}.options());
  add("sum", Kind{Reduction::sum, 3, 2, 1}.options());
  add("sum", Kind{Reduction::sum, 3, 2, 1}.options(), Type::s8);
  add("l2", Kind{Reduction::l2, 3, 2}.options());
  add("l2", Kind{Reduction::l2, 3, 2}.options(), Type::s8);
  add("lp_2", Kind{Reduction::lp, 3, 2}.options()).p = 2;
  add("lp_3", Kind{Reduction::lp, 3, 2}.options()).p = 3;
  add("lp_2.5", Kind{Reduction::lp, 3, 2}.options()).p = 2.5;
  add("max_requantized", max, Type::s8).output_scale = 1.25F;
  add("average_requantized", average, Type::s8).output_scale = 0.75F;
  for (const Type type : {Type::f16, Type::bf16, Type::f64, Type::u8, Type::s8, Type::s16}) {
    add("max", max, type);
    add("average", average, type);
  }
  return list;
}

/// An image of `channels`, with `side` cells along each axis.
Pooling resolved(const Feature& feature, Index channels, Index side) {
  constexpr const char* kLayouts[] = {"cw", "chw", "cdhw"};
  Tensor input = {feature.type, kLayouts[feature.rank - 1], {channels, side, side, side}};
  input.shape.count = 1 + feature.rank;
  return Plan(input, feature.options).pooling();
}

}  // namespace

std::vector<Layer> feature_layers() {
  // By rank.
  constexpr Index kTinySides[] = {50, 8, 6};
  constexpr Index kCachedSides[] = {3000, 54, 14};
  std::vector<Layer> layers;
  for (const Feature& feature : features()) {
    const Pooling tiny = resolved(feature, 8, kTinySides[feature.rank - 1]);
    const Pooling cached = resolved(feature, 48, kCachedSides[feature.rank - 1]);
    Pooling large = cached;
    large.batch = ceil_div(kLargeBytes, input_count(cached) * size_of(feature.type));
    for (const Layout layout : {Layout::channels_last, Layout::channels_first}) {
      for (Layer layer : {Layer{"/tiny", tiny}, Layer{"/cached", cached}, Layer{"/large", large}}) {
        layer.name.insert(0, feature.name);
        layer.pooling.layout = layout;
        layers.push_back(layer);
      }
    }
  }
  return layers;
}

}  // namespace nnpool::bench
