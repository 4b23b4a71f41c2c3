#include "support/guarded.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

namespace nnpool::testing {
namespace {

constexpr std::byte kFill{0xFF};

std::byte* map_between_guards(std::size_t bytes, std::size_t page) {
  void* mapping = mmap(nullptr, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  std::byte* open = static_cast<std::byte*>(mapping) + page;
  if (mprotect(open, bytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  std::fill_n(open, bytes, kFill);
  return open;
}

}  // namespace

Guarded::Guarded(std::size_t bytes, Side side, std::size_t gap)
    : bytes_(bytes),
      page_(sysconf(_SC_PAGESIZE)),
      open_bytes_((bytes + gap) / page_ * page_ + page_),
      open_(map_between_guards(open_bytes_, page_)),
      data_(open_ + (side == Side::front ? gap : open_bytes_ - bytes - gap)) {}

Guarded::~Guarded() { munmap(open_ - page_, open_bytes_ + 2 * page_); }

bool Guarded::surroundings_intact() const {
  const auto filled = [](std::byte value) { return value == kFill; };
  return std::all_of(open_, data_, filled) &&
         std::all_of(data_ + bytes_, open_ + open_bytes_, filled);
}

}  // namespace nnpool::testing
