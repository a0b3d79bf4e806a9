#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A wrapper of libgettextpo. Safe to call from any thread.
namespace tolk {

struct PoMessage {
  std::optional<std::string> context;
  std::string id;
  std::optional<std::string> plural_id;
  std::vector<std::string> forms;    // the translation, or one for each plural form
  std::vector<std::string> formats;  // such as "c-format"
  bool fuzzy = false;

  bool is_header() const { return id.empty() && !context; }
};

struct ParsedPo {
  std::vector<PoMessage> messages;
  std::string problem;  // the first syntax error, if there is any
  std::size_t problem_line = 1;
};

ParsedPo parse_po(std::string_view text);

// Whether `translation` has the format directives of `source`, in each of `formats`, as msgfmt demands.
// Without `strict` it may leave some out, as a plural form that serves only a few numbers may.
bool po_formats_agree(const std::vector<std::string>& formats, const std::string& source,
                      const std::string& translation, bool strict);

// Gets or sets a field, such as "Language", in the msgstr of a PO file's header.
std::optional<std::string> po_field(const std::string& header, const char* name);
std::string with_po_field(const std::string& header, const char* name, const std::string& value);

}  // namespace tolk
