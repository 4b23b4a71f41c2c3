// The check of a layer whose rank is known only at run time.
#include "core/check.h"

namespace nnpool {

Status check(const Pooling& pooling) {
  switch (pooling.rank) {
    case 1: return check<1>(pooling);
    case 2: return check<2>(pooling);
    case 3: return check<3>(pooling);
    default: return Cause::spatial_rank;
  }
}

}  // namespace nnpool
