// Turns a stage into a kernel's `Pass`, and the core's geometry into the tables that it points at.
// The kernels clip no window themselves.
#ifndef NNPOOL_OPENCL_TABLES_H_
#define NNPOOL_OPENCL_TABLES_H_

#include <cstddef>
#include <vector>

#include "nnpool/pooling.h"
#include "opencl/kernels/pass.h"
#include "opencl/program.h"
#include "opencl/stage.h"

namespace nnpool::opencl {

/// The tables of all the stages of one plan, as the contents of one buffer.
class Tables {
 public:
  Tables(const Pooling& pooling, const Program& program);

  /// Fills in a pass's geometry, and adds its tables.
  Pass add(const Stage& stage);

  [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  AxisTable add_axis(const Axis& axis, const Axis& counted, Index step);
  void add_vectors(const Stage& stage, Pass& pass);
  template <typename AddEntry>
  void share_entries(Index outputs, Range<Index> interior, Index entry_bytes, AxisTable& table,
                     AddEntry add_entry) const;
  [[nodiscard]] Index factor(const Axis& counted, Index output) const;
  /// Each returns the new table's offset.
  uint32_t append_counts(const std::vector<Index>& counts);
  uint32_t append_masks(const std::vector<int8_t>& masks);
  template <typename T>
  uint32_t append(const std::vector<T>& table);

  Pooling pooling_;
  Program program_;
  std::vector<std::byte> bytes_;
  uint32_t least_divisor_;
};

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_TABLES_H_
