// x86's maximum instructions raise the sticky invalid-operation flag for any NaN operand. Reading
// it after a tile finds NaN at no cost for each element.
#ifndef NNPOOL_CPU_INVALID_FLAG_H_
#define NNPOOL_CPU_INVALID_FLAG_H_

namespace nnpool::cpu {

#if defined(__x86_64__)

/// Starts with the flag clear and its trap masked, and puts the caller's state back at the end.
class InvalidFlag {
 public:
  InvalidFlag() : saved_(__builtin_ia32_stmxcsr()) {
    const unsigned watching = (saved_ | kMasked) & ~kRaised;
    if (watching != saved_) __builtin_ia32_ldmxcsr(watching);
  }
  ~InvalidFlag() {
    if (__builtin_ia32_stmxcsr() != saved_) __builtin_ia32_ldmxcsr(saved_);
  }
  InvalidFlag(const InvalidFlag&) = delete;
  InvalidFlag& operator=(const InvalidFlag&) = delete;

  [[nodiscard]] static bool raised() { return (__builtin_ia32_stmxcsr() & kRaised) != 0; }

  /// False under an emulator that keeps no flags, such as Valgrind.
  static bool works() {
    static const bool works = [] {
      const InvalidFlag flag;
      float nan = __builtin_nanf("");
      asm volatile("maxps %0, %0" : "+x"(nan));
      return raised();
    }();
    return works;
  }

 private:
  static constexpr unsigned kRaised = 1U << 0;
  static constexpr unsigned kMasked = 1U << 7;

  unsigned saved_;
};

#else

struct InvalidFlag {
  static bool raised() { return false; }
  static bool works() { return false; }
};

#endif

}  // namespace nnpool::cpu

#endif  // NNPOOL_CPU_INVALID_FLAG_H_
