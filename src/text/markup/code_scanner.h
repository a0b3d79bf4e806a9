#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/markup/dialects.h"
#include "text/markup/span.h"
#include "text/pattern.h"
#include "text/vocabulary/vocabulary.h"

namespace tolk {

// Finds the inline codes in the text spans of a segment, in linear time. Threads may not share a scanner.
class CodeScanner {
 public:
  // What the patterns of `keep` match is a placeholder. `vocabulary` tells an access key from snake_case.
  // `reads_placeholders` is for a model that was trained on placeholders, and so reads them as they are.
  explicit CodeScanner(const std::vector<std::string>& keep = {}, std::optional<Vocabulary> vocabulary = {},
                       bool reads_placeholders = false);

  // Splits the text spans at their codes. Without `use_dialects`, it finds only what `keep` matches, and a
  // document's layout. Tags are not paired yet: see pair_tags().
  Segment scan(const SourceSegment& source, bool use_dialects);

 private:
  struct Rule {
    Dialect dialect;
    std::optional<Pattern> pattern;  // compiled when a text first needs it
    std::optional<Extent> next;      // its next match in the text
  };

  void scan_text(std::string_view text, const SourceSegment& source, bool use_dialects);
  void add_plain(std::string_view text, std::string_view syntax);
  std::size_t add_match(DialectRole role, std::string_view text, Extent match);
  std::size_t add_choice_syntax(DialectRole role, std::string_view syntax);
  bool add_emphasis(std::string_view text, Extent match);
  bool add_access_key(std::string_view text, Extent match);
  void add_entity(std::string_view text, Extent match);
  bool is_word(std::string_view text) const;

  std::vector<Rule> rules_;
  std::size_t kept_patterns_;  // how many rules, from the first, are the user's
  std::optional<Vocabulary> vocabulary_;
  bool reads_placeholders_;

  // Of the segment that is being scanned.
  Segment spans_;
  bool is_literal_ = false;    // whether the model reads its placeholders as they are
  std::vector<bool> choices_;  // those that are open: whether each is ICU's, and not Java's
  std::vector<std::string> emphases_;
};

}  // namespace tolk
