// Integer average and sum where every total stays below 2^30: nearly all real layers.

INLINE Totals lift(const Rules* rules, Elements bits) { return centered(rules, bits); }

/// 1 in the lanes where `a > b`, else 0.
INLINE Totals exceeds(Totals a, Totals b) {
  return REINTERPRET(int, REINTERPRET(uint, b - a) >> 31);
}

/// Divides without an integer division, which GPUs emulate. The estimate in f32 is within 2^-20 of
/// the quotient even with OpenCL's loose division, so it is off by one at most for any result that
/// does not saturate, and the remainder shows which way. The host asks the core's rounding rule how
/// far twice the remainder must pass the divisor to round up, for an even and for an odd quotient.
INLINE Totals divide(const Rules* rules, Totals totals, Totals divisors) {
  const Totals magnitudes = max(totals, -totals);
  Totals quotients = CONVERT(int, CONVERT(float, magnitudes) * (1.0F / CONVERT(float, divisors)));
  const Totals rests = magnitudes - quotients * divisors;
  quotients += exceeds(rests + 1, divisors) - exceeds(0, rests);
  const Totals excess = 2 * (magnitudes - quotients * divisors) - divisors;
  const Totals thresholds = (quotients & 1) == 0 ? rules->even_threshold : rules->odd_threshold;
  quotients += exceeds(excess + 1, thresholds);
  return totals < 0 ? -quotients : quotients;
}

INLINE void finish(const Rules* rules, Totals totals, Totals divisors, global void* output, uint at,
                   int2 lanes) {
  const Totals results =
      rules->divides ? divide(rules, totals + divisors * rules->origin, divisors) + rules->offset
                     : shifted_sums(rules, totals, divisors);
  store_clamped(rules, results, output, at, lanes);
}
