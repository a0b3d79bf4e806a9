#pragma once

#include <gumbo.h>

#include <cstddef>
#include <memory_resource>
#include <string>
#include <string_view>

#include "text/extent.h"

namespace tolk {

// Gumbo's tree of a page, made safe for any input. SVG and MathML come out as <var> and <samp>.
class HtmlTree {
 public:
  // A page that takes too much time or memory is an Error, which starts with `name`.
  HtmlTree(std::string_view page, std::string name);
  HtmlTree(const HtmlTree&) = delete;
  HtmlTree& operator=(const HtmlTree&) = delete;

  const GumboNode& document() const { return *output_->document; }

  // Where the original text of a node or an attribute lies in the page. Empty if the parser made it up.
  Extent extent_of(GumboStringPiece original) const;

 private:
  void* allocate(std::size_t size);
  void deallocate(void* block);

  std::string page_;
  std::string name_;
  // The pool frees the tree at once. Gumbo would do it by recursion, which a deep tree overflows.
  std::pmr::unsynchronized_pool_resource pool_;
  std::size_t free_bytes_;
  std::size_t allocations_ = 0;
  double deadline_;
  const GumboOutput* output_;
};

}  // namespace tolk
