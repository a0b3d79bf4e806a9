#include "formats/pages/front_matter.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/limits.h"
#include "text/pattern.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// A key at the start of a line whose value is text for readers, in Jekyll, Hugo, Docusaurus, MkDocs or
// Pandoc.
constexpr std::string_view text_key_pattern = R"re((?mi)
    ^ (?: title | subtitle | description | summary | excerpt | abstract | tagline | caption | linkTitle
        | sidebar_label | nav_title ) [\ \t]*+ [:=] )re";

std::optional<YAML::Node> parsed_yaml(std::string_view text) {
  try {
    return YAML::Load(std::string(text));
  } catch (const YAML::Exception&) {
    return std::nullopt;
  }
}

std::optional<std::string> scalar_of(std::string_view value) {
  const std::optional<YAML::Node> node = parsed_yaml(fmt::format("key: {}\n", value));
  if (!node || !node->IsMap() || node->size() != 1 || !(*node)["key"].IsScalar()) return std::nullopt;
  return (*node)["key"].Scalar();
}

// JSON's strings are valid in both YAML and TOML.
std::optional<std::string> write_quoted(const Segment& translation, const OriginalText& /*original*/) {
  return nlohmann::json(joined_text(translation)).dump();
}

std::optional<std::string> write_yaml(const Segment& translation, const OriginalText& original) {
  thread_local Pattern words(R"(^(?!(?i:yes|no|on|off|true|false|y|n)$)\p{L})");
  const std::string text = joined_text(translation);
  const bool was_plain = original.bytes.find_first_of("\"'|>") != 0;
  if (was_plain && words.find(text) && scalar_of(text) == text) return text;
  if (original.bytes.starts_with('\'') && scalar_of('\'' + text + '\'') == text) return '\'' + text + '\'';
  return write_quoted(translation, original);
}

// The bytes of the value at the start of `rest`, without any comment. The parser tells only where a value
// starts.
std::optional<Extent> value_in(std::string_view rest, bool is_toml) {
  thread_local Pattern yaml(R"re(
      \G (?: " (?: [^"\\]++ | \\[\s\S] )*+ " | ' (?: [^']++ | '' )*+ '
           | [|>] [^\r\n]*+ (?: \s*? \n [\ \t]++ \S [^\r\n]*+ )*+
           | [^\s\#] (?: \S++ | [\ \t]++ (?=[^\s\#]) | \s*? \n [\ \t]++ (?=[^\s\#]) )*+ ) )re",
                            Pattern::Syntax::free_spacing);
  thread_local Pattern toml(R"re(\G(?:"(?!"")(?:[^"\\\n]++|\\.)*+"|'(?!'')[^'\n]*+'))re");
  const std::size_t begin = rest.find_first_not_of(" \t\r\n");
  if (begin == std::string_view::npos || (begin > 0 && rest[begin - 1] == '\n')) return Extent();
  const std::optional<Extent> value = (is_toml ? toml : yaml).find(rest.substr(begin));
  return value ? std::optional(Extent{begin, begin + value->end}) : std::nullopt;
}

}  // namespace

std::size_t add_front_matter(std::string_view page, PageSpans& spans) {
  thread_local Pattern yaml_end(R"((?m)^(?:---|\.\.\.)[ \t]*$)");
  thread_local Pattern toml_end(R"((?m)^\+\+\+[ \t]*$)");
  thread_local Pattern text_key(text_key_pattern, Pattern::Syntax::free_spacing);
  const std::string_view fence = page.substr(0, page.find_first_of("\r\n"));
  const bool is_toml = fence.starts_with("+++");
  if (trim(fence) != (is_toml ? "+++" : "---") || fence.starts_with(' ')) return 0;
  const std::optional<Extent> end =
      (is_toml ? toml_end : yaml_end).find(page.substr(0, max_segment_bytes), fence.size());
  if (!end) return 0;
  const std::string_view matter = page.substr(0, end->begin);
  // Text between two rules is no front matter.
  if (const std::optional<YAML::Node> tree = is_toml ? std::nullopt : parsed_yaml(matter);
      tree && (tree->IsScalar() || tree->IsSequence()))
    return 0;

  for (std::size_t from = 0; const std::optional<Extent> key = text_key.find(matter, from);) {
    from = key->end;
    const std::string_view rest = matter.substr(key->end);
    const std::optional<Extent> value = value_in(rest, is_toml);
    if (value && value->size() == 0) continue;
    const std::optional<std::string> text = value ? scalar_of(value->of(rest)) : std::nullopt;
    if (!text || !is_valid_utf8(*text)) {
      spans.warnings.push_back(
          {key->begin, "this value of the front matter is no simple string, so it is left as it is."});
      continue;
    }
    // Aliases, tags and the values that are no words stay.
    if (value->of(rest).find_first_of("*&!") == 0 || *text == "true" || *text == "false") continue;
    spans.spans.push_back(
        placed_text(extent_in(page, value->of(rest)), *text, is_toml ? write_quoted : write_yaml));
    from += value->end;
  }
  return end->end;
}

}  // namespace tolk
