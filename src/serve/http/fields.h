#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "serve/http/message.h"

namespace tolk {

// One named value of a request. Numbers and truth values are kept as their text.
struct Field {
  std::vector<std::string> values;       // one, unless this is a list
  bool is_list = false;                  // a JSON array, or a name that is repeated
  bool is_nested = false;                // JSON that is no list of strings, whose values are not kept
  std::optional<std::string> file_name;  // of an upload, whose value is its bytes
};

// The fields of a request's query and of its body, which may be JSON, a form or multipart/form-data. Where
// both have a name, the body's wins. What cannot be read is a HttpError.
class Fields {
 public:
  static constexpr std::size_t most_values = 100'000;

  explicit Fields(const HttpRequest& request);

  // Null if it is missing, or is JSON's null. Its values are UTF-8, unless it is an upload.
  const Field* find(const std::string& name) const;

  // A single value. An empty one counts as missing.
  std::optional<std::string> text(const std::string& name) const;

 private:
  std::map<std::string, Field> fields_;
};

// With %XX in place of every byte that may not stand in a part of a URL.
std::string percent_encoded(std::string_view text);

}  // namespace tolk
