// One pass of the separable kernel: the fold along a single axis, by the method that suits its
// windows.
#ifndef NNPOOL_CPU_PASSES_H_
#define NNPOOL_CPU_PASSES_H_

#include <array>

#include "cpu/nest.h"
#include "cpu/routines.h"

namespace nnpool::cpu {

enum class Method : uint8_t {
  direct,   ///< Each window by itself, tap by tap; a long one in a cascade.
  slide,    ///< Four neighbouring windows share their work.
  sweep,    ///< Overlapping windows share their work.
  spans,    ///< Long windows of one channel, with the lanes inside the window.
  bundles,  ///< Long windows of a few channels, a vector's worth of pixels at a time.
};

/// Wider pixels fill enough vectors by themselves.
inline constexpr Index kMostBundledChannels = 255;

/// The bundles in the shortest window that has them.
inline constexpr Index kLeastBundles = 8;

/// Whether the axis has windows that `Method::slide` takes, and is quickest at.
bool slides(const Nest& nest, int dimension);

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

/// The head of an axis's plan for a sweep, which its pivots and reaches follow. It is kept from one
/// tile to the next.
struct SweepPlan {
  /// The bytes of a whole plan for so many outputs.
  static Index bytes(Index outputs) {
    return static_cast<Index>(sizeof(SweepPlan) + outputs * (sizeof(Pivot) + 2 * sizeof(Index)));
  }

  /// What the plan is for: the pass's outputs, its first input and its steps.
  std::array<Index, 5> key;
  Index pivots;
};

class Passes {
 public:
  /// The bytes of partials that `fold` needs for a layer.
  static Index scratch_bytes(const Nest& nest, const Routines& routines);

  Passes(const Nest& nest, const Routines& routines, const Context& context, uint8_t* scratch,
         SweepPlan* sweep_plan);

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

  Index plan_sweep(const Pass& pass, Pivot* pivots, Index* reaches) const;
  void slide(const Pass& pass) const;
  void sweep(const Pass& pass) const;
  void bundles(const Pass& pass) const;
  void fold_run(const Pass& pass, Column first, Loop pixels) const;
  [[nodiscard]] bool scatters(const Column& column) const;
  void fold_in_groups(const Column& column, uint8_t* scratch) const;
  void fold_short(const Column& column, Loop rows, Loop pixels,
                  const uint8_t* carried = nullptr) const;
  void fold_long(const Column& column, uint8_t* scratch) const;
  void cascade(const Column& column, uint8_t* scratch) const;

  const Nest& nest_;
  const Routines& routines_;
  const Context& context_;
  uint8_t* scratch_;
  SweepPlan* sweep_plan_;
  Index leaf_taps_;
};

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_PASSES_H_
