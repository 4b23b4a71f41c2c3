// The last step of the separable kernel: a box of partials becomes outputs, in lines as long as
// its shape and its divisors allow.
#ifndef NNPOOL_CPU_FINISHER_H_
#define NNPOOL_CPU_FINISHER_H_

#include "cpu/tiled_kernel.h"

namespace nnpool::cpu {

/// The divisors along a line, kept from one tile to the next.
struct Columns {
  /// The outputs, on the outermost dimension of a line, that `counts` is for.
  Part part;
  alignas(kMostVectorBytes) uint8_t counts[1];
};

class Finisher {
 public:
  static constexpr Index kStagedLines = 32;
  /// Room for lines narrower than a vector, and then for their indices.
  static constexpr Index kStagedValueBytes = (kStagedLines + 1) * kMostVectorBytes;
  static constexpr Index kStagedBytes = 3 * kStagedValueBytes;

  /// `steps` lead from partial to partial and from output to output. The divisor may vary along a
  /// line only on the dimensions from `scope` in, which must be contiguous on both sides.
  Finisher(const Nest& nest, const Routines& routines, const Context& context, const Box& box,
           const Loop (&steps)[kDimensions], int scope, Columns& columns, uint8_t* staging);

  void finish(const uint8_t* partials, uint8_t* out) const;

 private:
  [[nodiscard]] bool is_contiguous(Loop step) const;
  [[nodiscard]] Run run_at(int dimension, Index output) const;
  template <typename Count>
  void fill_columns(int scope, Count* counts) const;
  void finish_from(int dimension, const Lines& lines) const;
  void finish_narrow(const Lines& lines) const;

  const Nest& nest_;
  const Routines& routines_;
  const Context& context_;
  const Box& box_;
  const Loop (&steps_)[kDimensions];
  uint8_t* staging_;
  /// A line is the dimensions from `line_dimension_` in.
  int line_dimension_ = kChannels;
  Index line_;
  /// The line's factor in the counted cells: a constant, times the columns if there are any.
  Index counted_ = 1;
  const uint8_t* columns_ = nullptr;
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_FINISHER_H_
