#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "translate/translator.h"

namespace tolk {

// Tells the user of lines that were cut into parts or stopped by a limit: of the first few one by one, and
// of the rest as a count.
class Warnings {
 public:
  // `input` names the file in messages.
  Warnings(std::string input, const TranslatorOptions& options)
      : input_(std::move(input)), options_(options) {}

  void note(const Translation& translation, std::size_t line_number);
  void summarise() const;

 private:
  std::string input_;
  TranslatorOptions options_;
  std::size_t cut_ = 0;
  std::size_t stopped_ = 0;
};

}  // namespace tolk
