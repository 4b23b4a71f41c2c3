#include "portability/verdict.h"

#include <algorithm>

#include "core/geometry.h"
#include "nnpool/plan.h"
#include "portability/words.h"

namespace nnpool::portability {
namespace {

std::string title_of(const Call& call) {
  const Runtime runtime = call.options.like;
  return runtime == Runtime::none ? "the layer" : repertoire_of(runtime).title();
}

Fidelity fidelity_of(const Call& call) {
  return call.op == nullptr || is_float(call.pooling.type) ? Fidelity::exact : call.op->fidelity;
}

void explain(const Call& source, const std::vector<Difference>& found, Verdict& verdict) {
  const Call& call = *verdict.call;
  const std::string name =
      source.options.like == call.options.like ? "the layer" : title_of(source);
  for (const Difference& difference : found) {
    verdict.reasons.push_back(
        {name_of(difference.aspect),
         contrast(difference, name, {source.pooling}, title_of(call), {call.pooling})});
  }
}

/// Whether these differences come from an argument or an operator that the runtime lacks.
bool is_lacking(const Closest& best, const Pooling& source) {
  return best.call.pooling.reduction != source.reduction ||
         (best.differences.size() == 1 && best.differences[0].aspect == Aspect::clamp &&
          is_clamped(source));
}

/// The outcome, the call and the reasons.
Verdict judge(const Call& source, Runtime target) {
  const std::vector<Call> calls = calls_for(source, target);
  Verdict verdict;
  if (const auto best = closest(calls, {source.pooling})) {
    verdict.call = best->call;
    explain(source, best->differences, verdict);
    if (!best->differences.empty()) {
      verdict.outcome =
          is_lacking(*best, source.pooling) ? Outcome::inexpressible : Outcome::different;
    }
    return verdict;
  }
  const auto is_plain = [&](const Call& call) {
    return call.pooling.reduction == source.pooling.reduction && is_literal(call, source);
  };
  auto call = std::find_if(calls.begin(), calls.end(), is_plain);
  verdict.outcome = call == calls.end() ? Outcome::inexpressible : Outcome::different;
  if (call == calls.end()) {
    verdict.reasons.push_back(obstacle(source.pooling, target));
    call = std::find_if(calls.begin(), calls.end(), [&](const Call& other) {
      return other.options.padding.rule >= Padding::same &&
             compare_windows(source.pooling, other.pooling)->aspect == Aspect::windows;
    });
    if (call == calls.end()) return verdict;
  }
  verdict.call = *call;
  explain(source, differences({source.pooling}, {call->pooling}), verdict);
  if (verdict.outcome == Outcome::inexpressible) {
    verdict.reasons[1].text.insert(0, "SAME gives the right size, but ");
  }
  return verdict;
}

void note_non_finite(const Call& source, const Call& call, std::vector<std::string>& notes) {
  const Pooling& a = source.pooling;
  const Pooling& b = call.pooling;
  if (is_extreme(a.reduction) && a.nan != b.nan) {
    const auto verb = [](const Pooling& layer) {
      return layer.nan == NanRule::ignore ? " skips" : " propagates";
    };
    notes.push_back(title_of(source) + verb(a) + " NaN, but " + title_of(call) + verb(b) + " it");
  }
  const auto saturates = [](const Pooling& layer) {
    return layer.float_clamp.high != kInfinity && bounds_of(layer).high == kInfinity;
  };
  if (saturates(a) != saturates(b) && bounds_of(a).high == kInfinity) {
    notes.push_back(title_of(saturates(a) ? source : call) +
                    " turns an infinite output into the largest finite value");
  }
}

void note_integers(const Call& source, const Call& call, std::vector<std::string>& notes) {
  for (const Call* side : {&source, &call}) {
    const bool repeated = side == &call && source.op == call.op;
    if (!repeated && fidelity_of(*side) == Fidelity::float_ties && has_ties({side->pooling})) {
      notes.push_back(filled_in(side->op->name, side->pooling) +
                      " computes in f32, whose error can round a tie the other way");
    }
  }
  Pooling other = call.pooling;
  other.layout =
      other.layout == Layout::channels_last ? Layout::channels_first : Layout::channels_last;
  const auto relaid = resolve_on(other, call.options, call.op);
  if (relaid && !equivalent({call.pooling}, {relaid->pooling})) {
    notes.push_back("in the other memory layout, " + title_of(call) + " " +
                    habit({relaid->pooling}, Aspect::rounding));
  }
}

}  // namespace

Verdict port(const Call& source, Runtime target) {
  Verdict verdict = judge(source, target);
  if (verdict.outcome == Outcome::same &&
      compared_by_trial({source.pooling}, {verdict.call->pooling})) {
    verdict.outcome = Outcome::unknown;
    verdict.reasons.push_back(
        {name_of(Aspect::rounding),
         "trials found no difference, but ACL's rounding depends on each cell and on their order"});
  }
  const bool inexact = fidelity_of(source) == Fidelity::one_step;
  if (inexact) {
    const std::string text =
        std::string(source.op->name) +
        " rounds through a fixed-point multiplier of its own, which can be one "
        "step from the exact mean";
    if (verdict.outcome == Outcome::same && verdict.call->op != source.op) {
      verdict.outcome = Outcome::unknown;
      verdict.reasons.push_back({name_of(Aspect::rounding), text});
    } else {
      verdict.notes.push_back(text);
    }
  }
  if (verdict.outcome == Outcome::different || verdict.outcome == Outcome::inexpressible) {
    if (verdict.call) verdict.example = smallest_example(source, *verdict.call);
    if (!inexact) verdict.rewrite = rewrite(source.pooling, target);
  }

  const Call* advised = verdict.call ? &*verdict.call : nullptr;
  for (const Step& step : verdict.rewrite) {
    if (const auto* pool = std::get_if<Pool>(&step)) advised = &pool->call;
  }
  if (advised == nullptr) return verdict;
  if (is_float(source.pooling.type)) {
    note_non_finite(source, *advised, verdict.notes);
  } else {
    note_integers(source, *advised, verdict.notes);
  }
  return verdict;
}

std::vector<Reading> compare(const Tensor& input, Options options) {
  std::vector<Reading> readings;
  std::vector<Pooling> groups;
  Status refusal;
  for (const Runtime runtime : kRuntimes) {
    Reading& reading = readings.emplace_back();
    reading.runtime = options.like = runtime;
    Call literal = {options, {}};
    if (const Status status = resolve(input, options, literal.pooling); !status.ok()) {
      reading.refusal = status.message();
      if (refusal.ok()) refusal = status;
      continue;
    }
    reading.pooling = literal.pooling;
    const Verdict verdict = judge(literal, runtime);
    if (!verdict.reasons.empty()) {
      reading.refusal = verdict.reasons.front().text;
      continue;
    }
    reading.call = verdict.call;
    const auto group = std::find_if(groups.begin(), groups.end(), [&](const Pooling& other) {
      return equivalent({other}, {literal.pooling});
    });
    reading.group = static_cast<int>(group - groups.begin());
    if (group == groups.end()) groups.push_back(literal.pooling);
  }
  const auto resolved = [](const Reading& reading) { return reading.pooling.has_value(); };
  if (std::none_of(readings.begin(), readings.end(), resolved)) throw Error(refusal);
  return readings;
}

}  // namespace nnpool::portability
