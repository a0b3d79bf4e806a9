// Pairs from XLIFF and PO, the bilingual formats, whose units each have one source and one target.
#include <fmt/ranges.h>

#include <set>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "formats/io/byte_source.h"
#include "formats/limits.h"
#include "formats/memories/memories.h"
#include "formats/po/plural_forms.h"
#include "formats/po/po_reader.h"
#include "formats/xliff/segments.h"
#include "formats/xliff/spans.h"
#include "text/language_tags.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Filters the units of an XLIFF or PO file by their languages and their state, hands their pairs to the sink,
// and counts those that are left out.
class UnitPairs {
 public:
  UnitPairs(std::string file, const ReadOptions& options, const PairSink& sink);

  // Sets the languages of the units that follow, as the file names them. Either may be empty.
  void set_languages(const Languages& named);

  // A `draft` still needs review. The sides are swapped if the user asked for the other direction.
  // `entry` is called only if the options ask for entries.
  void add(TextPair pair, bool draft, const std::function<MemoryEntry()>& entry);
  void skip_untranslatable() { ++untranslatable_; }

  // Logs the counts. It is an Error if the file has only other languages.
  void finish() const;

 private:
  enum class Direction { none, forward, backward };

  [[noreturn]] void refuse_languages() const;

  std::string file_;
  Languages wanted_;
  bool languages_are_given_;
  const ReadOptions& options_;
  const PairSink& sink_;

  Direction direction_ = Direction::forward;
  bool found_languages_ = false;
  std::set<std::string> directions_;  // all that the file has, for a message
  std::size_t untranslated_ = 0;
  std::size_t drafts_ = 0;
  std::size_t untranslatable_ = 0;
  std::size_t foreign_ = 0;
};

UnitPairs::UnitPairs(std::string file, const ReadOptions& options, const PairSink& sink)
    : file_(std::move(file)),
      wanted_{normal_tag(options.languages.source), normal_tag(options.languages.target)},
      languages_are_given_(!wanted_.source.empty()),
      options_(options),
      sink_(sink) {}

void UnitPairs::set_languages(const Languages& named) {
  const std::string source = normal_tag(named.source);
  const std::string target = normal_tag(named.target);
  if (directions_.size() < max_file_languages) {
    directions_.insert(source.empty() ? "into " + target : fmt::format("from {} into {}", source, target));
  }
  if (tags_agree(source, wanted_.source) && tags_agree(target, wanted_.target)) {
    direction_ = Direction::forward;
  } else if (tags_agree(source, wanted_.target) && tags_agree(target, wanted_.source)) {
    direction_ = Direction::backward;
  } else {
    direction_ = Direction::none;
  }
  found_languages_ = found_languages_ || direction_ != Direction::none;
  if (languages_are_given_) return;
  if (direction_ != Direction::forward) refuse_languages();
  if (wanted_.target.empty()) wanted_ = {std::string(tag_language(source)), target};
}

void UnitPairs::add(TextPair pair, bool draft, const std::function<MemoryEntry()>& entry) {
  if (direction_ == Direction::none) {
    ++foreign_;
  } else if (is_blank(pair.target)) {
    ++untranslated_;
  } else if (draft && !options_.drafts) {
    ++drafts_;
  } else if (options_.take_entry) {
    MemoryEntry made = entry();
    if (direction_ == Direction::backward) std::swap(made.source, made.target);
    options_.take_entry(made);
  } else {
    if (direction_ == Direction::backward) std::swap(pair.source, pair.target);
    sink_(std::move(pair));
  }
}

void UnitPairs::finish() const {
  if (!directions_.empty() && !found_languages_) refuse_languages();
  std::string counts;
  const auto list = [&](std::size_t count, std::string_view reason) {
    if (count > 0) counts += fmt::format("{}{} {}", counts.empty() ? "" : ", ", count, reason);
  };
  list(untranslated_, "without a translation");
  list(drafts_, "marked as needing work or review");
  list(untranslatable_, "marked as not to be translated");
  list(foreign_, "in other languages");
  if (!counts.empty() && !options_.is_quiet) log::info("{}: left out {}", file_, counts);
}

void UnitPairs::refuse_languages() const {
  throw Error(
      "{} has translations {}{}. {}", file_, fmt::join(directions_, ", "),
      languages_are_given_ ? fmt::format(", and none between {} and {}", wanted_.source, wanted_.target) : "",
      options_.take_entry ? memory_language_remedy
                          : "Choose its languages with --languages (data.languages in a recipe)");
}

class XliffPairReader : public XmlHandler {
 public:
  explicit XliffPairReader(UnitPairs& pairs) : pairs_(pairs) {}

  bool is_record(std::string_view name) const override { return name == scope_.unit_name(); }

  void open(const XmlNode& element, std::string_view /*start_tag*/) override {
    preserves_space_.push_back(preserves_space(element, preserves_space_.back()));
    if (scope_.open(element)) pairs_.set_languages(scope_.languages_of(element));
  }

  void close() override {
    preserves_space_.pop_back();
    scope_.close();
  }

  void record(const XmlNode& unit, std::string_view markup) override {
    const bool translatable = scope_.is_translatable(unit);
    for (const XliffSegment& segment : xliff_segments(unit)) {
      if (translatable) {
        TextPair pair = {xliff_text(*segment.source),
                         segment.target != nullptr ? xliff_text(*segment.target) : ""};
        // Many tools write no state in version 2, and their files are memories all the same.
        const bool is_stateless = scope_.is_version_2() && segment.status->attribute("state").empty();
        using enum XliffSegment::State;
        const bool needs_work =
            is_stateless ? pair.source == pair.target : segment.state == waiting || segment.state == draft;
        const auto spans_of = [&](const XmlNode& element) {
          return with_identities(
              xliff_content(element, markup, preserves_space(unit, preserves_space_.back())));
        };
        pairs_.add(std::move(pair), needs_work, [&] {
          return MemoryEntry{spans_of(*segment.source), spans_of(*segment.target)};
        });
      } else {
        pairs_.skip_untranslatable();
      }
    }
  }

 private:
  UnitPairs& pairs_;
  XliffScope scope_;
  std::vector<bool> preserves_space_ = {false};
};

}  // namespace

void read_xliff(const std::filesystem::path& path, const ReadOptions& options, const PairSink& sink) {
  UnitPairs pairs(input_name(path), options, sink);
  XliffPairReader reader(pairs);
  read_xml(path, options.encoding, "xliff", reader, BadRecords::skip);
  pairs.finish();
}

void read_po(const std::filesystem::path& path, const ReadOptions& options, const PairSink& sink) {
  UnitPairs pairs(path.string(), options, sink);
  PluralForms plural;
  PoReader reader(path, options.encoding);
  while (const std::optional<PoEntry> entry = reader.next()) {
    if (!entry->message) continue;
    const PoMessage& message = *entry->message;
    if (message.is_header()) {
      pairs.set_languages({.target = po_field(message.forms[0], "Language").value_or("")});
      plural = read_plural_forms(po_field(message.forms[0], "Plural-Forms").value_or("")).value_or(plural);
      continue;
    }
    for (std::size_t form = 0; form < message.forms.size(); ++form) {
      const bool is_plural = message.plural_id && form != plural.singular;
      const std::string& source = is_plural ? *message.plural_id : message.id;
      pairs.add({source, message.forms[form]}, message.fuzzy, [&] {
        return MemoryEntry{{{.text = source}},
                           {{.text = message.forms[form]}},
                           message.context.value_or(""),
                           message.plural_id ? std::optional(form) : std::nullopt};
      });
    }
  }
  pairs.finish();
}

}  // namespace tolk
