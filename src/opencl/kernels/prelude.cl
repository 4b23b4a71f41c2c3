// The start of every program. A program is this file, pass.h, one reduction, access.cl and the
// traversals, built with these definitions:
//
//   BITS     the width of an element: 8, 16 or 32
//   LANES    the elements in a vector: 4, 8 or 16
//   ALIGNED  1 if every vector lies at a multiple of its size
//   ON_CPU   1 on a CPU, where every team is one work-item and no kernel needs a barrier
//
// A reduction defines the following, and the traversals know nothing else of it:
//
//   TOTAL, Totals  the scalar that it accumulates in, and a vector of those
//   MASK           the signed integer of that width
//   COUNT          the type of a divisor
//   HAS_TOTALS     1 if it has divisors, and passes totals between launches instead of elements
//   TOTALS_ROUND   1 if adding totals rounds, so that a long sum needs compensation
//   identity, lift (elements to totals), COMBINE, and finish, which also stores

typedef int int32_t;
typedef uint uint32_t;

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define VECTOR(type) JOIN(type, LANES)
#define CONVERT(type, value) JOIN(convert_, VECTOR(type))(value)
#define REINTERPRET(type, value) JOIN(as_, VECTOR(type))(value)
#define INLINE static inline __attribute__((always_inline))

// Elements are moved as unsigned bits, so that one program serves several types.
#if BITS == 8
#define ELEMENT uchar
#define SIGNED_ELEMENT char
#elif BITS == 16
#define ELEMENT ushort
#define SIGNED_ELEMENT short
#else
#define ELEMENT uint
#define SIGNED_ELEMENT int
#endif
typedef VECTOR(ELEMENT) Elements;
typedef VECTOR(uint) Positions;

// `EACH_LANE(F, x)` lists `F(x, lane)`, and `ACROSS(F, v)` folds a vector's lanes pairwise.
#define EACH_OF_4(F, x) F(x, 0), F(x, 1), F(x, 2), F(x, 3)
#define EACH_OF_8(F, x) EACH_OF_4(F, x), F(x, 4), F(x, 5), F(x, 6), F(x, 7)
#define EACH_OF_16(F, x) \
  EACH_OF_8(F, x), F(x, 8), F(x, 9), F(x, a), F(x, b), F(x, c), F(x, d), F(x, e), F(x, f)
#define EACH_LANE(F, x) JOIN(EACH_OF_, LANES)(F, x)
#define ACROSS_4(F, v) F(F(v.s0, v.s2), F(v.s1, v.s3))
#define ACROSS_8(F, v) ACROSS_4(F, F(v.lo, v.hi))
#define ACROSS_16(F, v) ACROSS_8(F, F(v.lo, v.hi))
#define ACROSS(F, v) JOIN(ACROSS_, LANES)(F, v)

#define LANE_NUMBER(unused, lane) 0x##lane
#define LANE_NUMBERS ((Positions)(EACH_LANE(LANE_NUMBER, _)))

// `vloadn` promises only an element's alignment, so a compiler for a GPU that cannot load a vector
// from just anywhere splits it into one load for each lane.
#if ALIGNED
#define LOAD(type, address) (*(global const VECTOR(type)*)(address))
#define STORE(type, values, address) (*(global VECTOR(type)*)(address) = (values))
#else
#define LOAD(type, address) VECTOR(vload)(0, address)
#define STORE(type, values, address) VECTOR(vstore)(values, 0, address)
#endif

// `STORE_LANES` stores `[lanes.x, lanes.y)`: a vector at an edge overlaps others' outputs.
#define STORE_LANE(unused, lane) \
  (0x##lane >= from && 0x##lane < to ? (void)(place[0x##lane] = stored.s##lane) : (void)0)
#define STORE_LANES(type, values, tensor, at, lanes)          \
  do {                                                        \
    global type* const place = (global type*)(tensor) + (at); \
    const VECTOR(type) stored = (values);                     \
    const int from = (lanes).x;                               \
    const int to = (lanes).y;                                 \
    if (to - from == LANES) {                                 \
      STORE(type, stored, place);                             \
    } else {                                                  \
      EACH_LANE(STORE_LANE, _);                               \
    }                                                         \
  } while (0)
