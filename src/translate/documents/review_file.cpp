#include "translate/documents/review_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/printable.h"
#include "formats/po/po_reader.h"
#include "text/language_tags.h"
#include "text/unicode.h"
#include "translate/memory/memory_text.h"

namespace tolk {
namespace {

// A space would end a reference.
std::string name_in_reference(const std::string& document) {
  std::string name;
  for (const char byte : printable(std::filesystem::path(document).lexically_normal().string()))
    name += byte == ' ' ? "%20" : std::string(1, byte);
  return name;
}

std::string document_of(std::string_view reference) {
  return std::string(reference.substr(0, reference.rfind(':')));
}

bool still_exists(std::string document) {
  for (std::size_t at = 0; (at = document.find("%20")) != std::string::npos;) document.replace(at, 3, " ");
  std::error_code missing;
  return std::filesystem::exists(document, missing);
}

// An entry as the file has it, with its references taken out.
struct StoredEntry {
  std::optional<PoMessage> message;
  std::string comments;  // those that stand above the references
  std::vector<std::string> references;
  std::string rest;

  bool is_draft() const { return message && (message->fuzzy || message->forms.front().empty()); }
  // In tolk's note, flags follow a semicolon.
  bool has_flags() const {
    const std::size_t note = comments.find(po_note_start);
    return note != std::string::npos && comments.find("; ", note) < comments.find('\n', note);
  }
  std::pair<std::string, std::string> key() const { return {message->context.value_or(""), message->id}; }

  std::string written() const {
    std::string text = comments;
    for (const std::string& reference : references) text += fmt::format("#: {}\n", reference);
    return text + rest;
  }
};

struct DraftCounts {
  std::size_t drafts = 0;
  std::size_t flagged = 0;

  void add(const StoredEntry& draft) {
    ++drafts;
    if (draft.has_flags()) ++flagged;
  }

