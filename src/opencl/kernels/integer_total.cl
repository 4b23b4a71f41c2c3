// What the two integer reductions share: totals of the cells less their zero point, in `TOTAL`.
// `flip` makes a signed type unsigned, and `center` is the zero point after that.

#define MASK TOTAL
#define COUNT TOTAL
#define HAS_TOTALS 1
#define TOTALS_ROUND 0
#define COMBINE(a, b) ((a) + (b))
typedef VECTOR(TOTAL) Totals;

INLINE Totals identity(const Rules* rules) { return 0; }

INLINE VECTOR(int) centered(const Rules* rules, Elements bits) {
  return CONVERT(int, bits ^ (ELEMENT)rules->flip) - rules->center;
}

/// A sum is of the stored values, so each counted cell brings its zero point, the `origin`, back.
INLINE Totals shifted_sums(const Rules* rules, Totals totals, Totals counted) {
  return (totals + counted * (TOTAL)rules->origin) >> (TOTAL)rules->shift;
}

INLINE void store_clamped(const Rules* rules, Totals results, global void* output, uint at,
                          int2 lanes) {
  const Totals values = clamp(results, (Totals)rules->low, (Totals)rules->high);
  if (rules->divides) {
    STORE_LANES(ELEMENT, CONVERT(ELEMENT, values), output, at, lanes);
  } else {
    STORE_LANES(int, CONVERT(int, values), output, at, lanes);
  }
}
