// Integer L2, shifted averages and huge windows, in 64 bits. Each lane is rounded by the core's
// rounding.h, in the steps that core/arithmetic.h defines.

INLINE Totals lift(const Rules* rules, Elements bits) {
  const Totals cells = CONVERT(long, centered(rules, bits));
  return rules->squares ? cells * cells : cells;
}

/// An average or L2 before its clamp.
static long rounded_mean(const Rules* rules, long total, long divisor) {
  if (rules->squares) {
    total = root_in_quarters(total, divisor);
    divisor = 4;
  } else if (rules->shifts_divisor && divisor >> rules->shift > 0) {
    divisor >>= rules->shift;
  } else {
    // A total beyond this limit saturates the output whatever the divisor.
    const long limit = 1L << (60 - rules->shift);
    total = clamp(total, -limit, limit) * (1L << rules->shift);
  }
  total += divisor * rules->origin;
  switch (rules->rounding) {
    case HALF_AWAY: return divide_half_away(total, divisor) + rules->offset;
    case TRUNCATE: return divide_truncate(total, divisor) + rules->offset;
    default: return divide_half_even(total, divisor) + rules->offset;
  }
}

INLINE void finish(const Rules* rules, Totals totals, Totals divisors, global void* output, uint at,
                   int2 lanes) {
  if (!rules->divides) {
    totals = shifted_sums(rules, totals, divisors);
  } else {
    for (int lane = lanes.x; lane < lanes.y; ++lane) {
      long* const total = (long*)&totals + lane;
      *total = rounded_mean(rules, *total, ((const long*)&divisors)[lane]);
    }
  }
  store_clamped(rules, totals, output, at, lanes);
}
