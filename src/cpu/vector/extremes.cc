#include "cpu/vector/extremes.h"

#include "cpu/vector/families.h"
#include "cpu/vector/tables.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {
namespace {

template <class Fold, class Finish>
constexpr Routines table() {
  using Lane = typename Fold::Lane;
  using Partial = Partials<Picking<Lane, Fold::kMax ? Reduction::max : Reduction::min>>;
  if constexpr (Fold::kMax && sizeof(Lane) < 8) {
    return unrolled<Fold, Partial, Finish>();
  } else {
    return fused<Fold, Partial, Finish>();
  }
}

template <typename T, Reduction kReduction>
constexpr Routines kPlain = table<Partials<Picking<T, kReduction>>, PlainFinish<T>>();

template <typename Key, Reduction kReduction>
constexpr Routines kKeyed = table<KeyFold<Key, kReduction>, KeyFinish<Key>>();

/// The processor's own maximum is the quickest, where it gets NaN right or says that it met one.
template <typename T, Reduction kReduction>
const Routines& for_floats(NanRule nan) {
  using Key = hwy::MakeSigned<T>;
  if constexpr (kMaxPropagatesNan) {
    return nan == NanRule::propagate ? kPlain<T, kReduction> : kKeyed<Key, kReduction>;
  } else {
    static constexpr Routines kQuick =
        with_careful(kPlain<T, kReduction>, &kKeyed<Key, kReduction>);
    return kQuick;
  }
}

template <Reduction kReduction>
const Routines& for_type(const Pooling& pooling) {
  switch (pooling.type) {
    case Type::f32: return for_floats<float, kReduction>(pooling.nan);
    case Type::f64: return for_floats<double, kReduction>(pooling.nan);
    case Type::u8: return kPlain<uint8_t, kReduction>;
    case Type::s8: return kPlain<int8_t, kReduction>;
    case Type::s16: return kPlain<int16_t, kReduction>;
    default: return kKeyed<int16_t, kReduction>;
  }
}

}  // namespace

const Routines& extreme_routines(const Pooling& pooling, bool /*wide*/) {
  return pooling.reduction == Reduction::max ? for_type<Reduction::max>(pooling)
                                             : for_type<Reduction::min>(pooling);
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();
