#include "cpu/cpu.h"

#include <cstdlib>

#include "cpu/choose.h"

namespace nnpool::cpu {

// CMake compiles src/cpu/vector into each of these namespaces that it defines a macro for.
namespace avx512 {
FindRoutines find_routines;
}
namespace avx2 {
FindRoutines find_routines;
}
namespace sse4 {
FindRoutines find_routines;
}
namespace neon {
FindRoutines find_routines;
}

namespace {

/// The features are those that Highway compiles each target for. Every processor with AVX2 and FMA
/// has F16C, which not every compiler can ask about.
std::vector<Target> supported_targets() {
  std::vector<Target> targets;
#if defined(__x86_64__)
  __builtin_cpu_init();
  [[maybe_unused]] const bool sse4 = __builtin_cpu_supports("sse4.2");
  [[maybe_unused]] const bool avx2 = sse4 && __builtin_cpu_supports("avx2") &&
                                     __builtin_cpu_supports("bmi2") &&
                                     __builtin_cpu_supports("fma");
  [[maybe_unused]] const bool avx512 = avx2 && __builtin_cpu_supports("avx512vl") &&
                                       __builtin_cpu_supports("avx512dq") &&
                                       __builtin_cpu_supports("avx512bw");
#endif
#ifdef NNPOOL_HAS_avx512
  if (avx512) targets.push_back({"avx512", avx512::find_routines});
#endif
#ifdef NNPOOL_HAS_avx2
  if (avx2) targets.push_back({"avx2", avx2::find_routines});
#endif
#ifdef NNPOOL_HAS_sse4
  if (sse4) targets.push_back({"sse4", sse4::find_routines});
#endif
#ifdef NNPOOL_HAS_neon
  targets.push_back({"neon", neon::find_routines});
#endif
  return targets;
}

const std::vector<Target>& targets() {
  static const std::vector<Target> targets = supported_targets();
  return targets;
}

const std::string& default_instruction_set() {
  static const std::string name = [] {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): read once, and the library never sets it.
    const char* given = std::getenv("NNPOOL_ISA");
    return given == nullptr ? "" : given;
  }();
  return name;
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Target& target : targets()) names.emplace_back(target.name);
  return names;
}

Status choose_kernel(const Pooling& pooling, const std::string& instruction_set,
                     std::shared_ptr<const Kernel>& kernel) {
  const std::string& name = instruction_set.empty() ? default_instruction_set() : instruction_set;
  for (const Target& target : targets()) {
    if (!name.empty() && name != target.name) continue;
    kernel = choose(pooling, &target, name.empty() ? &targets().back() : &target);
    return {};
  }
  return name.empty() ? Cause::ok : Cause::instruction_set_unavailable;
}

}  // namespace nnpool::cpu
