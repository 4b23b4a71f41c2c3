// Makes calls, on the host or on the board in NNPOOL_MCU_BOARD, and judges what they did.
#ifndef NNPOOL_TESTS_MCU_TRIAL_H_
#define NNPOOL_TESTS_MCU_TRIAL_H_

#include <string>
#include <vector>

#include "mcu/meaning.h"
#include "support/tensors.h"

namespace nnpool::testing {

struct Trial {
  Call call;
  /// What the call means. It must be refused if that is nothing, or if it has a mishap.
  std::optional<Pooling> layer;
  /// Zeros of the right length, for the test to fill.
  Bytes input;

  Report report = {};
  Bytes output;

  /// From any call. One that must be refused gets a few bytes on each side.
  explicit Trial(const Call& any);

  /// Empty if the call was refused and wrote nothing, or matched the reference, as it ought to.
  [[nodiscard]] std::string fault() const;
};

/// Fills in each trial's report and output. Throws if the board stops early.
void run(std::vector<Trial>& trials);

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_MCU_TRIAL_H_
