// Memory that touches an inaccessible page, so that a kernel's stray read or write faults.
#ifndef NNPOOL_TESTS_SUPPORT_GUARDED_H_
#define NNPOOL_TESTS_SUPPORT_GUARDED_H_

#include <cstddef>

namespace nnpool::testing {

class Guarded {
 public:
  enum class Side { front, back };

  /// `gap` bytes from the guard page on `side`: an odd gap misaligns the elements. The memory and
  /// all around it start as 0xFF bytes, which are NaN in every float type.
  Guarded(std::size_t bytes, Side side, std::size_t gap = 0);
  ~Guarded();
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;

  /// Null if there are no bytes.
  [[nodiscard]] std::byte* data() const { return bytes_ == 0 ? nullptr : data_; }
  [[nodiscard]] std::size_t size() const { return bytes_; }
  /// Whether the accessible bytes on both sides of the memory are as they were.
  [[nodiscard]] bool surroundings_intact() const;

 private:
  std::size_t bytes_;
  std::size_t page_;
  std::size_t open_bytes_;
  std::byte* open_;
  std::byte* data_;
};

}  // namespace nnpool::testing

#endif  // NNPOOL_TESTS_SUPPORT_GUARDED_H_
