#include "translate/documents/source_document.h"

#include <optional>
#include <utility>

#include "base/error.h"
#include "formats/limits.h"
#include "text/unicode.h"
#include "translate/documents/document_writer.h"
#include "translate/documents/review_file.h"
#include "translate/memory/memory.h"

namespace tolk {
namespace {

std::size_t hash_of_words(const Segment& source) {
  std::string words;
  for (const Span& span : source) words += span.native ? "" : span.text;
  return std::hash<std::string>()(normalised_sentence(words));
}

}  // namespace

class SourceDocument::Counter : public DocumentSink {
 public:
  explicit Counter(SourceDocument& document) : document_(document) {}

  void translate(DocumentUnit&& unit) override {
    ++document_.units_;
    for (const SourceSegment& source : unit.sources) {
      if (has_review_states(document_.format_)) document_.wanted_.insert(hash_of_words(source.spans));
      if (joined_text(source.spans).size() <= max_segment_bytes) continue;
      throw Error("{}, line {}: this text is longer than the limit of {} MiB for one translation. Split it",
                  input_name(document_.path_), unit.line, max_segment_mib);
    }
  }

  void skip(Skipped reason) override {
    ++document_.skipped_[static_cast<int>(reason)];
    if (!changed_ || (reason != Skipped::translated && reason != Skipped::stale)) return;
    throw Error(
        "{}, line {}: the file holds translations into {}, and --to would add some into {}. Translate its "
        "template instead, or leave --to out",
        input_name(document_.path_), changed_->first, changed_->second, document_.options_.target_language);
  }

  void change_language(std::size_t line, std::string_view named) override { changed_.emplace(line, named); }

 private:
  SourceDocument& document_;
  std::optional<std::pair<std::size_t, std::string>> changed_;
};

SourceDocument::SourceDocument(std::filesystem::path path, DocumentOptions options)
    : path_(std::move(path)),
      options_(std::move(options)),
      format_(input_format(path_, options_.format, FileUse::translation)),
      spool_(path_) {
  Counter counter(*this);
  read_document(path_, options_, counter);
}

Memory SourceDocument::own_translations() const {
  Memory memory;
  if (wanted_.empty() || skipped(Skipped::translated) == 0) return memory;
  try {
    memory.add_file(path_, {.encoding = options_.encoding, .format = format_, .is_quiet = true},
                    [&](const Segment& source) { return wanted_.contains(hash_of_words(source)); });
  } catch (const Error&) {
    // The file has been read through once, so the fault is that it mixes target languages.
    return {};
  }
  return memory;
}

void SourceDocument::translate(const DocumentTranslator& translator, DocumentListener& listener,
                               const Write& write, const KeptValues& kept) const {
  ReviewFile* review = has_review_states(format_) ? nullptr : translator.review;
  if (review != nullptr) review->begin(input_name(path_));
  const Memory own = own_translations();
  DocumentWriter writer(translator, Recaller(translator, own, kept, review != nullptr), review, listener,
                        write);
  read_document(path_, options_, writer);
  writer.flush();
  if (review != nullptr) review->finish();
}

void SourceDocument::translate(const DocumentTranslator& translator, DocumentLog& log, const Write& write,
                               const KeptValues& kept) const {
  log.begin(input_name(path_), units_);
  translate(translator, static_cast<DocumentListener&>(log), write, kept);
  log.end(skipped_);
}

void SourceDocument::translate(const TranslateSegments& translate, std::size_t window,
                               const Write& write) const {
  DocumentLog log;
  this->translate({translate, window}, log, write);
}

}  // namespace tolk
