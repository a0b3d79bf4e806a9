#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "base/progress.h"
#include "translate/documents/document_translator.h"
#include "translate/output/warnings.h"

namespace tolk {

// Logs the warnings, the progress and the counts of one document after another.
class DocumentLog : public DocumentListener {
 public:
  // How many entries were left as they are, by the values of Skipped.
  using SkippedCounts = std::array<std::size_t, 4>;

  void begin(const std::string& file, std::size_t units);
  void end(const SkippedCounts& skipped);

  void translated(std::size_t line, Origin origin, const Flags& flags) override;
  void warn(std::size_t line, std::string_view message) override;
  // Warns for the first document alone, since all pages of a site name the same language.
  void keeps_language(std::size_t line, std::string_view message) override;

  // The counts of all documents so far, in words.
  std::string totals() const;

 private:
  struct Counts {
    std::array<std::size_t, 4> units{};  // by Origin
    std::size_t flagged = 0;

    std::size_t all() const { return units[0] + units[1] + units[2] + units[3]; }
    std::string described() const;
  };

  std::string file_;
  std::size_t units_ = 0;
  std::optional<Progress> progress_;
  std::optional<Warnings> warnings_;
  std::size_t reader_warnings_ = 0;
  Counts counts_;
  Counts totals_;
  bool told_of_language_ = false;
};

}  // namespace tolk