  std::string described() const {
    return fmt::format("{} {} review{}", drafts, drafts == 1 ? "text awaits" : "texts await",
                       flagged > 0 ? fmt::format(", {} with a flag", flagged) : "");
  }
};

std::vector<StoredEntry> stored_entries(const std::filesystem::path& path) {
  std::vector<StoredEntry> entries;
  if (std::error_code missing; !std::filesystem::exists(path, missing)) return entries;
  PoReader reader(path, "");
  while (std::optional<PoEntry> read = reader.next()) {
    // The reader hands over an obsolete message line by line.
    if (read->message || entries.empty() || entries.back().message)
      entries.push_back({std::move(read->message)});
    StoredEntry& entry = entries.back();
    for (const std::string_view line : split_at_any(read->text, "\r\n")) {
      if (entry.message && line.starts_with("#:")) {
        for (const std::string_view reference : split_at_any(line.substr(2), " \t"))
          entry.references.emplace_back(reference);
      } else {
        const bool is_above =
            entry.rest.empty() && (line == "#" || line.starts_with("# ") || line.starts_with("#."));
        (is_above ? entry.comments : entry.rest).append(line) += '\n';
      }
    }
  }
  return entries;
}

std::string po_string(std::string_view keyword, std::string_view text) {
  return fmt::format("{} \"{}\"\n", keyword, po_escaped(text, "\n"));
}

std::string new_header(std::string language) {
  std::ranges::replace(language, '-', '_');
  return "msgid \"\"\n" +
         po_string("msgstr", fmt::format("Language: {}\nMIME-Version: 1.0\nContent-Type: text/plain; "
                                         "charset=UTF-8\nContent-Transfer-Encoding: 8bit\nX-Tolk-Review: 1\n",
                                         language));
}

std::string header_in_utf8(const StoredEntry& header) {
  const std::string fields = with_utf8_charset(header.message->forms.front());
  if (fields == header.message->forms.front()) return header.written();
  return header.comments + "msgid \"\"\n" + po_string("msgstr", fields);
}

// A reviewer's own comments stay.
std::string comments_with_note(std::string_view comments, std::string_view note) {
  std::string text = note.empty() ? "" : fmt::format("{}{}\n", po_note_start, note);
  for (const std::string_view line : split_at_any(comments, "\n")) {
    if (!line.starts_with(po_note_start)) text.append(line) += '\n';
  }
  return text;
}

std::string fuzzy_message(std::string_view context, std::string_view source, std::string_view translation) {
  return "#, fuzzy\n" + (context.empty() ? "" : po_string("msgctxt", context)) + po_string("msgid", source) +
         po_string("msgstr", translation);
}

}  // namespace

ReviewFile::ReviewFile(std::filesystem::path path, std::string language, bool redo)
    : path_(std::move(path)), language_(std::move(language)) {
  if (path_.extension() != ".po")
    throw UsageError("--review writes a PO file, so give {} a name that ends in .po.", path_.string());
  for (const StoredEntry& entry : stored_entries(path_)) {
    if (!entry.message) continue;
    const std::string& translation = entry.message->forms.front();
    if (entry.message->is_header()) {
      const std::string named = po_field(translation, "Language").value_or("");
      if (po_field(translation, "X-Tolk-Review").value_or("1") != "1")
        throw Error("{} was written by a later tolk. Use that one, or name another file", path_.string());
      if (tags_agree(normal_tag(named), normal_tag(language_))) continue;
      throw Error(
          "{} holds translations into {}, and these are into {}. Give each language a review file of its own",
          path_.string(), canonical_tag(named), language_);
    }
    if (entry.is_draft() && !translation.empty() && !redo) drafts_[entry.key()] = translation;
    for (const std::string& reference : entry.references) {
      if (entry.message->context) followed_.emplace(document_of(reference), *entry.message->context);
    }
  }
  // Finds out before the work is done whether its result can be written.
  const StagedFile trial(path_);
}

std::optional<Segment> ReviewFile::draft(const std::string& context, const Segment& source) const {
  const auto found = drafts_.find({context, memory_text(source)});
  return found != drafts_.end() ? with_codes_of(source, found->second) : std::nullopt;
}

bool ReviewFile::follows(const std::string& document, const std::string& context) const {
  return followed_.contains({name_in_reference(document), context});
}

bool ReviewFile::follows_any_key(const std::string& document) const {
  const std::string name = name_in_reference(document);
  const auto next = followed_.lower_bound({name, ""});
  return next != followed_.end() && next->first == name;
}

void ReviewFile::begin(const std::string& document) {
  document_ = name_in_reference(document);
  unfinished_.clear();
}

void ReviewFile::add(std::size_t line, const std::string& context, const Segment& source,
                     const TranslatedText& text) {
  Key key = {context, memory_text(source)};
  // No string of PO may hold these.
  if (key.second.empty() || (key.first + key.second).find_first_of({"\0\4", 2}) != std::string::npos) return;
  unfinished_.emplace_back(std::move(key),
                           Text{memory_text(text.spans),
                                text.origin == Origin::draft ? "" : review_note({&text, 1}, text.flags),
                                {fmt::format("{}:{}", document_, line)}});
}

void ReviewFile::finish() {
  constexpr std::size_t most_references = 10;
  documents_.insert(document_);
  for (auto& [key, text] : unfinished_) {
    const auto [known, is_new] = texts_.try_emplace(key, text);
    std::vector<std::string>& references = known->second.references;
    if (is_new) order_.push_back(key);
    if (document_of(references.back()) != document_ &&
        (references.size() < most_references || !key.first.empty()))
      references.push_back(text.references.front());
  }
  unfinished_.clear();
}

// The file is read again, since a reviewer may have saved it meanwhile.
void ReviewFile::write() const {
  std::vector<StoredEntry> stored = stored_entries(path_);
  std::string header = new_header(language_);
  std::map<Key, StoredEntry*> used;
  std::string unused;
  DraftCounts counts;
  for (StoredEntry& entry : stored) {
    if (entry.message && entry.message->is_header()) {
      header = header_in_utf8(entry);
      continue;
    }
    const bool had_references = !entry.references.empty();
    std::erase_if(entry.references, [&](const std::string& reference) {
      return documents_.contains(document_of(reference)) || !still_exists(document_of(reference));
    });
    if (entry.message && texts_.contains(entry.key()) && used.emplace(entry.key(), &entry).second) continue;
    if (entry.is_draft() && had_references && entry.references.empty()) continue;
    if (entry.is_draft()) counts.add(entry);
    unused += '\n' + entry.written();
  }

  std::string file = header;
  for (const Key& key : order_) {
    const Text& text = texts_.at(key);
    const auto found = used.find(key);
    StoredEntry entry = found != used.end() ? *found->second : StoredEntry();
    entry.references.insert(entry.references.begin(), text.references.begin(), text.references.end());
    if (!entry.message || (entry.is_draft() && !text.note.empty())) {
      entry.comments = comments_with_note(entry.comments, text.note);
      entry.rest = fuzzy_message(key.first, key.second, text.translation);
    }
    if (!entry.message || entry.is_draft()) counts.add(entry);
    file += '\n' + entry.written();
  }
  write_file_atomically(path_, file + unused);
  log::info("{}: {}", path_.string(), counts.described());
}

}  // namespace tolk
