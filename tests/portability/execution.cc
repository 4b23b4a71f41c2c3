#include "portability/execution.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/numbers.h"
#include "reference/reference.h"
#include "support/tensors.h"

namespace nnpool::portability {
namespace {

using testing::Random;

void draw_windows(Random& random, int rank, Options& options) {
  const bool dilated = random.one_in(6);
  const bool even = !random.one_in(3);
  options.padding = random.pick({Padding::given, Padding::given, Padding::given, Padding::valid,
                                 Padding::same, Padding::same, Padding::same_lower});
  options.ceil_mode = options.padding.rule == Padding::given && random.one_in(3);
  for (int a = 0; a < rank; ++a) {
    const Index window = random.between(1, 4);
    options.kernel.values[options.kernel.count++] = window;
    options.stride.values[options.stride.count++] = random.between(1, 3);
    options.dilation.values[options.dilation.count++] = dilated ? random.between(1, 3) : 1;
    if (options.padding.rule != Padding::given) continue;
    const Index before = random.between(0, random.one_in(4) ? window : window / 2);
    options.padding.before.values[options.padding.before.count++] = before;
    options.padding.after.values[options.padding.after.count++] =
        even ? before : random.between(0, window - 1);
  }
}

void draw_arithmetic(Random& random, Type type, Options& options) {
  if (random.one_in(2)) options.count_padding = random.one_in(2);
  if (options.reduction == Reduction::average && random.one_in(12)) {
    options.divisor = random.between(1, 6);
  }
  if (options.reduction == Reduction::lp) options.p = random.pick({1.0, 2.0, 2.0, 3.0});
  if (random.one_in(6)) options.activation = random.pick({Activation::relu, Activation::relu6});
  options.return_indices = is_extreme(options.reduction) && random.one_in(10);
  if (is_float(type)) return;
  if (type != Type::u8 && random.one_in(3)) {
    options.fraction_bits = random.between(1, 6);
    return;
  }
  options.scale = random.pick({0.1F, 0.25F, 0.037F});
  options.zero_point = type == Type::u8 ? random.between(0, 200) : random.pick({0, 0, -128, 3});
  if (random.one_in(8)) options.output_scale = 0.07F;
}

/// A channels-first tensor, with its batch and channels as one dimension.
struct Grid {
  std::array<Index, kMaxRank + 1> shape;
  Values values;

  /// Resizes axis `a`. `from(j)` is the old position of position `j`: outside, it reads `fill`.
  template <typename From>
  void gather(int a, Index size, From from, double fill = NAN) {
    const Index inner = inner_size(a);
    const Index old = std::exchange(shape[a + 1], size);
    Values next(values.size() / old * size);
    for (Index at = 0; at < static_cast<Index>(next.size()); ++at) {
      const Index j = from(at / inner % size);
      next[at] =
          j < 0 || j >= old ? fill : values[(at / inner / size * old + j) * inner + at % inner];
    }
    values = next;
  }

  [[nodiscard]] Index inner_size(int a) const {
    Index inner = 1;
    for (int later = a + 2; later <= kMaxRank; ++later) inner *= shape[later];
    return inner;
  }
};

/// Resolves the step's arguments afresh on the tensor as it now is, and pools it.
Grid pooled(const Pool& step, Type type, Grid grid) {
  Pooling input = step.call.pooling;
  input.type = type;
  input.batch = grid.shape[0];
  for (int a = 0; a < step.first_axis; ++a) input.batch *= grid.shape[a + 1];
  input.channels = grid.inner_size(step.first_axis + step.rank - 1);
  Axis* axes = input.axes + input.rank - step.rank;
  for (int a = 0; a < step.rank; ++a) axes[a].size = grid.shape[step.first_axis + a + 1];
  Pooling layer = resolve_on(input, step.call.options, step.call.op).value().pooling;
  layer.layout = Layout::channels_last;
  testing::Bytes output(testing::output_bytes(layer));
  reference::pool(layer, testing::encode(type, grid.values).data(), output.data());
  grid.values = testing::decode(output_type(layer), output);
  for (int a = 0; a < step.rank; ++a) {
    grid.shape[step.first_axis + a + 1] = layer.axes[layer.rank - step.rank + a].output_size;
  }
  return grid;
}

Grid pooled_by_phases(const Pool& step, Type type, const Grid& grid, int a) {
  if (a == step.phases.count) return pooled(step, type, grid);
  const Index phases = step.phases[a];
  if (grid.shape[a + 1] % phases != 0) throw std::logic_error("the phases are uneven");
  Grid whole;
  for (Index phase = 0; phase < phases; ++phase) {
    Grid part = grid;
    part.gather(a, grid.shape[a + 1] / phases, [&](Index j) { return j * phases + phase; });
    part = pooled_by_phases(step, type, part, a + 1);
    part.gather(
        a, part.shape[a + 1] * phases,
        [&](Index j) { return j % phases == phase ? j / phases : -1; }, 0);
    for (size_t at = 0; at < whole.values.size(); ++at) part.values[at] += whole.values[at];
    whole = part;
  }
  return whole;
}

/// Applies one step.
struct Machine {
  Grid grid;
  Type type;

