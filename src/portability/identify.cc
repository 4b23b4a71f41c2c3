#include "portability/identify.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "core/geometry.h"
#include "portability/example.h"
#include "portability/hypotheses.h"
#include "portability/vectors.h"
#include "portability/words.h"

namespace nnpool::portability {
namespace {

constexpr size_t kMostMatches = 12;
/// The nearest rules are sought among this many, ranked on the spot checks.
constexpr size_t kFinalists = 8;
/// The cells that ranking all hypotheses may read.
constexpr Index kRankingCells = Index{1} << 27;
/// A telling input repeats after about this many elements.
constexpr Index kTellingElements = Index{1} << 14;

/// Holds hypotheses against a capture: first at a few outputs, and only then at all.
class Judge {
 public:
  Judge(Capture& capture, size_t hypotheses)
      : sample_(capture.known.type, std::move(capture.input)), observed_(capture.output) {
    const auto count = static_cast<Index>(observed_.size());
    const Index affordable =
        kRankingCells / most_cells(capture.known) / static_cast<Index>(hypotheses);
    const Index wanted = smaller(count, clamped(affordable, Range<Index>{16, 1024}));
    std::mt19937_64 engine;
    std::set<Index> spots = {0, count - 1};
    for (Index i = 0; i < wanted; ++i) spots.insert(wanted == count ? i : engine() % count);
    spots_.assign(spots.begin(), spots.end());
  }

  [[nodiscard]] bool passes_spots(const Rules& rules) const {
    return std::all_of(spots_.rbegin(), spots_.rend(), [&](Index at) { return holds(rules, at); });
  }

  [[nodiscard]] Index failed_spots(const Rules& rules) const {
    return std::count_if(spots_.begin(), spots_.end(), [&](Index at) { return !holds(rules, at); });
  }

  /// The first wrong output becomes a spot, which will fail the rules' near relations at once.
  Parting examine(const Rules& rules) {
    const Values expected = sample_.outputs(rules);
    Parting parting;
    for (Index at = 0; at < static_cast<Index>(expected.size()); ++at) {
      if (sample_.agrees(rules.pooling, at, expected[at], observed_[at])) continue;
      if (parting.outputs++ == 0) {
        parting.position = at;
        parting.expected = expected[at];
        spots_.push_back(at);
      }
      const auto cells = static_cast<double>(counts_of(rules.pooling, at).cells);
      parting.at_edges += cells < whole_window(rules.pooling) ? 1 : 0;
      parting.largest_error =
          std::fmax(parting.largest_error, std::abs(expected[at] - observed_[at]));
    }
    return parting;
  }

 private:
  [[nodiscard]] bool holds(const Rules& rules, Index at) const {
    return sample_.agrees(rules.pooling, at, sample_.output(rules, at), observed_[at]);
  }

