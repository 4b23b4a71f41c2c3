// Elements of any type to and from lanes of float or double.
#ifndef NNPOOL_CPU_VECTOR_REALS_H_
#define NNPOOL_CPU_VECTOR_REALS_H_

#include "cpu/vector/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {

/// The narrowest float that holds any `T`.
template <typename T>
using RealFor = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <typename T, class D>
HWY_INLINE hn::Vec<D> load_real(D d, const uint8_t* from) {
  using Real = hn::TFromD<D>;
  const hn::Rebind<int32_t, D> d32;
  if constexpr (std::is_same_v<T, Real>) {
    return load(d, from);
  } else if constexpr (std::is_integral_v<T>) {
    const auto whole = hn::PromoteTo(d32, load(hn::Rebind<T, D>(), from));
    if constexpr (sizeof(Real) == 8) {
      return hn::PromoteTo(d, whole);
    } else {
      return hn::ConvertTo(d, whole);
    }
  } else if constexpr (sizeof(Real) == 8) {
    return hn::PromoteTo(d, load_real<T>(hn::Rebind<float, D>(), from));
  } else if constexpr (std::is_same_v<T, Float16>) {
    return widen_f16(d, load(hn::Rebind<uint16_t, D>(), from));
  } else {
    const auto bits = hn::PromoteTo(d32, load(hn::Rebind<uint16_t, D>(), from));
    return hn::BitCast(d, hn::ShiftLeft<16>(bits));
  }
}

/// Rounds toward zero. The values must fit.
template <class D>
HWY_INLINE auto to_int32(D /*d*/, hn::Vec<D> v) {
  if constexpr (sizeof(hn::TFromD<D>) == 8) {
    return hn::DemoteTo(hn::Rebind<int32_t, D>(), v);
  } else {
    return truncated(v);
  }
}

/// Rounds an f32 so that its upper half is the nearest bf16. A NaN's lower half must be zero, as it
/// is in any NaN that comes from bf16 cells.
template <class D>
HWY_INLINE auto round_to_bf16(D /*d*/, hn::Vec<D> v) {
  const hn::RebindToUnsigned<D> du;
  const auto bits = hn::BitCast(du, v);
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(du, 1));
  return hn::Add(hn::Add(bits, hn::Set(du, 0x7FFF)), odd);
}

/// Floats round to nearest even. Integers round toward zero, and must fit.
template <typename T, class D>
HWY_INLINE void store_real(hn::Vec<D> v, D d, uint8_t* to) {
  const hn::Rebind<uint16_t, D> d16;
  if constexpr (std::is_same_v<T, hn::TFromD<D>>) {
    store(v, d, to);
  } else if constexpr (std::is_integral_v<T>) {
    const hn::Rebind<T, D> narrow;
    store(hn::DemoteTo(narrow, to_int32(d, v)), narrow, to);
  } else if constexpr (sizeof(hn::TFromD<D>) == 8) {
    const hn::Rebind<float, D> narrow;
    store_real<T>(hn::DemoteTo(narrow, v), narrow, to);
  } else if constexpr (std::is_same_v<T, Float16>) {
    store(narrow_f16(d, v), d16, to);
  } else {
    const auto upper = hn::ShiftRight<16>(round_to_bf16(d, v));
    store(hn::DemoteTo(d16, hn::BitCast(hn::RebindToSigned<D>(), upper)), d16, to);
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();

#endif  // NNPOOL_CPU_VECTOR_REALS_H_
