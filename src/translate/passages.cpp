#include "translate/passages.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <set>
#include <span>

#include "text/unicode.h"

namespace tolk {
namespace {

// What a span is to the rules for sentences.
std::string_view outline_of(const Span& span) {
  if (span.role == Role::text) return span.text;
  if (span.role == Role::open || span.role == Role::close) return "";
  return span.role == Role::mark ? " " : "Xx";
}

std::string outline_of(const Spans& spans) {
  std::string outline;
  for (const Span& span : spans) outline += outline_of(span);
  return outline;
}

// `cuts` are rising places in the outline. One inside an item moves to its end. No share is empty.
std::vector<Spans> cut_spans(Spans spans, std::span<const std::size_t> cuts) {
  std::vector<Spans> shares(1);
  const auto cut = [&] {
    if (!shares.back().empty()) shares.emplace_back();
    cuts = cuts.subspan(1);
  };
  std::size_t begin = 0;
  for (Span& span : spans) {
    const std::size_t end = begin + outline_of(span).size();
    while (!cuts.empty() && cuts.front() <= begin && span.role != Role::close) cut();
    std::size_t used = 0;
    for (; span.role == Role::text && !cuts.empty() && cuts.front() < end; cut()) {
      const std::size_t from = std::exchange(used, cuts.front() - begin);
      if (used > from) shares.back().push_back({Role::text, span.text.substr(from, used - from)});
    }
    span.text.erase(0, used);
    shares.back().push_back(std::move(span));
    begin = end;
  }
  return shares;
}

// Takes the white space from the end of a share. Says whether the next one must follow without a space.
bool end_share(Spans& share) {
  Span& last = share.back();
  if (last.role != Role::text) return last.role == Role::mark;
  const std::string_view text = trim(last.text);
  last.text.resize(text.data() + text.size() - last.text.data());
  if (last.text.empty()) share.pop_back();
  return false;
}

void add_sentences(Spans spans, SentenceSplitter* splitter, std::vector<Passage>& passages) {
  if (spans.empty()) return;
  std::vector<std::size_t> cuts;
  if (splitter != nullptr) {
    const std::string outline = outline_of(spans);
    for (const std::string_view sentence : splitter->split(outline))
      cuts.push_back(sentence.data() - outline.data());
  }
  std::vector<Spans> shares = cut_spans(std::move(spans), std::span(cuts).subspan(cuts.empty() ? 0 : 1));
  bool glued = true;
  for (Spans& share : shares) {
    const bool next_glued = &share != &shares.back() && end_share(share);
    passages.push_back({.spans = std::move(share), .glued = std::exchange(glued, next_glued)});
  }
}

std::string signs_of(const Spans& line) {
  std::string signs;
  for (const std::string_view kind : {"%", "{}", "<>"}) {
    const auto uses = [&](const Span& span) {
      return span.role != Role::text && span.role != Role::term &&
             span.text.find_first_of(kind) != std::string::npos;
    };
    if (std::ranges::any_of(line, uses)) signs += kind;
  }
  return signs;
}

// Tells a tag whose partner is in another passage.
class LoneTags {
 public:
  explicit LoneTags(const Spans& spans) {
    for (const Span& span : spans) {
      if (span.pair != 0 && !lone_.insert(span.pair).second) lone_.erase(span.pair);
    }
  }

  bool contains(const Span& span) const { return lone_.contains(span.pair); }

 private:
  std::set<int> lone_;
};

}  // namespace

std::vector<Passage> to_passages(Spans line, SentenceSplitter* splitter) {
  const std::string signs = signs_of(line);
  std::vector<Passage> passages;
  Spans stretch;
  for (Span& span : line) {
    if (span.role != Role::barrier) {
      stretch.push_back(std::move(span));
      continue;
    }
    add_sentences(std::exchange(stretch, {}), splitter, passages);
    passages.push_back({.before = std::move(span.text), .glued = true});
  }
  add_sentences(std::move(stretch), splitter, passages);
  for (Passage& passage : passages) passage.signs = signs;
  return passages;
}

void peel(Passage& passage) {
  Spans& spans = passage.spans;
  if (!has_words(spans)) {
    passage.before += joined_text(std::exchange(spans, {}));
    return;
  }
  const LoneTags lone(spans);
  const auto is_outside = [&](const Span& span) {
    return span.role == Role::mark || lone.contains(span) || (span.role == Role::text && is_blank(span.text));
  };
  auto first = spans.begin();
  auto last = spans.end() - 1;
  for (;; ++first, --last) {
    while (is_outside(*first)) ++first;
    while (is_outside(*last)) --last;
    if (first->role != Role::open || first->pair != last->pair) break;
  }
  passage.before += joined_text({spans.begin(), first});
  passage.after.insert(0, joined_text({last + 1, spans.end()}));
  spans.erase(last + 1, spans.end());
  spans.erase(spans.begin(), first);

  if (std::string& text = spans.front().text; spans.front().role == Role::text) {
    const std::size_t spaces = trim(text).data() - text.data();
    passage.before += text.substr(0, spaces);
    text.erase(0, spaces);
  }
  if (std::string& text = spans.back().text; spans.back().role == Role::text) {
    const std::size_t end = trim(text).data() + trim(text).size() - text.data();
    passage.after.insert(0, text.substr(end));
    text.resize(end);
  }
}

std::optional<std::pair<Passage, Passage>> halve(const Passage& passage) {
  const std::string outline = outline_of(passage.spans);
  // Only a space near the middle will do, so that the halves shrink quickly.
  std::size_t cut = outline.size() / 2;
  const std::size_t left = outline.rfind(' ', cut);
  const std::size_t right = outline.find(' ', cut);
  const std::size_t to_left = left == std::string::npos ? left : cut - left;
  if (std::min(to_left, right - cut) <= outline.size() * 2 / 5)
    cut = (to_left < right - cut ? left : right) + 1;
  while (cut > 0 && U8_IS_TRAIL(outline[cut])) --cut;

  std::vector<Spans> shares = cut_spans(passage.spans, {&cut, 1});
  if (shares.size() < 2) {
    if (passage.spans.size() < 2) return std::nullopt;
    const auto middle = passage.spans.begin() + std::ssize(passage.spans) / 2;
    shares = {{passage.spans.begin(), middle}, {middle, passage.spans.end()}};
  }
  const bool glued = end_share(shares[0]);
  return std::pair(
      Passage{passage.before, "", std::move(shares[0]), passage.glued, passage.capitals, passage.signs},
      Passage{"", passage.after, std::move(shares[1]), glued, passage.capitals, passage.signs});
}

}  // namespace tolk
