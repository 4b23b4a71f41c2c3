// The working memory of the everyday `Plan::run`, borrowed from the calling thread.
#ifndef NNPOOL_API_WORKSPACE_H_
#define NNPOOL_API_WORKSPACE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>

namespace nnpool {

/// Each thread keeps its last small block, so repeated runs allocate nothing. The block leaves the
/// cache while it is in use, because a caller's pool may start another run on a waiting thread.
class Workspace {
 public:
  Workspace(std::size_t part_bytes, int parts) : part_bytes_(part_bytes) {
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(part_bytes, parts, &bytes)) throw std::bad_alloc();
    if (bytes == 0) return;
    block_ = std::exchange(cache(), {});
    if (block_.bytes < bytes) block_ = {std::unique_ptr<uint8_t[]>(new uint8_t[bytes]), bytes};
  }

  ~Workspace() {
    if (block_.bytes != 0 && block_.bytes <= kMostCachedBytes) cache() = std::move(block_);
  }

  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  [[nodiscard]] void* part(int index) const { return block_.memory.get() + index * part_bytes_; }

 private:
  static constexpr std::size_t kMostCachedBytes = std::size_t{16} << 20;

  struct Block {
    std::unique_ptr<uint8_t[]> memory;
    std::size_t bytes = 0;
  };

  static Block& cache() {
    thread_local Block block;
    return block;
  }

  std::size_t part_bytes_;
  Block block_;
};

}  // namespace nnpool

#endif  // NNPOOL_API_WORKSPACE_H_
