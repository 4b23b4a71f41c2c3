// The reductions, over any lanes. A traversal (sweeps.h) sees only this much of one:
//
//   none()           the reduction of no cells      merge(a, b)   of two partial results
//   load(from)       of one vector of cells         finisher<kCells>(block)   set-up for `store`
//   add(v, from)     of `v` and one more            store<kCells>(to, v, finisher)
//
// `kCells` is the window's area where that is known when compiling, and 0 elsewhere.
#ifndef NNPOOL_MCU_REDUCTIONS_H_
#define NNPOOL_MCU_REDUCTIONS_H_

#include "mcu/lanes/target.h"
#include NNPOOL_LANES

namespace nnpool::mcu {

template <typename Lanes>
struct Maximum : Lanes {
  using Vector = typename Lanes::Vector;
  static constexpr bool kIsMaximum = true;
  NNPOOL_INLINE explicit Maximum(const Block& block) : Lanes(block.lanes) {}

  NNPOOL_INLINE Vector none() const { return Lanes::splat(kLowest<typename Lanes::Element>); }
  NNPOOL_INLINE Vector merge(Vector a, Vector b) const { return Lanes::max(a, b); }
  NNPOOL_INLINE Vector add(Vector v, const uint8_t* from) const {
    return merge(v, Lanes::load(from));
  }
  NNPOOL_INLINE int32_t fold(Vector v, Index /*cells*/) const { return Lanes::fold(v); }
  template <int kCells>
  NNPOOL_INLINE static bool finisher(const Block& /*block*/) {
    return true;
  }
  template <int kCells>
  NNPOOL_INLINE void store(uint8_t* to, Vector v, bool /*finisher*/) const {
    Lanes::store(to, v);
  }
};

/// Integer sums, for totals.h to finish.
template <typename Lanes>
struct Sum : Lanes {
  using Part = int32_t;
  static constexpr bool kIsMaximum = false;
  static constexpr Index kMostCellsInPart =
      sizeof(typename Lanes::Element) == 2 ? 65535 : kMostCells<typename Lanes::Element>;
  NNPOOL_INLINE explicit Sum(const Block& block) : Lanes(block.lanes) {}

  NNPOOL_INLINE typename Lanes::Vector none() const { return Lanes::zero(); }
};

/// The integer average of 1 to `kMostCells` cells.
template <typename Lanes, Rounding kRounding>
struct Average : Sum<Lanes> {
  using Sum<Lanes>::Sum;
  using Long = Average<typename Lanes::LongLanes, kRounding>;

  template <int kCells>
  NNPOOL_INLINE static Divider finisher(const Block& block) {
    return Lanes::template divider<kCells>(kCells != 0 ? kCells : static_cast<int32_t>(block.area));
  }
  template <int kCells>
  NNPOOL_INLINE void store(uint8_t* to, typename Lanes::Vector v, Divider by) const {
    Lanes::template store_mean<kRounding, kCells>(to, v, by);
  }
};

/// `kVectors` neighbouring vectors as one, so that they share address arithmetic and loops.
template <typename One, int kVectors>
struct Group : Group<One, kVectors - 1> {
  using Rest = Group<One, kVectors - 1>;
  using Rest::Rest;
  static constexpr Index kLanes = kVectors * One::kLanes;
  static constexpr Index kOffset = Rest::kLanes * sizeof(typename One::Element);
  static constexpr bool kIndexed = false;
  /// A struct and not an array, which GCC would keep in memory.
  struct Vector {
    typename Rest::Vector rest;
    typename One::Vector last;
  };

  NNPOOL_INLINE Vector none() const { return {Rest::none(), One::none()}; }
  NNPOOL_INLINE Vector load(const uint8_t* from) const {
    return {Rest::load(from), One::load(from + kOffset)};
  }
  NNPOOL_INLINE Vector add(Vector v, const uint8_t* from) const {
    return {Rest::add(v.rest, from), One::add(v.last, from + kOffset)};
  }
  NNPOOL_INLINE Vector merge(Vector a, Vector b) const {
    return {Rest::merge(a.rest, b.rest), One::merge(a.last, b.last)};
  }
  NNPOOL_INLINE void spill(int32_t* to, Vector v, Index cells) const {
    Rest::spill(to, v.rest, cells);
    One::spill(to + Rest::kLanes, v.last, cells);
  }
  template <int kCells, typename Finisher>
  NNPOOL_INLINE void store(uint8_t* to, Vector v, const Finisher& finisher) const {
    Rest::template store<kCells>(to, v.rest, finisher);
    One::template store<kCells>(to + kOffset, v.last, finisher);
  }
};

template <typename One>
struct Group<One, 1> : One {
  using One::One;
};

}  // namespace nnpool::mcu

#endif  // NNPOOL_MCU_REDUCTIONS_H_
