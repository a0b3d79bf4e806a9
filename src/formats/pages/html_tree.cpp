#include "formats/pages/html_tree.h"

#include <algorithm>
#include <ctime>
#include <functional>
#include <utility>

#include "base/error.h"
#include "formats/limits.h"
#include "text/pattern.h"

namespace tolk {
namespace {

// Each block starts with its size, which the pool needs back and Gumbo does not tell.
constexpr std::size_t block_header = alignof(std::max_align_t);

double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

// Gumbo 0.10 aborts the process on some misplaced tags in SVG and MathML, so it is shown the names of plain
// elements in their place. It must then not wait for the end of an SVG's <title/> either.
std::string without_foreign_names(std::string_view original) {
  thread_local Pattern names(R"re((?i) </? (?: svg | math | isindex ) (?![^\s/>])
                                     | < (?: title | style ) (?= (?: \s [^<>]{0,200} )? /> ) )re",
                             Pattern::Syntax::free_spacing);
  std::string page(original);
  for (std::size_t from = 0; const std::optional<Extent> name = names.find(original, from);) {
    from = name->end;
    const std::size_t begin = page.find_first_not_of("</", name->begin);
    const std::size_t size = from - begin;
    page.replace(begin, size, size == 3 ? "var" : size == 4 ? "samp" : std::string(size, 'x'));
  }
  return page;
}

}  // namespace

HtmlTree::HtmlTree(std::string_view page, std::string name)
    : page_(without_foreign_names(page)),
      name_(std::move(name)),
      free_bytes_(std::min(max_html_parser_mib << 20, (16 << 20) + 200 * page.size())),
      deadline_(thread_seconds() + 1 + 2e-6 * static_cast<double>(page.size())) {
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  options.userdata = this;
  options.allocator = [](void* tree, std::size_t size) {
    return static_cast<HtmlTree*>(tree)->allocate(size);
  };
  options.deallocator = [](void* tree, void* block) { static_cast<HtmlTree*>(tree)->deallocate(block); };
  output_ = gumbo_parse_with_options(&options, page_.data(), page_.size());
}

Extent HtmlTree::extent_of(GumboStringPiece original) const {
  const std::less<> before;
  if (before(original.data, page_.data()) || before(page_.data() + page_.size(), original.data)) return {};
  const auto begin = static_cast<std::size_t>(original.data - page_.data());
  return {begin, begin + std::min(original.length, page_.size() - begin)};
}

// The parser's time and memory can grow with the square of the number of open elements. This is the only
// place where it can be stopped, and it owns nothing but the pool's blocks, so an exception may pass through
// it.
void* HtmlTree::allocate(std::size_t size) {
  constexpr std::size_t between_checks = 1024;
  // libstdc++'s pool misaligns a block whose size is no multiple of the alignment.
  size = block_header + (size + block_header - 1) / block_header * block_header;
  if (size > free_bytes_ || (++allocations_ % between_checks == 0 && thread_seconds() > deadline_)) {
    throw Error(
        "{} has too many elements, or nests them too deeply, to be parsed. Close its tags, or split it",
        name_);
  }
  free_bytes_ -= size;
  void* block = pool_.allocate(size);
  *static_cast<std::size_t*>(block) = size;
  return static_cast<char*>(block) + block_header;
}

void HtmlTree::deallocate(void* block) {
  if (block == nullptr) return;
  block = static_cast<char*>(block) - block_header;
  const std::size_t size = *static_cast<std::size_t*>(block);
  free_bytes_ += size;
  pool_.deallocate(block, size);
}

}  // namespace tolk
