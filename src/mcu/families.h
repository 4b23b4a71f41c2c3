// The choice of kernels: which traversals are compiled for which lanes. Every entry costs flash, so
// this is where speed is weighed against size. A missing shape falls to the general one.
#ifndef NNPOOL_MCU_FAMILIES_H_
#define NNPOOL_MCU_FAMILIES_H_

#include "mcu/lanes/target.h"

#include "mcu/kernels.h"
#include "mcu/totals.h"

namespace nnpool::mcu {

template <typename R>
inline constexpr uint8_t kLogLanes = __builtin_ctz(R::kLanes);

/// Flash is short for bytes, where s8 max and average have 10 KiB between them, and not for the
/// rest.
template <typename R>
inline constexpr bool kRoomy = sizeof(typename R::Element) > 1;

/// How far the general window unrolls its lines. Thumb-1 soon runs out of registers.
template <typename R>
constexpr int unroll_for() {
  if (kThumb1 && (kCompact || R::kLanes > 1)) return 1;
  return kRoomy<R> && !kCompact && !(kThumb1 && R::kIsMaximum) ? 4 : 2;
}
template <typename R>
inline constexpr int kUnroll = unroll_for<R>();

/// A set of shapes, with a bit for each.
using Shapes = unsigned;
template <Shape... kMembers>
inline constexpr Shapes kSet = ((1U << kMembers) | ... | 0U);
inline constexpr Shapes kEveryShape = (1U << kShapes) - 1;
inline constexpr Shapes kEveryPlainShape = (1U << kPlainShapes) - 1;

/// Fills in the kernels of `R` for a set of shapes.
template <typename R, Shapes kChosen, int kUnrolled = kUnroll<R>>
constexpr void add_shapes(Sweep* kernels) {
  if constexpr (kChosen & kSet<kAnyShape>) kernels[kAnyShape] = sweep<R, Any<R, kUnrolled>>;
  if constexpr (kChosen & kSet<k1x2>) kernels[k1x2] = sweep<R, Fixed<R, 2>>;
  if constexpr (kChosen & kSet<k1x3>) kernels[k1x3] = sweep<R, Fixed<R, 3>>;
  if constexpr (kChosen & kSet<k2x2>) kernels[k2x2] = sweep<R, Fixed<R, 4>>;
  if constexpr (kChosen & kSet<kNx3>) kernels[kNx3] = sweep<R, Lines<R, 3>>;
  if constexpr (kChosen & kSet<kNx4>) kernels[kNx4] = sweep<R, Lines<R, 4>>;
  if constexpr (kChosen & kSet<k3x3By1>) kernels[k3x3By1] = slide<R, 3, 1>;
  if constexpr (kChosen & kSet<k3x3By2>) kernels[k3x3By2] = slide<R, 3, 2>;
  if constexpr (kChosen & kSet<k5x5By1>) kernels[k5x5By1] = slide<R, 5, 1>;
}

/// A family that has only these two kernels, for every shape.
template <typename Wide, typename Narrow>
constexpr Family general_family(Sweep vector, Sweep narrow) {
  Family family = {};
  family.input_size = family.output_size = sizeof(typename Wide::Element);
  family.alignment_mask = Wide::kAlignment - 1;
  family.log_lanes = kLogLanes<Wide>;
  family.log_narrow_lanes = kLogLanes<Narrow>;
  for (int shape = 0; shape < kPlainShapes; ++shape) {
    family.vector[shape] = vector;
    family.narrow[shape] = narrow;
  }
  return family;
}

/// Adds the commonest window.
template <typename Wide, typename Narrow>
constexpr Family common_family() {
  Family family = general_family<Wide, Narrow>(sweep<Wide, Any<Wide, kUnroll<Wide>>>,
                                               sweep<Narrow, Any<Narrow, kUnroll<Narrow>>>);
  add_shapes<Wide, kSet<k2x2>>(family.vector);
  if constexpr (!kCompact) add_shapes<Narrow, kSet<k2x2>>(family.narrow);
  return family;
}

/// The shapes that get kernels of their own: for narrow lanes, and for one to four vectors at once.
struct Choice {
  Shapes narrow = 0;
  Shapes one = 0;
  Shapes two = 0;
  Shapes three = 0;
  Shapes four = 0;
};

/// Helium gains most from groups, because its loads take no offset register.
constexpr void choose_for_hardware_loops(bool maximum, bool roomy, Choice& choice) {
  if (roomy) {
    choice.one = kEveryShape;
    choice.two = kSet<kAnyShape, k1x2, k2x2, kNx3, k3x3By1, k3x3By2>;
    choice.three = choice.four = kSet<kAnyShape, k1x2, k2x2>;
  } else if (maximum) {
    choice.two = kSet<k1x2, k2x2, kNx3, k3x3By2>;
    choice.three = kSet<k1x2, k2x2>;
    choice.four = kSet<kAnyShape, k1x2>;
  } else {
    choice.two = kSet<kAnyShape, k1x2, k2x2, k3x3By1, k3x3By2>;
    choice.four = kSet<kAnyShape>;
  }
}

/// Arm DSP's groups share the general registers with their addresses.
constexpr void choose_for_unaligned_words(bool maximum, bool roomy, Choice& choice) {
  choice.narrow = kSet<kNx4>;
  choice.two = maximum ? 0 : kSet<kAnyShape>;
  choice.three = maximum ? kSet<k2x2> : 0;
  choice.four = maximum || roomy ? kSet<kAnyShape, k1x2, k2x2> : kSet<kAnyShape>;
}

/// ARMv6-M has no registers for groups, and runs more layers narrow.
constexpr void choose_for_aligned_words(bool maximum, bool roomy, Choice& choice) {
  if (roomy) return;
  choice.narrow = maximum ? kSet<k1x2, k1x3, kNx3> : kSet<k1x2, kNx4>;
  choice.one -= maximum ? kSet<k5x5By1> : kSet<k1x3>;
}

/// Most layers are maxima, so those get more. Planes are mostly narrow.
template <typename R, Layout kLayout>
constexpr Choice choose() {
  Choice choice;
  choice.one = R::kIsMaximum ? kEveryShape : kEveryShape - kSet<kNx4, k5x5By1>;
  if (kHardwareLoops) {
    choose_for_hardware_loops(R::kIsMaximum, kRoomy<R>, choice);
  } else if (kAlignedVectors) {
    choose_for_aligned_words(R::kIsMaximum, kRoomy<R>, choice);
  } else {
    choose_for_unaligned_words(R::kIsMaximum, kRoomy<R>, choice);
  }
  if (kRoomy<R> || kLayout == Layout::channels_first) choice.narrow = kEveryPlainShape;
  return choice;
}

/// Fills in the kernels that take `kVectors` vectors at once.
template <typename R, Shapes kChosen, int kVectors>
constexpr void add_groups(Multiple multiple, Groups& groups) {
  Sweep* kernels = groups.kernels[multiple];
  add_shapes<Group<R, kVectors>, kChosen, R::kIsMaximum || kHardwareLoops ? 1 : 2>(kernels);
  // The general kernel of a group beats these kernels of a single vector.
  const Shapes beaten = kHardwareLoops ? kSet<kNx3, kNx4> : R::kIsMaximum ? 0 : kSet<kNx4>;
  for (int shape = 0; shape < kShapes; ++shape) {
    const int serving = (beaten & ~kChosen) >> shape & 1 ? kAnyShape : shape;
    groups.vectors[multiple][shape] = kChosen >> serving & 1 ? kVectors : 0;
    kernels[shape] = kernels[serving];
  }
}

template <typename R>
inline constexpr Groups kGroups = [] {
  constexpr Choice kChoice = choose<R, Layout::channels_last>();
  Groups groups = {};
  add_groups<R, kChoice.two, 2>(kOfTwo, groups);
  add_groups<R, kChoice.three, 3>(kOfThree, groups);
  add_groups<R, kChoice.four, 4>(kOfFour, groups);
  if constexpr (R::LongLanes::kLanes != 0) {
    using Long = typename R::Long;
    groups.kernels[kOfTwo][kAnyShape] = sweep<Long, Any<Long, 2>>;
    groups.kernels[kOfFour][kAnyShape] = sweep<Group<Long, 2>, Any<Group<Long, 2>, 2>>;
  }
  // A multiple that has no kernel borrows that of two vectors, or else that of four.
  for (int multiple = 0; multiple < kMultiples; ++multiple) {
    for (int shape = 0; shape < kShapes; ++shape) {
      if (groups.vectors[multiple][shape] != 0) continue;
      const Multiple lender = groups.vectors[kOfTwo][shape] != 0 ? kOfTwo : kOfFour;
      groups.vectors[multiple][shape] = groups.vectors[lender][shape];
      groups.kernels[multiple][shape] = groups.kernels[lender][shape];
    }
  }
  return groups;
}();

template <typename Pairs, Layout kLayout>
constexpr void add_pairs(Family& family) {
  family.log_pair_lanes = kLogLanes<Pairs>;
  family.pairs[k2x2] = sweep<Pairs, Halving<Pairs, 2, 2>>;
  if constexpr (kLayout == Layout::channels_first) {
    family.pairs[k1x2] = sweep<Pairs, Halving<Pairs, 1, 2>>;
    family.pairs[kNx3] = sweep<Pairs, Halving<Pairs, 3, 3>>;
  }
}

/// The tuned family of a reduction, given as `Of<Lanes>`.
template <template <typename> class Of, typename Wide, typename Narrow, typename Pairs,
          typename Scalar, Layout kLayout>
constexpr Family tuned_family(size_t most_cells, const Family* otherwise) {
  Family family = common_family<Of<Wide>, Of<Narrow>>();
  family.most_cells = most_cells;
  family.otherwise = otherwise;
  if constexpr (kCompact && !kThumb1) add_shapes<Of<Wide>, kSet<k1x2, kNx3>>(family.vector);
  if constexpr (!kCompact) {
    constexpr Choice kChoice = choose<Of<Wide>, kLayout>();
    add_shapes<Of<Wide>, kChoice.one>(family.vector);
    add_shapes<Of<Narrow>, kChoice.narrow>(family.narrow);
    if constexpr (!kAlignedVectors) family.groups = &kGroups<Of<Wide>>;
    if constexpr (Pairs::kLanes != 0) add_pairs<Of<Pairs>, kLayout>(family);
    if constexpr (kLayout == Layout::channels_first && !kAlignedVectors) {
      family.along = sweep<Of<Scalar>, Along<Of<Scalar>, Of<Wide>>>;
    }
  }
  return family;
}

template <typename Finish, typename Wide, typename Narrow>
constexpr Family totals_family() {
  return general_family<Wide, Narrow>(sweep_totals<Finish, Wide, Any<Wide, kUnroll<Wide>>, false>,
                                      sweep_totals<Finish, Narrow, Any<Narrow, 1>, true>);
}

/// One size of group: as many vectors as there are totals for.
template <typename Finish, typename R>
inline constexpr Groups kTotalsGroups = [] {
  constexpr int kVectors = smaller<Index>(kMostLanes / R::kLanes, 4);
  using G = Group<R, kVectors>;
  Groups groups = {};
  for (int multiple = 0; multiple < kMultiples; ++multiple) {
    groups.vectors[multiple][kAnyShape] = kVectors;
    groups.kernels[multiple][kAnyShape] = sweep_totals<Finish, G, Any<G, 1>, false>;
  }
  return groups;
}();

template <typename T, Layout kLayout, Reduction kReduction>
constexpr Family integer_totals_family() {
  using Finish = FinishIntegers<T, kReduction>;
  using Wide = Sum<Sums<T>>;
  using Scalar = Sum<ScalarSums<T>>;
  Family family = totals_family<Finish, Wide, Sum<NarrowSums<T>>>();
  if constexpr (!kCompact && !kAlignedVectors && kRoomy<Wide>) {
    family.groups = &kTotalsGroups<Finish, Wide>;
  }
  if (kReduction == Reduction::sum) family.output_size = sizeof(int32_t);
  if constexpr (kLayout == Layout::channels_first && !kAlignedVectors && !kCompact) {
    family.along = sweep_totals<Finish, Scalar, Along<Scalar, Wide>, false>;
  }
  return family;
}

template <typename Lanes>
using RoundedAverage = Average<Lanes, Rounding::half_away>;
template <typename Lanes>
using TruncatedAverage = Average<Lanes, Rounding::truncate>;

template <typename T, Layout kLayout>
const Family IntegerKernels<T, kLayout>::maximum =
    tuned_family<Maximum, Order<T>, NarrowOrder<T>, OrderPairs<T>, ScalarOrder<T>, kLayout>(
        0, nullptr);

template <typename T, Layout kLayout>
const Family IntegerKernels<T, kLayout>::rounded_average =
    tuned_family<RoundedAverage, Sums<T>, NarrowSums<T>, SumPairs<T>, ScalarSums<T>, kLayout>(
        kMostCells<T>, &any_average);

template <typename T, Layout kLayout>
const Family IntegerKernels<T, kLayout>::truncated_average =
    tuned_family<TruncatedAverage, Sums<T>, NarrowSums<T>, SumPairs<T>, ScalarSums<T>, kLayout>(
        kMostCells<T>, &any_average);

template <typename T, Layout kLayout>
const Family IntegerKernels<T, kLayout>::any_average =
    integer_totals_family<T, kLayout, Reduction::average>();

template <typename T, Layout kLayout>
const Family IntegerKernels<T, kLayout>::sum = integer_totals_family<T, kLayout, Reduction::sum>();

template <typename T, Reduction kReduction>
inline constexpr Family kFloatTotals =
    totals_family<FinishFloats<T, kReduction>, FloatTotal<Reals<T>, kReduction>,
                  FloatTotal<ScalarReals<T>, kReduction>>();

template <typename T, Reduction kReduction>
constexpr Family float_family() {
  if constexpr (kReduction == Reduction::max) {
    return common_family<FloatMaximum<T, Bits<T>>, FloatMaximum<T, ScalarBits<T>>>();
  } else {
    using Wide = FloatTotal<Reals<T>, kReduction>;
    Family family = common_family<Wide, FloatTotal<ScalarReals<T>, kReduction>>();
    family.most_cells = Wide::kMostCellsInPart;
    family.otherwise = &kFloatTotals<T, kReduction>;
    return family;
  }
}

template <typename T, Reduction kReduction>
const Family FloatKernels<T, kReduction>::family = float_family<T, kReduction>();

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_FAMILIES_H_
