#include "portability/example.h"

#include "core/geometry.h"
#include "portability/vectors.h"

namespace nnpool::portability {
namespace {

constexpr Index kLargestExample = Index{1} << 22;
/// How many sizes that both calls accept are tried on one axis.
constexpr int kMostSizes = 128;
constexpr int kSeeds = 8;

bool visibly_differ(const Rules& a, const Rules& b, const Values& input) {
  if (output_count(a.pooling) != output_count(b.pooling)) return true;
  const Sample sample(a.pooling.type, input);
  std::vector<int64_t> a_indices;
  std::vector<int64_t> b_indices;
  const Values x = sample.outputs(a, &a_indices);
  const Values y = sample.outputs(b, &b_indices);
  for (size_t at = 0; at < x.size(); ++at) {
    if (!sample.agrees(a.pooling, at, x[at], y[at])) return true;
  }
  return a_indices != b_indices;
}

Values counting(const Pooling& pooling, bool rising) {
  Values values(input_count(pooling));
  const size_t count = values.size();
  for (size_t i = 0; i < count; ++i) {
    values[rising ? i : count - 1 - i] = static_cast<double>(i % 127 + 1);
  }
  return values;
}

Values embedded(const Pooling& pooling, const Witness& witness) {
  Values values(input_count(pooling));
  Index i = 0;
  for (const Index cell : cells_of(pooling, position_of(pooling, witness))) {
    values[cell] =
        witness.cells.empty() ? witness.fill + (i < witness.raised ? 1 : 0) : witness.cells[i];
    ++i;
  }
  return values;
}

/// One value in the cells that only one of two windows reads, and a far lower or higher one
/// elsewhere.
Values contrasted(const Pooling& a, const Pooling& b, const Witness& witness, double sign) {
  const double middle = a.type == Type::u8 ? 128 : 0;
  Values values(input_count(a), middle - 100 * sign);
  for (const Pooling* layer : {&a, &b}) {
    for (const Index cell : cells_of(*layer, position_of(*layer, witness))) {
      values[cell] = 2 * middle - values[cell];
    }
  }
  return values;
}

/// Two calls on one input.
struct Pair {
  Call source;
  Call target;

  /// The calls on another input, if both accept it.
  [[nodiscard]] std::optional<Pair> on(Index batch, Index channels, int axis, Index size) const {
    const auto resized = [&](const Call& call) {
      Pooling input = call.pooling;
      input.batch = batch;
      input.channels = channels;
      input.axes[axis + input.rank - source.pooling.rank].size = size;
      return resolve_on(input, call.options, call.op);
    };
    const auto a = resized(source);
    const auto b = resized(target);
    return a && b ? std::optional<Pair>({*a, *b}) : std::nullopt;
  }

  [[nodiscard]] std::optional<Aspect> leading() const {
    if (const auto misplaced = compare_windows(source.pooling, target.pooling)) {
      return misplaced->aspect;
    }
    const auto found = differences({source.pooling}, {target.pooling});
    return found.empty() ? std::nullopt : std::optional(found.front().aspect);
  }
};

Pair fewest_planes(const Pair& pair, Aspect aspect) {
  for (const Index batch : {1, 2}) {
    for (const Index channels : {1, 2}) {
      const auto fewer = pair.on(batch, channels, 0, pair.source.pooling.axes[0].size);
      if (fewer && fewer->leading() == aspect) return *fewer;
    }
  }
  return pair;
}

/// Shortens one axis as far as the difference lasts, and tells whether it could.
bool shorten(Pair& pair, int a, Aspect aspect) {
  const Pooling layer = pair.source.pooling;
  int tried = 0;
  for (Index size = 1; size < layer.axes[a].size && tried < kMostSizes; ++size) {
    const auto shorter = pair.on(layer.batch, layer.channels, a, size);
    if (!shorter) continue;
    ++tried;
    if (shorter->leading() == aspect) {
      pair = *shorter;
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Values> parting_input(const Rules& a, const Rules& b) {
  const Pooling& layer = a.pooling;
  for (const bool rising : {true, false}) {
    if (Values input = counting(layer, rising); visibly_differ(a, b, input)) return input;
  }
  if (const auto misplaced = compare_windows(layer, b.pooling)) {
    for (const double sign : {1, -1}) {
      Values input = contrasted(layer, b.pooling, misplaced->witness, sign);
      if (visibly_differ(a, b, input)) return input;
    }
  } else {
    const auto witness = compare_values(a, b);
    if (!witness) return std::nullopt;
    if (Values input = embedded(layer, *witness); visibly_differ(a, b, input)) return input;
  }
  for (int seed = 0; seed < kSeeds; ++seed) {
    for (const Pattern pattern : {Pattern::ties, Pattern::random, Pattern::extremes}) {
      Values input = Generator(seed).input(a, pattern);
      if (visibly_differ(a, b, input)) return input;
    }
  }
  return std::nullopt;
}

std::optional<Example> smallest_example(const Call& source, const Call& target) {
  Pair pair = {source, target};
  const auto aspect = pair.leading();
  if (!aspect) return std::nullopt;
  pair = fewest_planes(pair, *aspect);
  for (bool shortened = true; shortened;) {
    shortened = false;
    for (int a = 0; a < source.pooling.rank; ++a) shortened |= shorten(pair, a, *aspect);
  }

  Example example = {{}, {pair.source.pooling, {}, {}}, {pair.target.pooling, {}, {}}};
  // The layouts have set the rounding, and now only say where the elements lie.
  example.source.pooling.layout = example.target.pooling.layout = Layout::channels_first;
  const Pooling& layer = example.source.pooling;
  if (larger(input_count(layer), output_count(layer)) > kLargestExample) return std::nullopt;
  auto input = parting_input({layer}, {example.target.pooling});
  if (!input) return std::nullopt;
  example.input = std::move(*input);
  const Sample sample(layer.type, example.input);
  for (Example::Side* side : {&example.source, &example.target}) {
    side->output = sample.outputs({side->pooling}, &side->indices);
  }
  return example;
}

}  // namespace nnpool::portability
