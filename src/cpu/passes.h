// One pass of the separable kernel: the fold along a single axis, by the method that suits its
// windows.
#ifndef NNPOOL_CPU_PASSES_H_
#define NNPOOL_CPU_PASSES_H_

#include "cpu/nest.h"
#include "cpu/routines.h"

namespace nnpool::cpu {

enum class Method : uint8_t {
  direct,   ///< Each window by itself, tap by tap; a long one in a cascade.
  sweep,    ///< Overlapping windows share their work.
  spans,    ///< Long windows of one channel, with the lanes inside the window.
  bundles,  ///< Long windows of a few channels, a vector's worth of pixels at a time.
};

/// Whether the axis's windows overlap enough for `Method::sweep` to pay.
bool sweeps(const Nest& nest, int dimension);

/// An upper bound on the additions in a row that the axis's pass makes, which bounds a sum's error.
Index longest_chain(const Nest& nest, int dimension);

struct Pass {
  int dimension;
  Method method;
  bool from_cells;
  /// The cell `inputs_begin` of the first row, and the first of the `outputs`.
  const uint8_t* in;
  uint8_t* out;
  Index inputs_begin;
  Part outputs;
  Loop rows;
  /// The line's length, and the steps along the axis.
  Index line;
  Index in_step;
  Index out_step;
};

class Passes {
 public:
  /// The bytes of partials that `fold` needs for a layer, beside an `Interval` for each output of a
  /// sweep.
  static Index scratch_bytes(const Nest& nest, const Routines& routines);

  Passes(const Nest& nest, const Routines& routines, const Context& context, uint8_t* scratch,
         Interval* intervals)
      : nest_(nest),
        routines_(routines),
        context_(context),
        scratch_(scratch),
        intervals_(intervals) {}

  void fold(const Pass& pass) const;

 private:
  /// `taps` lines, `step` apart, and where their fold goes.
  struct Column {
    bool from_cells;
    const uint8_t* in;
    uint8_t* out;
    Index line;
    Index taps;
    Index step;
  };

  [[nodiscard]] const AxisRoutines& source(bool from_cells) const {
    return from_cells ? routines_.from_cells : routines_.from_partials;
  }
  [[nodiscard]] Index element_bytes(bool from_cells) const {
    return from_cells ? nest_.in_step(kChannels) : routines_.partial_bytes;
  }

  void sweep(const Pass& pass) const;
  void bundles(const Pass& pass) const;
  void fold_run(const Pass& pass, Column first, Loop pixels) const;
  void fold_short(const Column& column, Loop rows, Loop pixels) const;
  void fold_long(const Column& column, uint8_t* scratch) const;
  void cascade(const Column& column, uint8_t* scratch) const;

  const Nest& nest_;
  const Routines& routines_;
  const Context& context_;
  uint8_t* scratch_;
  Interval* intervals_;
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_PASSES_H_
