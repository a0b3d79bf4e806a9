#pragma once

#include <optional>
#include <string>
#include <vector>

#include "serve/answers.h"
#include "serve/http/fields.h"
#include "serve/job.h"

namespace tolk {

// What a request to translate asks for.
struct Query {
  static constexpr int most_alternatives = 20;

  const Direction* direction = nullptr;
  bool names_source = true;  // false for `source: auto`
  std::vector<std::string> texts;
  bool is_list = false;
  std::optional<FileFormat> format;  // of documents; plain text has none
  std::optional<std::string> file_name;
  int alternatives = 0;
  bool details = false;

  // Without the fields that lead back to the client.
  Job job() const;
  Answer answer(const JobResult& result) const;
};

// Read the fields of /translate and of /translate_file. What is wrong with them is a HttpError.
Query read_text_query(const Fields& fields, const Catalogue& catalogue);
Query read_file_query(const Fields& fields, const Catalogue& catalogue);

// Those that /translate_file takes, such as ".po".
std::vector<std::string> file_extensions();

}  // namespace tolk
