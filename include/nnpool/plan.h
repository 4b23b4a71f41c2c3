// `Plan`: a checked layer with its kernel chosen, for hosts. Create it once and run it often.
#ifndef NNPOOL_PLAN_H_
#define NNPOOL_PLAN_H_

#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "nnpool/export.h"
#include "nnpool/options.h"
#include "nnpool/pooling.h"
#include "nnpool/status.h"

namespace nnpool {

class Kernel;

/// A refused argument. Nothing has been written.
class NNPOOL_API Error : public std::invalid_argument {
 public:
  explicit Error(Status status);
  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

enum class Backend : uint8_t { cpu, reference };

/// Calls `task(i)` for every `i < count`, on any threads, and returns when all have finished.
using ParallelFor = std::function<void(int count, const std::function<void(int)>& task)>;

/// Where and how a plan runs. Only the back end can change a result, in a float's last bits.
struct Execution {
  /// The most threads to use; 0 is OpenMP's current maximum. Small layers use one.
  int threads = 0;
  /// The caller's thread pool, used instead of OpenMP.
  ParallelFor parallel_for;
  Backend backend = Backend::cpu;
  /// One of `instruction_sets()`. Empty means the environment's `NNPOOL_ISA`, else the quickest
  /// for the layer, which is the widest whose vectors it fills.
  std::string instruction_set;
};

/// Memory that knows its length and, unless made from `void*`, its element type. Any alignment.
template <typename Void>
struct BasicBuffer {
  Void* data = nullptr;
  std::size_t bytes = 0;
  /// One bit for each `Type` that the elements can be.
  unsigned types = ~0U;

  BasicBuffer() = default;
  /// Untyped memory, with its length in bytes.
  BasicBuffer(Void* memory, std::size_t length) : data(memory), bytes(length) {}
  /// `count` elements.
  template <typename T, typename = std::enable_if_t<!std::is_void_v<T>>>
  BasicBuffer(T* elements, std::size_t count)
      : data(elements), bytes(count * sizeof(T)), types(types_of<std::remove_cv_t<T>>()) {}
  /// An array, a vector, a span or any other contiguous container.
  template <typename Container, typename = decltype(std::data(std::declval<Container&>()))>
  // NOLINTNEXTLINE(google-explicit-constructor,bugprone-forwarding-reference-overload)
  BasicBuffer(Container&& container) : BasicBuffer(std::data(container), std::size(container)) {}

  [[nodiscard]] bool can_be(Type type) const { return (types & bit(type)) != 0; }

 private:
  static constexpr unsigned bit(Type type) { return 1U << static_cast<unsigned>(type); }

  template <typename T>
  static constexpr unsigned types_of() {
    if (std::is_same_v<T, std::byte> || std::is_same_v<T, char>) return ~0U;
    if (std::is_same_v<T, float>) return bit(Type::f32);
    if (std::is_same_v<T, double>) return bit(Type::f64);
    if (std::is_same_v<T, int16_t>) return bit(Type::s16);
    if (sizeof(T) == 2) return bit(Type::f16) | bit(Type::bf16);  // uint16_t, or a half class.
    if (sizeof(T) == 1) return bit(std::is_signed_v<T> ? Type::s8 : Type::u8);
    if (!std::is_integral_v<T> || !std::is_signed_v<T>) return 0;
    return bit(sizeof(T) == 4 ? Type::s32 : Type::s64);
  }
};

using ConstBuffer = BasicBuffer<const void>;
using Buffer = BasicBuffer<void>;

/// Part `index` of the work, cut into `count` parts.
struct Slice {
  int index = 0;
  int count = 1;
};

/// Immutable, cheap to copy, and safe to run from many threads at once.
class NNPOOL_API Plan {
 public:
  /// Throws `Error` for a bad argument.
  Plan(const Tensor& input, const Options& options, Execution execution = {});
  /// From a resolved layer. Its shapes have a batch and a channel dimension.
  explicit Plan(const Pooling& pooling, Execution execution = {});

  /// Pools `input` into `output`, and into `indices` if the plan returns them. Throws `Error` for
  /// a bad buffer and `std::bad_alloc` without memory, in both cases before anything is written.
  void run(ConstBuffer input, Buffer output, Buffer indices = {}) const;

  /// Computes one slice on the calling thread, allocating nothing and taking no lock. Concurrent
  /// slices share the tensors, and each needs its own `workspace` of `workspace_bytes()`.
  Status run(ConstBuffer input, Buffer output, Buffer workspace, Slice slice,
             Buffer indices = {}) const noexcept;

  [[nodiscard]] const Pooling& pooling() const { return pooling_; }
  [[nodiscard]] const Shape& output_shape() const { return output_shape_; }
  [[nodiscard]] Type output_type() const { return nnpool::output_type(pooling_); }
  [[nodiscard]] std::size_t input_count() const { return input_count_; }
  [[nodiscard]] std::size_t output_count() const { return output_count_; }
  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_bytes_; }
  /// How many slices are worth a thread each.
  [[nodiscard]] int useful_slices() const { return useful_slices_; }
  /// The chosen kernel and its instruction set, for people to read.
  [[nodiscard]] const char* kernel() const;
  [[nodiscard]] const char* instruction_set() const;

 private:
  void prepare();
  void run_slice(ConstBuffer input, Buffer output, Buffer indices, void* workspace,
                 Slice slice) const;

  Pooling pooling_;
  Execution execution_;
  Shape output_shape_;
  std::shared_ptr<const Kernel> kernel_;
  std::size_t input_count_ = 0;
  std::size_t output_count_ = 0;
  std::size_t workspace_bytes_ = 0;
  int useful_slices_ = 1;
};

/// The instruction sets that this build can use on this processor, widest first.
NNPOOL_API std::vector<std::string> instruction_sets();

/// The threads that `Execution::threads = 0` stands for: 1 in a forked child.
NNPOOL_API int default_threads();

NNPOOL_API const char* version();

}  // namespace nnpool

#endif  // NNPOOL_PLAN_H_
