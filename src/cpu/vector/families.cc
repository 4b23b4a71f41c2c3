#include "cpu/vector/families.h"

#include "core/numbers.h"

namespace nnpool::cpu::NNPOOL_TARGET {

const Routines& find_routines(const Pooling& pooling, bool wide) {
  if (pooling.indices != IndexOrder::none) return indexed_routines(pooling, wide);
  if (is_extreme(pooling.reduction) && !requantizes(pooling)) {
    return extreme_routines(pooling, wide);
  }
  return is_float(pooling.type) ? float_routines(pooling, wide) : integer_routines(pooling, wide);
}

}  // namespace nnpool::cpu::NNPOOL_TARGET