  Sample sample_;
  const Values& observed_;
  std::vector<Index> spots_;
};

/// No clamp, then those that the output suggests: an end of its range that it meets more than once.
std::vector<Range<double>> clamps(const Values& output) {
  Range<double> seen = {kInfinity, -kInfinity};
  for (const double value : output) seen = {smaller(seen.low, value), larger(seen.high, value)};
  const auto piles_up = [&](double end) {
    return seen.low < seen.high && std::isfinite(end) &&
           std::count(output.begin(), output.end(), end) > 1;
  };
  std::vector<Range<double>> found = {{-kInfinity, kInfinity}};
  if (piles_up(seen.low)) found.push_back({seen.low, kInfinity});
  if (piles_up(seen.high)) found.push_back({-kInfinity, seen.high});
  if (found.size() == 3) found.push_back(seen);
  return found;
}

Rules clamped_to(Rules rules, Range<double> bounds) {
  Pooling& layer = rules.pooling;
  layer.float_clamp = bounds;
  if (is_float(layer.type)) return rules;
  const auto [low, high] = integer_range(output_type(layer));
  const Range<double> range = {static_cast<double>(low), static_cast<double>(high)};
  layer.integer_clamp = {static_cast<int32_t>(clamped(bounds.low, range)),
                         static_cast<int32_t>(clamped(bounds.high, range))};
  return rules;
}

Explanation explained(const Rules& rules) {
  Explanation explanation = {rules, summary(rules), {}};
  auto& found = explanation.likenesses;
  for (const Runtime runtime : kRuntimes) {
    const auto best = closest(calls_for({{}, rules.pooling}, runtime), rules);
    if (!best) continue;
    Likeness likeness = {best->call, {}};
    for (const Difference& difference : best->differences) {
      likeness.exceptions.push_back(habit(rules, difference.aspect));
    }
    const size_t count = likeness.exceptions.size();
    if (!found.empty() && count < found[0].exceptions.size()) found.clear();
    if (found.empty() || count == found[0].exceptions.size()) found.push_back(likeness);
  }
  return explanation;
}

/// Rules that a runtime really has are likelier than those that none has, and so is less padding.
std::pair<bool, Index> oddness(const Explanation& match) {
  const Pooling& layer = match.rules.pooling;
  Index pads = 0;
  for (int a = 0; a < layer.rank; ++a) {
    pads += std::abs(layer.axes[a].pad_before) + implied_pad_after(layer.axes[a]);
  }
  return {match.likenesses.empty() || !match.likenesses[0].exceptions.empty(), pads};
}

int distinct_outputs(const std::vector<Rules>& matches, const Values& input) {
  const Sample sample(matches[0].pooling.type, input);
  std::set<Values> outputs;
  for (const Rules& rules : matches) {
    Values output = sample.outputs(rules);
    std::replace_if(
        output.begin(), output.end(), [](double x) { return std::isnan(x); }, kInfinity);
    outputs.insert(std::move(output));
  }
  return static_cast<int>(outputs.size());
}

/// Seeks the input on a few channels of one image, and repeats those to the captured shape.
void tell_apart(Identification& result) {
  const Pooling& whole = result.matches[0].rules.pooling;
  const Index plane = input_count(whole) / whole.batch / whole.channels;
  const Index channels = clamped(kTellingElements / plane, Range<Index>{1, whole.channels});
  std::vector<Rules> matches;
  for (const Explanation& match : result.matches) {
    Pooling& layer = matches.emplace_back(match.rules).pooling;
    layer.batch = 1;
    layer.channels = channels;
    layer.layout = Layout::channels_first;
  }
  Values best;
  const auto consider = [&](Values input) {
    const int count = distinct_outputs(matches, input);
    if (count > larger(result.told_apart, 1)) {
      result.told_apart = count;
      best = std::move(input);
    }
  };
  const auto count = static_cast<int>(matches.size());
  const Index tries =
      clamped(64 * kTellingElements / plane / channels / count, Range<Index>{2, 64});
  constexpr Pattern kPatterns[] = {Pattern::ties, Pattern::negative, Pattern::random,
                                   Pattern::ties};
  for (int seed = 0; seed < tries && result.told_apart < count; ++seed) {
    consider(Generator(seed).input(matches[seed % count], kPatterns[seed % std::size(kPatterns)]));
  }
  if (best.empty()) {
    if (auto input = parting_input(matches[0], matches[1])) consider(std::move(*input));
  }
  if (best.empty()) return;
  result.telling_input.resize(input_count(whole));
  const Steps steps = input_steps(whole, whole.layout);
  for (Index at = 0; at < input_count(whole); ++at) {
    const Index channel = at / steps.channel % whole.channels % channels;
    result.telling_input[at] = best[channel * plane + at / steps.axes[kMaxRank - 1] % plane];
  }
}

void find_nearest(const std::vector<Rules>& all, Range<double> clamp, Judge& judge,
                  Identification& result) {
  std::vector<std::pair<Index, size_t>> ranking;
  for (size_t i = 0; i < all.size(); ++i) {
    ranking.emplace_back(judge.failed_spots(clamped_to(all[i], clamp)), i);
  }
  std::sort(ranking.begin(), ranking.end());
  std::vector<Rules> finalists;
  for (size_t i = 0; i < smaller(ranking.size(), 16 * kFinalists) && finalists.size() < kFinalists;
       ++i) {
    const Rules& rules = all[ranking[i].second];
    const auto is_repeat = [&](const Rules& other) { return equivalent(other, rules); };
    if (std::none_of(finalists.begin(), finalists.end(), is_repeat)) finalists.push_back(rules);
  }
  std::optional<Rules> best;
  for (Rules rules : finalists) {
    // The output's own range can only help, so it is taken only if it helps much.
    Parting parting = judge.examine(rules);
    if (const Parting cut = judge.examine(clamped_to(rules, clamp));
        2 * cut.outputs < parting.outputs) {
      parting = cut;
      rules = clamped_to(rules, clamp);
    }
    if (!best || parting.outputs < result.parting.outputs) {
      best = rules;
      result.parting = parting;
    }
  }
  result.nearest = explained(*best);
}

}  // namespace

Identification identify(Capture capture) {
  const bool has_nan = std::any_of(capture.input.begin(), capture.input.end(),
                                   [](double value) { return std::isnan(value); });
  const std::vector<Rules> all =
      hypotheses(capture.known, capture.reductions, capture.global, has_nan);
  if (all.empty()) {
    throw std::invalid_argument("no known rules fit this type, kernel and output size");
  }
  Judge judge(capture, all.size());
  Identification result;
  const auto suggested = clamps(capture.output);
  for (const Range<double> clamp : suggested) {
    for (const Rules& open : all) {
      const Rules rules = clamped_to(open, clamp);
      const auto is_repeat = [&](const Explanation& match) {
        return equivalent(match.rules, rules);
      };
      if (!judge.passes_spots(rules) ||
          std::any_of(result.matches.begin(), result.matches.end(), is_repeat) ||
          judge.examine(rules).outputs != 0) {
        continue;
      }
      result.more = result.matches.size() == kMostMatches;
      if (result.more) break;
      result.matches.push_back(explained(rules));
    }
    if (!result.matches.empty()) break;
  }
  std::stable_sort(result.matches.begin(), result.matches.end(),
                   [](const auto& a, const auto& b) { return oddness(a) < oddness(b); });
  if (result.matches.size() > 1) tell_apart(result);
  if (result.matches.empty()) find_nearest(all, suggested.back(), judge, result);
  return result;
}

}  // namespace nnpool::portability
