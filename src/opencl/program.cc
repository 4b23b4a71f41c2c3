#include "opencl/program.h"

#include "core/geometry.h"
#include "opencl/sources.h"

namespace nnpool::opencl {
namespace {

/// OpenCL C has no longer vector.
constexpr Index kMostLanes = 16;

/// Whether every total, with the zero points that its divisor brings, stays below 2^30.
bool totals_are_narrow(const Pooling& pooling) {
  const int64_t cells = int64_t{most_cells(pooling)} + largest_divisor(pooling);
  return cells << (8 * size_of(pooling.type)) <= int64_t{1} << 30;
}

Accumulation accumulation_of(const Pooling& pooling) {
  if (is_extreme(pooling.reduction)) return Accumulation::extreme;
  if (is_float(pooling.type)) return Accumulation::float_total;
  const bool plain = pooling.reduction == Reduction::sum ||
                     (pooling.reduction == Reduction::average && pooling.output_shift == 0 &&
                      !is_ordered_fold(pooling.arithmetic));
  return plain && totals_are_narrow(pooling) ? Accumulation::narrow_total
                                             : Accumulation::wide_total;
}

std::string define(const char* name, Index value) {
  return std::string(" -D") + name + "=" + std::to_string(value);
}

}  // namespace

Index Program::total_bytes() const {
  if (accumulation == Accumulation::extreme) return size_of(type);
  return accumulation == Accumulation::wide_total ? 8 : 4;
}

std::string Program::build_options() const {
  std::string options = "-cl-std=CL1.2 -w" + define("BITS", 8 * size_of(type)) +
                        define("LANES", lanes) + define("ALIGNED", aligned ? 1 : 0) +
                        define("ON_CPU", on_cpu ? 1 : 0);
  switch (accumulation) {
    case Accumulation::extreme: return options;
    case Accumulation::float_total:
      return options + define("BRAIN_FLOAT", type == Type::bf16 ? 1 : 0);
    case Accumulation::narrow_total: return options + " -DTOTAL=int";
    default:
      return options + " -DTOTAL=long -Dint64_t=long" +
             define("HALF_AWAY", static_cast<int>(Rounding::half_away)) +
             define("TRUNCATE", static_cast<int>(Rounding::truncate));
  }
}

std::vector<const char*> Program::sources() const {
  const auto around = [](std::vector<const char*> reduction) {
    reduction.insert(reduction.begin(), {source::prelude, source::pass});
    reduction.insert(reduction.end(), {source::access, source::windows, source::teams});
    return reduction;
  };
  switch (accumulation) {
    case Accumulation::extreme: return around({source::extreme});
    case Accumulation::float_total: return around({source::float_total});
    case Accumulation::narrow_total: return around({source::integer_total, source::narrow_total});
    default: break;
  }
  auto files = around({source::rounding, source::integer_total, source::wide_total});
  files.insert(files.end(),
               {"#pragma OPENCL FP_CONTRACT OFF\n", source::ordered_folds, source::folds});
  return files;
}

Program choose_program(const Pooling& pooling, const Hardware& hardware) {
  Program program = {accumulation_of(pooling), pooling.type, kMostLanes, hardware.is_cpu};
  // A GPU's widest load is 16 bytes, and its registers are few: 32 bytes of totals at most. A CPU's
  // work-items are costly, so each takes up to a cache line.
  const Index most = hardware.is_cpu
                         ? 64 / program.total_bytes()
                         : smaller(16 / size_of(pooling.type), 32 / program.total_bytes());
  program.lanes = smaller(program.lanes, most);
  return program;
}

}  // namespace nnpool::opencl
