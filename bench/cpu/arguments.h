// The command line of `nnpool-bench`.
#ifndef NNPOOL_BENCH_CPU_ARGUMENTS_H_
#define NNPOOL_BENCH_CPU_ARGUMENTS_H_

#include <string>
#include <vector>

#include "names.h"
#include "race.h"

namespace nnpool::bench {

struct Arguments {
  enum class Suite : uint8_t { tables, features, scaling };

  Suite suite = Suite::tables;
  std::vector<std::string> tables;
  std::string output = "cpu.csv";
  std::vector<std::string> only;
  std::vector<Type> types;
  std::vector<Layout> layouts;
  std::vector<std::string> peers;
  std::vector<int> threads = {1};
  int rounds = kDefaultRounds;
  bool avx2_at_most = false;
  bool check = true;
  bool verbose = false;

  /// The types and layouts in which to run a table.
  [[nodiscard]] std::vector<Form> forms() const;
  /// Whether a layer passes the filters on names, types and layouts.
  [[nodiscard]] bool selects(const std::string& name, const Pooling& pooling) const;
};

/// Throws `std::runtime_error` for a bad argument, and exits after `--help`.
Arguments parse_arguments(int count, char** values);

}  // namespace nnpool::bench

#endif  // NNPOOL_BENCH_CPU_ARGUMENTS_H_
