// Messages in JSON, such as i18next's and Flutter's ARB, and one field of JSON Lines.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "formats/documents/document.h"
#include "formats/io/byte_source.h"
#include "formats/io/lines.h"
#include "formats/io/whole_text.h"
#include "formats/limits.h"
#include "formats/po/plural_forms.h"
#include "text/extent.h"
#include "text/markup/choices.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// A string or a null, with the keys and indices that lead to it.
struct JsonValue {
  std::span<const std::string> path;
  std::string text;
  Extent extent;  // with the quotation marks
  bool is_null = false;
};

// The parser tells no offsets, but it has checked all before a value, so that is the next one of its kind.
class JsonValueFinder : public nlohmann::json_sax<nlohmann::json> {
 public:
  using Visit = std::function<void(const JsonValue&)>;

  // A fault is an Error, whose line counts from `first_line`.
  static void visit_values(std::string_view json, const std::string& name, std::size_t first_line,
                           const Visit& visit) {
    JsonValueFinder finder(json, name, first_line, visit);
    nlohmann::json::sax_parse(json, &finder);
  }

  bool null() override {
    begin_value();
    done_ = json_.find("null", done_) + 4;
    visit_({path_, "", {done_ - 4, done_}, true});
    return true;
  }
  bool boolean(bool /*value*/) override { return begin_value(); }
  bool number_integer(number_integer_t /*value*/) override { return begin_value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return begin_value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*spelling*/) override { return begin_value(); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool string(string_t& value) override {
    begin_value();
    visit_({path_, std::move(value), next_string()});
    return true;
  }

  bool key(string_t& name) override {
    next_string();
    path_.back() = name;
    return true;
  }

  bool start_object(std::size_t /*size*/) override { return open(std::nullopt); }
  bool start_array(std::size_t /*size*/) override { return open(0); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    if (position > json_.size())
      refuse(position, "the JSON is cut short. See whether a bracket or a quotation mark is missing");
    constexpr std::size_t context = 20;
    const std::string_view near = json_.substr(position - std::min(position, context), 2 * context);
    const bool is_second = std::string_view(error.what()).ends_with("expected end of input");
    refuse(position - 1,
           fmt::format("this is not valid JSON, in '{}'. {}", excerpt(drop_invalid_utf8(near)),
                       is_second ? "If it is JSON Lines, add --input-format jsonl and --columns"
                                 : "Remove any comments, and any comma before a closing bracket"));
  }

 private:
  JsonValueFinder(std::string_view json, const std::string& name, std::size_t first_line, const Visit& visit)
      : json_(json), name_(name), first_line_(first_line), visit_(visit) {}

  bool begin_value() {
    if (!indices_.empty() && indices_.back()) path_.back() = std::to_string((*indices_.back())++);
    return true;
  }

  bool open(std::optional<std::size_t> first_index) {
    if (path_.size() == max_json_depth)
      refuse(done_, fmt::format("this is nested too deeply, past the limit of {} levels. Flatten it",
                                max_json_depth));
    begin_value();
    path_.emplace_back();
    indices_.push_back(first_index);
    return true;
  }

  bool close() {
    path_.pop_back();
    indices_.pop_back();
    return true;
  }

  Extent next_string() {
    const std::size_t begin = json_.find('"', done_);
    for (done_ = begin + 1; json_[done_] != '"';) done_ += json_[done_] == '\\' ? 2 : 1;
    return {begin, ++done_};
  }

  [[noreturn]] void refuse(std::size_t offset, std::string_view message) const {
    throw Error("{}, line {}: {}", name_, first_line_ + LineCounter(json_).line_at(offset) - 1, message);
  }

  std::string_view json_;
  const std::string& name_;
  std::size_t first_line_;
  const Visit& visit_;
  std::size_t done_ = 0;
  std::vector<std::string> path_;
  std::vector<std::optional<std::size_t>> indices_;  // of the next value of each open list
};

// The unit writes `before` and then its translation. A file that escapes all but ASCII goes on doing so.
DocumentUnit unit_of_string(const JsonValue& value, std::string_view json, std::size_t line,
                            std::string before = "") {
  const std::string bytes(value.extent.of(json));
  const auto is_ascii = [](std::string_view text) {
    return std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; });
  };
  DocumentUnit unit = {.line = line, .sources = {{.spans = {{.text = value.text}}, .in_document = true}}};
  unit.write = [before = std::move(before), bytes, text = to_nfc(value.text),
                escapes = is_ascii(bytes) && !is_ascii(value.text)](std::span<const Segment> translations,
                                                                    const ReviewNote& /*note*/) {
    const std::string translation = joined_text(translations.front());
    return before +
           (to_nfc(translation) == text ? bytes : nlohmann::json(translation).dump(-1, ' ', escapes));
  };
  return unit;
}

