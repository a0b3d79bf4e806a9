#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "translate/translator.h"

namespace tolk {

// Tells the user of lines that were cut into parts, stopped by a limit, not wholly readable or writable, or
// hard to protect: of the first few one by one, and of the rest as a count.
class Warnings {
 public:
  // `input` names the file in messages.
  Warnings(std::string input, const TranslatorOptions& options)
      : input_(std::move(input)), options_(options) {}

  void note(const Translation& translation, std::size_t line_number);
  void note_unreadable(const std::vector<std::string>& unreadable, std::size_t line_number);
  void summarise() const;

 private:
  std::string input_;
  TranslatorOptions options_;
  std::size_t cut_ = 0;
  std::size_t stopped_ = 0;
  std::size_t unreadable_ = 0;
  std::size_t unplaced_ = 0;
  std::size_t untranslated_ = 0;
  std::size_t gaps_ = 0;
};

// A score is of a whole pair, so this refuses a source that the model cannot hold. It warns of unreadable
// ones.
void check_scored_sources(const TextPairs& pairs, const std::string& file, const StoredModel& stored);

// A clause that tells of what unreadable_in() found.
std::string describe_unreadable(const std::vector<std::string>& unreadable);

}  // namespace tolk
