// Which program a layer needs. No size is compiled into one, so there are few: a layer's shape and
// most of its rules reach the kernels as arguments and tables.
#ifndef NNPOOL_OPENCL_PROGRAM_H_
#define NNPOOL_OPENCL_PROGRAM_H_

#include <string>
#include <vector>

#include "nnpool/pooling.h"
#include "opencl/hardware.h"

namespace nnpool::opencl {

/// One for each reduction file in kernels/.
enum class Accumulation : uint8_t { extreme, float_total, narrow_total, wide_total };

struct Program {
  Accumulation accumulation;
  Type type;
  Index lanes;
  bool on_cpu;
  bool aligned = false;

  /// The size of the scalar that the kernels accumulate in.
  [[nodiscard]] Index total_bytes() const;
  /// The size of a divisor in the tables.
  [[nodiscard]] Index count_bytes() const {
    return accumulation == Accumulation::wide_total ? 8 : 4;
  }
  /// These tell programs apart.
  [[nodiscard]] std::string build_options() const;
  [[nodiscard]] std::vector<const char*> sources() const;
};

Program choose_program(const Pooling& pooling, const Hardware& hardware);

}  // namespace nnpool::opencl

#endif  // NNPOOL_OPENCL_PROGRAM_H_