// ARB's "@key", JSON Schema's "$schema", and the keys that stand in for comments.
bool is_metadata(std::string_view key) {
  return key.starts_with('@') || key.starts_with("//") || key == "$schema" || key == "$comment" ||
         key.starts_with("_comment") || key.starts_with("__comment") || key == "_meta";
}

// Browser extensions and FormatJS give each message an object, with its text under one key and a description
// for translators under another. This finds out whether a whole file is of that kind.
class MessageObjects {
 public:
  void add(const JsonValue& value) {
    if (value.path.empty() || is_metadata(value.path[0])) return;
    const std::string_view field = value.path.size() > 1 ? std::string_view(value.path[1]) : "";
    fits_ =
        fits_ && (is_message(value) || field == "description" || field == "placeholders" || field == "id");
    if (value.path[0] != last_key_) {
      fits_ = fits_ && has_message_;
      has_message_ = false;
      last_key_ = value.path[0];
    }
    has_message_ = has_message_ || is_message(value);
  }

  bool describes(const JsonValue& value) const { return fits_ && has_message_ && !is_message(value); }

 private:
  static bool is_message(const JsonValue& value) {
    return value.path.size() == 2 && (value.path[1] == "message" || value.path[1] == "defaultMessage");
  }

  bool fits_ = true;
  bool has_message_ = true;  // the object so far
  std::optional<std::string> last_key_;
};

// i18next's plural forms are keys with these endings.
std::optional<int> count_of_key(std::string_view key) {
  if (key.ends_with("_one")) return 1;
  if (key.ends_with("_other") || key.ends_with("_plural")) return std::stoi(std::string(plural_sample));
  return std::nullopt;
}

std::string dotted_path(const JsonValue& value) { return fmt::format("{}", fmt::join(value.path, ".")); }

class JsonLinesEditor {
 public:
  JsonLinesEditor(const std::filesystem::path& path, const DocumentOptions& options, DocumentSink& sink)
      : options_(options), sink_(sink), lines_(path, options.encoding, LineEnds::lf_or_cr) {}

  void read() {
    while (const std::optional<std::string> line = lines_.next()) {
      if (lines_.line_number() == 1 && !lines_.bom_encoding().empty())
        sink_.encode_as(lines_.bom_encoding(), true);
      if (is_blank(*line)) {
        sink_.keep(*line);
      } else {
        add(*line);
      }
      sink_.keep(lines_.line_end());
    }
  }

 private:
  void add(std::string_view line) {
    if (trim(line) == "[" || trim(line) == "{") {
      throw Error(
          "{}, line {}: JSON Lines has a whole object on each line. `jq -c '.[]'` makes that of an array, "
          "and --input-format json translates all values",
          lines_.name(), lines_.line_number());
    }
    const std::string& source_key = options_.columns.source;
    const std::string& target_key = options_.columns.target;
    std::optional<JsonValue> source;
    std::optional<JsonValue> target;
    std::vector<std::string> source_path;
    std::vector<std::string> keys;
    JsonValueFinder::visit_values(line, lines_.name(), lines_.line_number(), [&](const JsonValue& value) {
      const std::string key = dotted_path(value);
      if (key == source_key) source_path.assign(value.path.begin(), value.path.end());
      if (key == source_key) source = value;
      if (key == target_key) target = value;
      if (keys.size() < most_listed) keys.push_back(fmt::format("'{}'", excerpt(key)));
    });
    if (!source || source_key.empty()) refuse_keys(keys);
    if (is_blank(source->text) ||
        (target && target_key != source_key && !target_key.empty() && !is_blank(target->text))) {
      sink_.skip(is_blank(source->text) ? Skipped::locked : Skipped::translated);
      return sink_.keep(line);
    }
    const Extent place = target_key.empty() ? source->extent
                         : target           ? target->extent
                                            : Extent{source->extent.end, source->extent.end};
    sink_.keep(line.substr(0, place.begin));
    sink_.translate(unit_of_string(*source, line, lines_.line_number(),
                                   place.size() == 0 ? new_key(line, source_path) : ""));
    sink_.keep(line.substr(place.end));
  }

