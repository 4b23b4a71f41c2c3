// Keeps a band's vectors inside the input and inside its thread's outputs, by way of copies.
#ifndef NNPOOL_CPU_ENDS_H_
#define NNPOOL_CPU_ENDS_H_

#include "cpu/bands.h"

namespace nnpool::cpu {

class Ends {
 public:
  /// The band may write `out_bytes` from `out` on.
  Ends(const uint8_t* input, Index in_bytes, uint8_t* out, Index out_bytes)
      : input_(input), in_bytes_(in_bytes), out_(out), out_bytes_(out_bytes) {}

  [[nodiscard]] Index in_bytes() const { return in_bytes_; }
  [[nodiscard]] Index out_bytes() const { return out_bytes_; }

  struct Cells {
    const uint8_t* first;
    const Index* offsets;
  };

  /// Where to read `bytes` of each of a window's rows, the first of which is at the offset `in`.
  Cells cells(const RowRun& run, Index in, Index bytes) {
    if (in >= 0 && in + run.offsets[run.taps - 1] + bytes <= in_bytes_) {
      return {input_ + in, run.offsets};
    }
    return copy_cells(run, in, bytes);
  }

  /// Where to write the vector of `bytes` that belongs at the offset `out`.
  uint8_t* place(Index out, Index bytes) {
    if (out + bytes <= out_bytes_) return out_ + out;
    if (spilled_ < 0) spilled_ = out;
    return spill_ + (out - spilled_);
  }

  /// Delivers the outputs that were written elsewhere.
  void flush() const;

 private:
  Cells copy_cells(const RowRun& run, Index in, Index bytes);

  const uint8_t* input_;
  Index in_bytes_;
  uint8_t* out_;
  Index out_bytes_;
  /// The offset that `spill_` starts at, or -1.
  Index spilled_ = -1;
  uint8_t spill_[2 * kMostVectorBytes];
  Index offsets_[kMostRows];
  uint8_t copies_[kMostRows * kMostStripStride * kMostVectorBytes];
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_ENDS_H_
