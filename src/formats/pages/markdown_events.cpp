#include "formats/pages/markdown_events.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "text/pattern.h"

namespace tolk {
namespace {

// md4c 0.4 wants three dashes in each cell under a table's head, where GitHub is content with one. It is
// given a page with two more in each.
struct WidenedPage {
  std::string text;
  std::vector<std::size_t> added;  // where in `text` each two dashes end

  explicit WidenedPage(std::string_view page) {
    thread_local Pattern rule(
        R"((?m)^[ \t>]*+(?=[^|\r\n]*+\|)\|?(?:[ \t]*+:?-++:?[ \t]*+(?:\||$)){1,1000}+[ \t]*+$)");
    std::size_t done = 0;
    while (const std::optional<Extent> line =
               page.find('|', done) < page.size() ? rule.find(page, done) : std::nullopt) {
      for (; done < line->end; ++done) {
        text += page[done];
        if (done < line->begin || page[done] != '-' || text.ends_with("--")) continue;
        text += "--";
        added.push_back(text.size());
      }
    }
    text += page.substr(done);
  }

  std::size_t offset_in_page(std::size_t offset) const {
    return offset - 2 * (std::ranges::upper_bound(added, offset) - added.begin());
  }
};

struct EventRecorder {
  const WidenedPage& widened;
  std::string_view page = widened.text;
  // md4c fills each row of a table up to the width of its head, which could take hours on a hostile page.
  std::size_t blocks_left = 1000 + 20 * page.size();
  std::vector<MD_BLOCKTYPE> open;
  bool starts_block = true;
  std::vector<MarkdownBlock> blocks;

  int add(const MarkdownEvent& event) {
    if (std::exchange(starts_block, false)) blocks.push_back({open.back()});
    blocks.back().events.push_back(event);
    return 0;
  }

  static EventRecorder& of(void* recorder) { return *static_cast<EventRecorder*>(recorder); }

  static int enter_block(MD_BLOCKTYPE type, void* /*detail*/, void* recorder) {
    EventRecorder& self = of(recorder);
    self.open.push_back(type);
    self.starts_block = true;
    if (self.blocks_left == 0) return -1;
    --self.blocks_left;
    return 0;
  }

  static int leave_block(MD_BLOCKTYPE /*type*/, void* /*detail*/, void* recorder) {
    EventRecorder& self = of(recorder);
    if (self.open.size() > 1) self.open.pop_back();
    self.starts_block = true;
    return 0;
  }

  template <MarkdownEvent::Kind Kind>
  static int span(MD_SPANTYPE type, void* /*detail*/, void* recorder) {
    return of(recorder).add({.kind = Kind, .span_type = type});
  }

  static int text(MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* recorder) {
    const std::string_view page = of(recorder).page;
    const std::less<> before;
    const bool is_in_page = !before(text, page.data()) && before(text, page.data() + page.size()) &&
                            size <= static_cast<std::size_t>(page.data() + page.size() - text);
    const Extent found = is_in_page ? extent_in(page, {text, size}) : Extent();
    const WidenedPage& widened = of(recorder).widened;
    return of(recorder).add(
        {.text_type = type,
         .extent = {widened.offset_in_page(found.begin), widened.offset_in_page(found.end)}});
  }
};

}  // namespace

std::optional<std::vector<MarkdownBlock>> parse_markdown(std::string_view page) {
  const MD_PARSER parser = {.flags = MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_TASKLISTS,
                            .enter_block = EventRecorder::enter_block,
                            .leave_block = EventRecorder::leave_block,
                            .enter_span = EventRecorder::span<MarkdownEvent::Kind::enter>,
                            .leave_span = EventRecorder::span<MarkdownEvent::Kind::leave>,
                            .text = EventRecorder::text};

  const WidenedPage widened(page);
  EventRecorder recorder = {widened};
  if (md_parse(widened.text.data(), widened.text.size(), &parser, &recorder) != 0 ||
      recorder.blocks_left == 0)
    return std::nullopt;
  return std::move(recorder.blocks);
}

}  // namespace tolk
