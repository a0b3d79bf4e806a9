#pragma once

#include <cstddef>
#include <memory>

namespace tolk {

// Memory straight from the system. It reads as zeros, and a page costs nothing until it is touched.
class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t size);

  // Fewer faults and faster addressing, but a touch then costs 2 MB.
  void prefer_huge() const;

  std::byte* data() const { return bytes_.get(); }
  std::size_t size() const { return bytes_.get_deleter().size; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::byte* bytes) const;
  };

  std::unique_ptr<std::byte, Unmap> bytes_;
};

}  // namespace tolk
