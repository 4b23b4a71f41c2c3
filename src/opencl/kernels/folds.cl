// ACL's ordered folds, from the core's ordered_folds.h: one work-item for each output.
//
// The float fold needs correctly rounded division and square root, which OpenCL leaves optional.
// They are done here in integers, for operands and results in f32's normal range.

/// `|value|` is `significand * 2^(exponent - 24)`, with a significand of 24 bits.
static long significand_of(float value, int* exponent) {
  return (long)(frexp(fabs(value), exponent) * 0x1p24F);
}

/// Rounds `whole` plus, if it is `inexact`, something less than 1. It needs 25 bits or more.
static float round_scaled(long whole, bool inexact, int exponent) {
  return ldexp(convert_float_rte(2 * whole + (inexact ? 1 : 0)), exponent - 1);
}

static float exact_quotient(float dividend, float positive_divisor) {
  int above;
  int below;
  const long top = significand_of(dividend, &above) << 26;
  const long bottom = significand_of(positive_divisor, &below);
  return copysign(round_scaled(top / bottom, top % bottom != 0, above - below - 26), dividend);
}

static float exact_root(float value) {
  int exponent;
  long square = significand_of(value, &exponent);
  const int shift = 28 + (exponent & 1);
  square <<= shift;
  long root = (long)sqrt((float)square);
  while (root * root > square) --root;
  while ((root + 1) * (root + 1) <= square) ++root;
  return round_scaled(root, root * root != square, (exponent - 24 - shift) / 2);
}

kernel void fold(TENSORS, const Pass pass) {
  const uint item = get_global_id(0);
  if (item >= pass.items) return;
  uint pixel = item;
  const uint channel = peel(&pixel, pass.per_pixel);
  const Window window = window_of(&pass, tables, pixel, channel);
  const long divisor = max(window.counted, *TABLE(long, pass.least_divisor));
  const Rules* const rules = &pass.rules;
  const FixedFormat format = {BITS, rules->fraction_bits};
  const bool squares = rules->squares;
  const bool floats = format.fraction == 0;
  const bool fixed = !floats && fixed_fold_is_defined(format, squares, divisor);

  float real = 0;
  long total = 0;
  FOR_EACH_ROW(row, pass, window) {
    for (uint x = 0; x < window.width; ++x) {
      const ELEMENT bits = ((global const ELEMENT*)input)[row + x * pass.width.step];
      const int cell = centered(rules, bits).s0;
      if (floats) {
        real = float_fold_step(rules->scale, squares, real, cell);
      } else if (fixed) {
        total = fixed_fold_step(format, squares, (int)total, cell);
      } else {
        total += lift(rules, bits).s0;
      }
    }
  }

  if (floats) {
    const float mean = exact_quotient(real, convert_float_rte(divisor));
    total = round_half_away(exact_quotient(squares ? exact_root(mean) : mean, rules->scale)) +
            rules->origin + rules->offset;
  } else {
    total = fixed ? fixed_fold_finish(format, squares, (int)total, divisor)
                  : rounded_mean(rules, total, divisor);
  }
  store_clamped(rules, total, output, item, (int2)(0, 1));
}
