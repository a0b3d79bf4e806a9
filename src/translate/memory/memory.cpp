#include "translate/memory/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "formats/io/byte_source.h"
#include "text/unicode.h"
#include "translate/memory/memory_text.h"

namespace tolk {
namespace {

// Each file's own codes differ from every other's, so this key says only where they stand.
std::string key_with_places(Segment source) {
  for (Span& span : source) {
    if (span.native && span.kind != Span::Kind::line_break && span.kind != Span::Kind::cue_break)
      span.text = "\uFFFC";
  }
  return to_nfc(memory_text(source));
}

std::vector<const Span*> native_codes(const Segment& spans) {
  std::vector<const Span*> codes;
  for (const Span& span : spans) {
    if (span.native && span.kind != Span::Kind::line_break && span.kind != Span::Kind::cue_break)
      codes.push_back(&span);
  }
  return codes;
}

}  // namespace

// A format's own check knows better what it allows.
CodeMatch MemoryQuery::fit_of(const Segment& translation) const {
  if (!accepts) return compare_unmarked_codes(source, translation);
  return accepts(translation) ? CodeMatch::same : CodeMatch::other;
}

void Memory::add_file(const std::filesystem::path& path, ReadOptions options,
                      const std::function<bool(const Segment&)>& is_wanted) {
  files_.push_back(input_name(path));
  options.table_remedy =
      "Give a memory one header row that names each of its two languages once, or says source and target";
  options.take_entry = [&](const MemoryEntry& entry) {
    if (!is_wanted || is_wanted(entry.source)) add(entry);
  };
  read_pair_file(path, options, [](const TextPair& /*pair*/) {});
}

void Memory::add(const MemoryEntry& read) {
  const Entry empty = {files_.size() - 1, read.context, read.plural_form, {""}};
  const std::vector<const Span*> codes = native_codes(read.source);
  const auto is_written = [](const Span* code) { return !code->text.empty(); };
  if (memory_text(read.target).empty()) return;
  if (std::ranges::all_of(codes, is_written) && std::ranges::all_of(native_codes(read.target), is_written)) {
    Entry entry = empty;
    entry.texts = {memory_text(read.target)};
    insert(to_nfc(memory_text(read.source)), std::move(entry));
  }
  if (codes.empty()) return;
  std::unordered_map<std::string_view, std::vector<std::size_t>> unused;
  for (std::size_t index = codes.size(); index-- > 0;) unused[codes[index]->name].push_back(index);
  Entry entry = empty;
  for (const Span& span : read.target) {
    if (!span.native) {
      entry.texts.back() += span.text;
      continue;
    }
    std::vector<std::size_t>& same = unused[span.name];
    if (same.empty()) return;
    entry.codes.push_back(same.back());
    entry.texts.emplace_back();
    same.pop_back();
  }
  insert(key_with_places(read.source), std::move(entry));
}

void Memory::insert(const std::string& key, Entry entry) {
  // A memory may have "OK" thousands of times, and each search would go through them all.
  constexpr std::size_t most_of_one_source = 1000;
  std::vector<Entry>& entries = entries_[key];
  if (entries.size() < most_of_one_source && std::ranges::count(entries, entry) == 0)
    entries.push_back(std::move(entry));
}

std::vector<const Memory::Entry*> Memory::entries_for(const MemoryQuery& query) const {
  const std::vector<const Span*> codes = native_codes(query.source);
  std::vector<const Entry*> found;
  const auto look_up = [&](const std::string& key) {
    const auto entries = entries_.find(key);
    if (entries == entries_.end()) return;
    for (const Entry& entry : entries->second) {
      const bool has_codes =
          std::ranges::all_of(entry.codes, [&](std::size_t code) { return code < codes.size(); });
      if (has_codes && (!entry.plural_form || !query.plural_form || entry.plural_form == query.plural_form))
        found.push_back(&entry);
    }
  };
  look_up(to_nfc(memory_text(query.source)));
  if (!codes.empty()) look_up(key_with_places(query.source));
  return found;
}

MemoryMatch Memory::find(const MemoryQuery& query) const {
  const std::vector<const Span*> codes = native_codes(query.source);
  std::vector<const Entry*> found = entries_for(query);
  const auto rank = [&](const Entry* entry) {
    const bool has_context = !query.context.empty() && entry->context == query.context;
    return std::tuple(!has_context, entry->file, entry->context != query.context,
                      entry->plural_form != query.plural_form);
  };
  std::ranges::stable_sort(found, {}, rank);

  MemoryMatch match;
  const Entry* chosen = nullptr;
  for (const Entry* entry : found) {
    if (chosen != nullptr && rank(entry) != rank(chosen)) break;
    std::string text = entry->texts.front();
    for (std::size_t index = 0; index < entry->codes.size(); ++index)
      text += codes[entry->codes[index]]->text + entry->texts[index + 1];
    std::optional<Segment> translation = with_codes_of(query.source, text);
    const CodeMatch fit = translation ? query.fit_of(*translation) : CodeMatch::other;
    if (fit == CodeMatch::other) {
      if (chosen != nullptr || !match.flags.empty()) continue;
      match.flags = {{Flag::Kind::memory,
                      fmt::format("'{}' in {} lacks the source's markup or placeholders, so it was not used.",
                                  excerpt(trim(text)), files_[entry->file])}};
    } else if (chosen == nullptr) {
      chosen = entry;
      match.translation = std::move(translation);
      match.file = files_[entry->file];
      if (fit == CodeMatch::fewer) {
        match.flags.push_back(
            {Flag::Kind::memory, fmt::format("'{}' in {} leaves out a placeholder of the source.",
                                             excerpt(trim(text)), match.file)});
      }
    } else if (memory_text(*translation) != memory_text(*match.translation)) {
      match.flags.push_back(
          {Flag::Kind::memory, fmt::format("{} also translates this as '{}'. The first was taken.",
                                           match.file, excerpt(trim(text)))});
      break;
    }
  }
  return match;
}

void Memory::add_files(std::span<const std::filesystem::path> paths, const Languages& languages,
                       const std::string& encoding) {
  for (const std::filesystem::path& path : paths) {
    std::size_t entries = 0;
    add_file(path, {.languages = languages, .encoding = encoding},
             [&](const Segment& /*source*/) { return ++entries > 0; });
    if (entries == 0)
      log::warn("{} has no approved translations, so nothing is taken from it.", input_name(path));
  }
}

}  // namespace tolk
