// Average, sum and L2 of f32, f16 and (with BRAIN_FLOAT) bf16, accumulated in f32. `vload_half`
// and `vstore_half` are in core OpenCL: they need no `cl_khr_fp16`.

#define TOTAL float
#define MASK int
#define COUNT float
#define HAS_TOTALS 1
#define TOTALS_ROUND 1
#define COMBINE(a, b) ((a) + (b))
typedef VECTOR(TOTAL) Totals;

INLINE Totals widen(Elements bits) {
#if BITS == 32
  return REINTERPRET(float, bits);
#elif BRAIN_FLOAT
  return REINTERPRET(float, CONVERT(uint, bits) << 16);
#else
  return VECTOR(vload_half)(0, (const half*)&bits);
#endif
}

/// Rounds to nearest even.
INLINE Elements narrow(Totals values) {
#if BITS == 32
  return REINTERPRET(uint, values);
#elif BRAIN_FLOAT
  const VECTOR(uint) wide = REINTERPRET(uint, values);
  const VECTOR(uint) rounded = (wide + 0x7FFFU + ((wide >> 16) & 1U)) >> 16;
  return CONVERT(ushort, values == values ? rounded : 0x7FC0U);
#else
  Elements bits;
  JOIN(VECTOR(vstore_half), _rte)(values, 0, (half*)&bits);
  return bits;
#endif
}

INLINE Totals identity(const Rules* rules) { return 0; }

INLINE Totals lift(const Rules* rules, Elements bits) {
  const Totals values = widen(bits);
  return rules->squares ? values * values : values;
}

/// OpenCL's division may be 2.5 ulp off, which would turn 45 / 9 into 5.000001. One step of
/// Newton's iteration takes that error out.
INLINE Totals divide(Totals totals, Totals divisors) {
  const Totals reciprocals = 1.0F / divisors;
  const Totals rough = totals * reciprocals;
  const Totals refined = rough + (totals - rough * divisors) * reciprocals;
  return fabs(refined) <= FLT_MAX ? refined : rough;
}

INLINE void finish(const Rules* rules, Totals values, Totals divisors, global void* output, uint at,
                   int2 lanes) {
  if (rules->divides) values = divide(values, divisors);
  if (rules->squares) values = sqrt(values);
  // Unlike `clamp`, these let NaN through.
  values = values < as_float(rules->low) ? as_float(rules->low) : values;
  values = values > as_float(rules->high) ? as_float(rules->high) : values;
  STORE_LANES(ELEMENT, narrow(values), output, at, lanes);
}
