#include "race.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace nnpool::bench {
namespace {

using Clock = std::chrono::steady_clock;

// Times are in microseconds.
/// A sample repeats a short call for this long, so that reading the clock costs nothing.
constexpr double kSample = 50;
/// A turn takes samples for this long, and at least two: the first warms the caches.
constexpr double kTurn = 1000;
/// No contender starts another turn after this much for each round of the race.
constexpr double kBudgetPerRound = 12000;
/// From this round on, a peer this many times slower than the fastest peer is not timed again.
constexpr int kFirstCut = 3;
constexpr double kFarBehind = 2;
/// Idle workers spin for a while, on cores that the next contender's workers need.
constexpr std::chrono::milliseconds kSpinDown(10);

double time_calls(const Setup& setup, int calls) {
  const Clock::time_point start = Clock::now();
  for (int i = 0; i < calls; ++i) setup.run();
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

/// Returns the time spent.
double take_turn(Contender& contender, double budget) {
  double spent = 0;
  for (int sample = 0; spent < (sample < 2 ? budget : kTurn); ++sample) {
    const int calls = 1 + static_cast<int>(kSample / std::max(contender.microseconds, 0.01));
    const double elapsed = time_calls(contender.setup, calls);
    contender.microseconds = std::min(contender.microseconds, elapsed / calls);
    spent += elapsed;
  }
  return spent;
}

bool is_far_behind(const Contender& contender, const std::vector<Contender>& contenders) {
  return contender.is_peer &&
         std::any_of(contenders.begin(), contenders.end(), [&](const Contender& other) {
           return other.is_peer && other.threads == contender.threads &&
                  other.microseconds * kFarBehind < contender.microseconds;
         });
}

}  // namespace

void race(std::vector<Contender>& contenders, int rounds) {
  const double budget = kBudgetPerRound * rounds;
  std::vector<double> spent(contenders.size());
  const Contender* last = nullptr;
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < contenders.size(); ++i) {
      // A slow call needs fewer rounds to show that it is behind.
      const bool has_shown = round >= kFirstCut || spent[i] > budget / 8;
      if (spent[i] > budget || (has_shown && is_far_behind(contenders[i], contenders))) continue;
      if (last != nullptr && last->threads > 1 &&
          last->implementation != contenders[i].implementation) {
        std::this_thread::sleep_for(kSpinDown);
      }
      last = &contenders[i];
      spent[i] += take_turn(contenders[i], budget);
    }
  }
}

const Contender* fastest(const std::vector<Contender>& contenders,
                         const std::string& implementation, int threads) {
  const Contender* best = nullptr;
  for (const Contender& contender : contenders) {
    if (contender.implementation != implementation || contender.threads != threads) continue;
    if (best == nullptr || contender.microseconds < best->microseconds) best = &contender;
  }
  return best;
}

}  // namespace nnpool::bench
