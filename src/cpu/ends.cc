#include "cpu/ends.h"

#include <cstring>

namespace nnpool::cpu {

Ends::Cells Ends::copy_cells(const RowRun& run, Index in, Index bytes) {
  std::memset(copies_, 0, run.taps * bytes);
  for (Index tap = 0; tap < run.taps; ++tap) {
    const Index row = in + run.offsets[tap];
    const Index begin = larger<Index>(row, 0);
    offsets_[tap] = tap * bytes;
    std::memcpy(copies_ + tap * bytes + (begin - row), input_ + begin,
                smaller(row + bytes, in_bytes_) - begin);
  }
  return {copies_, offsets_};
}

void Ends::flush() const {
  if (spilled_ >= 0) std::memcpy(out_ + spilled_, spill_, out_bytes_ - spilled_);
}

}  // namespace nnpool::cpu
