#include "tensor/worker.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <new>

namespace tolk {
namespace {

// Pages cost memory only once they are touched, so a block can be generous.
constexpr std::size_t block_bytes = std::size_t{64} << 20;

}  // namespace

void Worker::Unmap::operator()(std::byte* bytes) const {
  ASAN_UNPOISON_MEMORY_REGION(bytes, size);
  munmap(bytes, size);
}

void* Worker::allocate(std::size_t bytes) {
  // The spare line keeps equal matrices from sharing cache sets, and lets AddressSanitizer see an overrun.
  const std::size_t taken = (bytes / cache_line_bytes + 2) * cache_line_bytes;
  auto& [block, used] = position_;
  for (; block < blocks_.size() && used + taken > blocks_[block].get_deleter().size; used = 0) ++block;
  if (block == blocks_.size()) {
    const std::size_t size = std::max(taken, block_bytes);
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    madvise(pages, size, MADV_HUGEPAGE);
    blocks_.emplace_back(static_cast<std::byte*>(pages), Unmap{size});
  }
  std::byte* start = blocks_[block].get() + used;
  used += taken;
  ASAN_POISON_MEMORY_REGION(start, taken);
  ASAN_UNPOISON_MEMORY_REGION(start, bytes);
  return start;
}

void Worker::rewind(Position position) {
  if (position.block == position_.block && position.used < position_.used) {
    ASAN_POISON_MEMORY_REGION(blocks_[position.block].get() + position.used, position_.used - position.used);
  }
  position_ = position;
}

}  // namespace tolk
