#include "cpu/vector/indices.h"

#include "cpu/vector/families.h"
#include "cpu/vector/numbered.h"
#include "cpu/vector/tables.h"

HWY_BEFORE_NAMESPACE();
namespace nnpool::cpu::NNPOOL_TARGET {
namespace {

template <typename T>
constexpr Routines table() {
  Routines routines = fused<WinnerFold<T>, WinnerPartials<RealFor<T>>, WinnerFinish<T>>();
  if constexpr (sizeof(T) < 8) routines.numbered_pixels = fold_numbered<T>;
  return routines;
}

template <typename T>
constexpr Routines kIndexed = table<T>();

}  // namespace

const Routines& indexed_routines(const Pooling& pooling, bool /*wide*/) {
  switch (pooling.type) {
    case Type::f32: return kIndexed<float>;
    case Type::f16: return kIndexed<Float16>;
    case Type::bf16: return kIndexed<BFloat16>;
    case Type::f64: return kIndexed<double>;
    case Type::u8: return kIndexed<uint8_t>;
    case Type::s8: return kIndexed<int8_t>;
    default: return kIndexed<int16_t>;
  }
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
HWY_AFTER_NAMESPACE();
