#include "serve/http/fields.h"

#include <curl/curl.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <nlohmann/json.hpp>

#include "text/unicode.h"

namespace tolk {
namespace {

using FieldMap = std::map<std::string, Field>;
using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

// Collects fields, and bounds the memory that a body of many tiny ones can take.
class FieldCollector {
 public:
  Field& field(const std::string& name) {
    if (++count_ > Fields::most_values)
      throw HttpError(413, "the request has more than {} values. Send it in parts", Fields::most_values);
    return fields_[name];
  }

  Field& add(const std::string& name, std::string value) {
    Field& added = field(name);
    added.is_list = added.is_list || !added.values.empty();
    added.values.push_back(std::move(value));
    return added;
  }

  FieldMap take() { return std::move(fields_); }

 private:
  FieldMap fields_;
  std::size_t count_ = 0;
};

// Cuts `text` after the first `separator`, and returns what stood before it, or everything.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view before = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), before.size() + separator.size()));
  return before;
}

std::string form_decoded(std::string_view encoded) {
  std::string text(encoded);
  std::ranges::replace(text, '+', ' ');
  int size = 0;
  const CurlText decoded(curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size),
                         curl_free);
  if (!decoded) throw std::bad_alloc();
  return {decoded.get(), static_cast<std::size_t>(size)};
}

FieldMap read_form(std::string_view form) {
  FieldCollector fields;
  while (!form.empty()) {
    std::string_view value = take_until(form, "&");
    const std::string_view name = take_until(value, "=");
    fields.add(form_decoded(name), form_decoded(value));
  }
  return fields.take();
}

// The parameter `name` of a header such as: form-data; name="file"; filename="a;b.po"
std::optional<std::string> header_parameter(std::string_view header, std::string_view name) {
  for (take_until(header, ";"); !header.empty();) {
    const std::string_view key = trim(take_until(header, "="));
    const bool is_quoted = header.starts_with('"');
    if (is_quoted) header.remove_prefix(1);
    const std::string_view value = is_quoted ? take_until(header, "\"") : trim(take_until(header, ";"));
    if (boost::iequals(key, name)) return std::string(value);
    if (is_quoted) take_until(header, ";");
  }
  return std::nullopt;
}

void read_form_part(std::string_view part, FieldCollector& fields) {
  for (std::string_view headers = take_until(part, "\r\n\r\n"); !headers.empty();) {
    const std::string header = drop_invalid_utf8(take_until(headers, "\r\n"));
    const std::optional<std::string> name =
        boost::istarts_with(header, "content-disposition:") ? header_parameter(header, "name") : std::nullopt;
    if (!name) continue;
    fields.add(*name, std::string(part)).file_name = header_parameter(header, "filename");
    return;
  }
  throw HttpError(400, "a part of the multipart form has no name");
}

// RFC 7578.
FieldMap read_multipart(const std::string& body, std::string_view content_type) {
  constexpr std::size_t longest_boundary = 70;
  const std::string boundary = header_parameter(content_type, "boundary").value_or("");
  if (boundary.empty() || boundary.size() > longest_boundary)
    throw HttpError(400, "the Content-Type of a multipart form needs a boundary of 1 to 70 characters");
  const std::string delimiter = "\r\n--" + boundary;
  const std::string whole = "\r\n" + body;
  std::string_view rest = whole;
  FieldCollector fields;
  for (take_until(rest, delimiter); !rest.starts_with("--");) {
    const std::string_view part = take_until(rest, delimiter);
    if (rest.empty()) throw HttpError(400, "the multipart form ends before its last boundary");
    read_form_part(part, fields);
  }
  return fields.take();
}

// Reads the members of a JSON object without building its tree, which could take a hundred times its size.
class JsonFieldReader : public nlohmann::json_sax<nlohmann::json> {
 public:
  FieldCollector fields;

  bool null() override { return depth_ == 1 || nested(); }
  bool boolean(bool value) override { return scalar(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return scalar(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return scalar(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return scalar(text); }
  bool binary(binary_t& /*value*/) override { return nested(); }

  bool string(string_t& value) override {
    if (depth_ != 1 && depth_ != 2) return nested();
    fields.add(name_, std::move(value));
    return true;
  }

  bool key(string_t& name) override {
    if (depth_ == 1) name_ = std::move(name);
    return true;
  }

  bool start_object(std::size_t /*size*/) override { return ++depth_ == 1 || nested(); }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return end_object(); }

  bool start_array(std::size_t /*size*/) override {
    if (depth_ == 1) {
      fields.field(name_).is_list = true;
    } else {
      nested();
    }
    ++depth_;
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*failure*/) override {
    throw HttpError(400, "the body is not valid JSON in UTF-8, at byte {}", position);
  }

 private:
  bool scalar(std::string text) { return depth_ == 1 ? string(text) : nested(); }

  bool nested() {
    if (depth_ == 0) throw HttpError(400, R"(the JSON must be an object, such as {{"q": "Hello"}})");
    fields.field(name_).is_nested = true;
    return true;
  }

  int depth_ = 0;
  std::string name_;
};

FieldMap read_body(const HttpRequest& request) {
  if (request.body.empty()) return {};
  const std::string type = drop_invalid_utf8(request.header("content-type"));
  if (boost::istarts_with(type, "multipart/form-data")) return read_multipart(request.body, type);
  // curl and fetch() send JSON under other types, unless they are told not to.
  if (!boost::istarts_with(type, "application/json") && !request.body.starts_with('{'))
    return read_form(request.body);
  JsonFieldReader reader;
  nlohmann::json::sax_parse(request.body, &reader);
  return reader.fields.take();
}

}  // namespace

Fields::Fields(const HttpRequest& request) : fields_(read_body(request)) {
  fields_.merge(read_form(request.query));
}

const Field* Fields::find(const std::string& name) const {
  const auto found = fields_.find(name);
  if (found == fields_.end()) return nullptr;
  const Field& field = found->second;
  if (field.is_nested) throw HttpError(400, "{} must be a string, or a list of strings", name);
  if (!field.file_name && !std::ranges::all_of(field.values, is_valid_utf8))
    throw HttpError(400, "{} is not UTF-8. Convert it first", name);
  return &field;
}

std::optional<std::string> Fields::text(const std::string& name) const {
  const Field* field = find(name);
  if (field == nullptr) return std::nullopt;
  if (field->is_list || field->file_name) throw HttpError(400, "{} must be one value", name);
  return field->values.front().empty() ? std::nullopt : std::optional(field->values.front());
}

std::string percent_encoded(std::string_view text) {
  const std::string whole(text);
  const CurlText encoded(curl_easy_escape(nullptr, whole.c_str(), static_cast<int>(whole.size())), curl_free);
  if (!encoded) throw std::bad_alloc();
  return encoded.get();
}

}  // namespace tolk