  // What adds the target's key after the source's value.
  std::string new_key(std::string_view line, const std::vector<std::string>& source_path) const {
    const auto& [source_key, target_key] = options_.columns;
    const std::string parent = source_key.substr(0, source_key.size() - source_path.back().size());
    nlohmann::json object = nlohmann::json::parse(line);
    for (auto key = source_path.begin(); key + 1 != source_path.end() && object.is_object(); ++key)
      object = nlohmann::json(std::move(object[*key]));
    if (!target_key.starts_with(parent) || !object.is_object() ||
        object.contains(target_key.substr(parent.size()))) {
      throw Error(
          "{}, line {}: '{}' is no string, and cannot be added beside '{}'. Name a new key of the same "
          "object",
          lines_.name(), lines_.line_number(), excerpt(target_key), excerpt(source_key));
    }
    const std::string_view space = line.find("\": ") < line.size() ? " " : "";
    return fmt::format(",{0}{1}:{0}", space,
                       nlohmann::json(drop_invalid_utf8(target_key.substr(parent.size()))).dump());
  }

  [[noreturn]] void refuse_keys(const std::vector<std::string>& keys) const {
    const std::string& wanted = options_.columns.source;
    throw Error("{}, line {}: {}. Its strings are: {}. Name the key to translate with --columns",
                lines_.name(), lines_.line_number(),
                wanted.empty() ? "JSON Lines does not say which field is text"
                               : fmt::format("this object has no string '{}'", excerpt(wanted)),
                keys.empty() ? "none" : fmt::format("{}", fmt::join(keys, ", ")));
  }

  static constexpr std::size_t most_listed = 20;

  const DocumentOptions& options_;
  DocumentSink& sink_;
  LineReader lines_;
};

}  // namespace

void read_json_document(const std::filesystem::path& path, const DocumentOptions& options,
                        DocumentSink& sink) {
  const WholeText file = read_whole_text(path, options.encoding);
  const std::string_view json = file.text;
  const std::string name = input_name(path);
  if (!file.bom_encoding.empty()) sink.encode_as(file.bom_encoding, true);
  if (is_blank(json)) return sink.keep(json);
  MessageObjects objects;
  JsonValueFinder::visit_values(json, name, 1, [&](const JsonValue& value) { objects.add(value); });

  LineCounter lines(json);
  std::size_t done = 0;
  bool has_plurals = false;
  const auto keep_up_to = [&](Extent value) {
    sink.keep(Extent{std::exchange(done, value.end), value.begin}.of(json));
  };
  JsonValueFinder::visit_values(json, name, 1, [&](const JsonValue& value) {
    const std::size_t line = lines.line_at(value.extent.begin);
    const std::string_view key = value.path.empty() ? "" : std::string_view(value.path.back());
    if (key == "@@locale" && renames_language(value.text, line, options, sink)) {
      std::string locale = options.target_language;
      std::ranges::replace(locale, '-', '_');
      keep_up_to(value.extent);
      return sink.keep('"' + locale + '"');
    }
    if (!has_letter(value.text) || std::ranges::any_of(value.path, is_metadata) || objects.describes(value))
      return;
    DocumentUnit unit = unit_of_string(value, json, line);
    unit.context = dotted_path(value);
    unit.sources.front().count = count_of_key(key);
    if ((key.ends_with("_other") || value.text.find(", plural,") != std::string::npos) &&
        !std::exchange(has_plurals, true) &&
        read_plural_forms(usual_plural_rule(options.target_language)).value_or(PluralForms()).count > 2) {
      sink.warn(
          line,
          fmt::format("{} has more plural forms than English. Add any that the messages lack, such as 'few'.",
                      options.target_language));
    }
    keep_up_to(value.extent);
    sink.translate(std::move(unit));
  });
  sink.keep(json.substr(done));
}

void read_json_lines_document(const std::filesystem::path& path, const DocumentOptions& options,
                              DocumentSink& sink) {
  JsonLinesEditor(path, options, sink).read();
}

}  // namespace tolk
