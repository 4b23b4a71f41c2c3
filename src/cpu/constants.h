// A layer's arithmetic, worked out once so that a vector routine only has to broadcast it.
#ifndef NNPOOL_CPU_CONSTANTS_H_
#define NNPOOL_CPU_CONSTANTS_H_

#include "nnpool/pooling.h"

namespace nnpool::cpu {

/// Floats as ordered integers: the sign and magnitude in two's complement, plus a bias that wraps
/// every NaN round to one end. That is the winning end where NaN propagates.
struct Keys {
  int64_t bias;
  Range<int64_t> clamp;
  /// The keys outside this range are NaNs that must pass the clamp.
  Range<int64_t> clamped;
};

/// An index is `weight * offset` plus, for each term, `weight * floor(offset / step)`.
struct Numbering {
  struct Term {
    double inverse_step;
    double weight;
  };
  double weight;
  Term terms[kMaxRank + 1];
  int count;
};

struct Constants {
  explicit Constants(const Pooling& layer);

  Pooling pooling;
  /// The output's bounds in stored values, and whether they can change any.
  Range<double> clamp;
  bool clamps;
  /// Whether the result depends on how many cells a window counts.
  bool counts;
  /// A window's divisor is the cells that it counts, limited to this range.
  Range<double> divisors;
  /// What a norm's mean, or an integer's centered total, is multiplied by.
  double gain;
  /// 2^-output_shift.
  double shift_down;
  Keys keys;
  Numbering numbering;
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_CONSTANTS_H_