  void operator()(const Cast& cast) {
    for (double& value : grid.values) value += cast.offset;
    type = cast.type;
    grid.values = testing::decode(type, testing::encode(type, grid.values));
  }
  void operator()(const Absolute& /*step*/) {
    for (double& value : grid.values) value = std::abs(value);
  }
  void operator()(const Pad& pad) {
    for (int a = 0; a < pad.before.count; ++a) {
      grid.gather(
          a, pad.before[a] + grid.shape[a + 1] + pad.after[a],
          [&](Index j) { return j - pad.before[a]; }, pad.value);
    }
  }
  void operator()(const Pool& pool) { grid = pooled_by_phases(pool, type, grid, 0); }
  void operator()(const Select& select) {
    for (int a = 0; a < select.start.count; ++a) {
      grid.gather(a, select.count[a],
                  [&](Index j) { return select.start[a] + j * select.step[a]; });
    }
  }
  void operator()(const Multiply& multiply) {
    for (size_t at = 0; at < grid.values.size(); ++at) {
      grid.values[at] *= multiply.scale;
      for (size_t a = 0; a < multiply.factors.size(); ++a) {
        if (multiply.factors[a].empty()) continue;
        grid.values[at] *= multiply.factors[a].at(at / grid.inner_size(a) % grid.shape[a + 1]);
      }
    }
  }
  void operator()(const Clamp& clamp) {
    for (double& value : grid.values) value = clamped(value, clamp.bounds);
  }
};

}  // namespace

Call random_call(Random& random, Runtime runtime) {
  for (;;) {
    Pooling input;
    input.type = random.pick(
        {Type::f32, Type::f32, Type::f32, Type::f16, Type::s8, Type::s8, Type::u8, Type::s16});
    input.layout = repertoire_of(runtime).layout();
    input.rank = random.pick({1, 2, 2, 2, 3});
    input.batch = random.between(1, 2);
    input.channels = random.between(1, 3);
    for (int a = 0; a < input.rank; ++a) {
      input.axes[a].size = random.between(1, input.rank == 3 ? 5 : 9);
    }
    Options options;
    options.like = runtime;
    options.reduction =
        random.one_in(4)
            ? random.pick({Reduction::min, Reduction::sum, Reduction::l2, Reduction::lp})
            : random.pick({Reduction::max, Reduction::average, Reduction::average});
    if (random.one_in(10)) {
      options.global = true;
    } else if (random.one_in(15)) {
      options.output_size = random.between(1, 3);
    } else {
      draw_windows(random, input.rank, options);
    }
    draw_arithmetic(random, input.type, options);
    if (const auto call = resolve_on(input, options)) return *call;
  }
}

Values random_values(Random& random, const Pooling& layer) {
  const Range<int32_t> range =
      is_float(layer.type) ? Range<int32_t>{-128, 128} : integer_range(layer.type);
  const Index center = random.between(range.low, range.high);
  const Index spread = random.pick<Index>({2, 1 << 16});
  Values values(input_count(layer));
  for (double& value : values) {
    value = static_cast<double>(random.between(larger<Index>(center - spread, range.low),
                                               smaller<Index>(center + spread, range.high)));
    if (is_float(layer.type)) value /= 16;
  }
  return values;
}

Values execute(Pooling layer, const Values& input) {
  layer.layout = Layout::channels_first;
  testing::Bytes output(testing::output_bytes(layer));
  std::vector<int64_t> indices(testing::indices_bytes(layer) / sizeof(int64_t));
  reference::pool(layer, testing::encode(layer.type, input).data(), output.data(), indices.data());
  Values values = testing::decode(output_type(layer), output);
  values.insert(values.end(), indices.begin(), indices.end());
  return values;
}

Values execute(const std::vector<Step>& steps, const Pooling& source, Values input) {
  Machine machine = {{{source.batch * source.channels, 1, 1, 1}, std::move(input)}, source.type};
  for (int a = 0; a < source.rank; ++a) machine.grid.shape[a + 1] = source.axes[a].size;
  for (const Step& step : steps) std::visit(machine, step);
  return machine.grid.values;
}

bool same_outputs(const Pooling& layer, const Values& a, const Values& b) {
  const bool exact = !is_float(layer.type) || is_extreme(layer.reduction);
  const double slack = exact ? 0 : layer.type == Type::f16 ? 1e-3 : 2e-6;
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](double x, double y) {
    return x == y || (std::isnan(x) && std::isnan(y)) ||
           (std::isfinite(x) &&
            std::abs(x - y) < slack * (std::abs(x) + (layer.type == Type::f16 ? 1e-3 : 1)));
  });
}

}  // namespace nnpool::portability
