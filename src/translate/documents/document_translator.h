#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "translate/translation.h"

// Where a document's translations come from, and who is told of them.
namespace tolk {

class Memory;
class ReviewFile;

// Stands for Translator::translate_segments().
using TranslateSegments = std::function<std::vector<Translation>(std::span<const SourceSegment>)>;

struct DocumentTranslator {
  TranslateSegments translate;
  std::size_t window = 1 << 20;  // about how many bytes of text go to `translate` at a time
  std::string source_language;   // for finding sentences in the memory; may be empty
  const Memory* memory = nullptr;
  // It is asked for drafts, and is given each text of a format that cannot be reviewed itself.
  ReviewFile* review = nullptr;
};

// The values of a JSON file that is being replaced, by their keys.
struct KeptValues {
  std::string file;
  std::map<std::string, std::string> values;
};

enum class Origin {
  model,
  memory,
  draft,  // of the review file
  kept,   // one of the KeptValues
};

// A text's translation before it is written.
struct TranslatedText {
  Segment spans;
  Origin origin = Origin::model;
  double score = 0;  // the model's, as Candidate::mean_score
  Flags flags;
  std::string file;           // the memory or the output that it comes from, or that some sentences do
  std::size_t sentences = 0;  // how many those are
};

// For a reviewer, such as "score -1.20; fallback, low_score: the search found no place for %s, …". The flags
// are those of all `texts`, and of them as a whole.
std::string review_note(std::span<const TranslatedText> texts, const Flags& flags);

class DocumentListener {
 public:
  virtual ~DocumentListener() = default;

  // Is called for each unit, in order.
  virtual void translated(std::size_t line, Origin origin, const Flags& flags) = 0;
  virtual void warn(std::size_t line, std::string_view message) = 0;
  // The document names a language that it will no longer be in.
  virtual void keeps_language(std::size_t line, std::string_view message) { warn(line, message); }
};

}  // namespace tolk
