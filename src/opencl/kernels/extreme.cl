// Max and min of every type, as a signed maximum of keys that have the element's width.
//
// Floats are never compared as floats: a device may flush subnormals, and f16 would need an
// extension. Inverting the `magnitude` bits of a negative float gives an integer of the same order,
// with the NaNs beyond both infinities. Adding the `rotation`, which wraps, gathers all NaNs at the
// top, where they propagate, or at the bottom, where they lose to the `identity`. `flip` makes an
// unsigned type signed, and reverses the order for a minimum.

#define TOTAL SIGNED_ELEMENT
#define MASK SIGNED_ELEMENT
#define COUNT int
// An unfinished extreme is an element like any other.
#define HAS_TOTALS 0
#define TOTALS_ROUND 0
#define COMBINE(a, b) max(a, b)
typedef VECTOR(TOTAL) Totals;

INLINE Totals identity(const Rules* rules) { return (Totals)((TOTAL)rules->identity); }

/// Its own inverse.
INLINE Elements order_negatives(const Rules* rules, Elements bits) {
  if (BITS == 8) return bits;
  const Totals signs = REINTERPRET(TOTAL, bits) >> (BITS - 1);
  return bits ^ (REINTERPRET(ELEMENT, signs) & (ELEMENT)rules->magnitude);
}

INLINE Totals lift(const Rules* rules, Elements bits) {
  const Elements ordered = order_negatives(rules, bits) ^ (ELEMENT)rules->flip;
  return REINTERPRET(TOTAL, BITS == 8 ? ordered : ordered + (ELEMENT)rules->rotation);
}

INLINE void finish(const Rules* rules, Totals keys, VECTOR(COUNT) divisors, global void* output,
                   uint at, int2 lanes) {
  const Totals clamped = clamp(keys, (Totals)rules->low, (Totals)rules->high);
  const Totals kept = keys > (TOTAL)rules->last_number ? keys : clamped;
  const Elements ordered = REINTERPRET(ELEMENT, kept) - (ELEMENT)rules->rotation;
  const Elements bits = order_negatives(rules, ordered ^ (ELEMENT)rules->flip);
  STORE_LANES(ELEMENT, bits + (ELEMENT)rules->offset, output, at, lanes);
}
