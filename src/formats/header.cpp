#include "formats/header.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "text/unicode.h"

namespace tolk {
namespace {

std::string folded(icu::UnicodeString text) {
  std::string bytes;
  return text.foldCase().findAndReplace("_", "-").toUTF8String(bytes);
}

std::string folded_cell(std::string_view cell) {
  return folded(icu::UnicodeString::fromUTF8(to_nfc(trim(cell))));
}

// From each name of a column to its usual one. Of ISO 639's thousands of three-letter codes, many are
// common words, so only languages that have a two-letter code are here.
std::map<std::string, std::string> usual_column_names() {
  std::map<std::string, std::string> names = {
      {"source", "source"}, {"src", "source"}, {"target", "target"}, {"tgt", "target"}, {"trg", "target"}};
  for (const char* const* entry = icu::Locale::getISOLanguages(); *entry != nullptr; ++entry) {
    const std::string code = *entry;
    if (code.size() != 2) continue;
    const icu::Locale language(code.c_str());
    icu::UnicodeString name;
    names.emplace(code, code);
    names.emplace(language.getISO3Language(), code);
    names.emplace(folded(language.getDisplayLanguage(icu::Locale::getEnglish(), name)), code);
    names.emplace(folded(language.getDisplayLanguage(language, name)), code);
  }
  return names;
}

// "pt-br" for "PT_BR" and "de" for "German". Empty if `cell` names no column.
std::string column_name(std::string_view cell, const Languages& languages) {
  static const auto usual_names = usual_column_names();
  std::string name = folded_cell(cell);
  if (const auto whole = usual_names.find(name); whole != usual_names.end()) return whole->second;
  const std::string language = name.substr(0, name.find('-'));
  if (const auto code = usual_names.find(language);
      code != usual_names.end() && language.size() <= 3 && name.find(' ') == std::string::npos) {
    return code->second + name.substr(language.size());
  }
  return name == folded_cell(languages.source) || name == folded_cell(languages.target) ? name : "";
}

std::vector<std::string> column_names(std::span<const std::string_view> cells, const Languages& languages) {
  std::vector<std::string> names;
  for (const std::string_view cell : cells) names.push_back(column_name(cell, languages));
  return names;
}

template <class Test>
std::vector<int> columns_where(const std::vector<std::string>& names, Test test) {
  std::vector<int> columns;
  for (int i = 0; i < std::ssize(names); ++i) {
    if (!names[i].empty() && test(names[i])) columns.push_back(i + 1);
  }
  return columns;
}

// The one column with this name, or else with this language in any region. 0 if there are none or several.
int find_column(const std::vector<std::string>& names, const std::string& wanted) {
  const auto language = [](const std::string& name) { return name.substr(0, name.find('-')); };
  auto columns = columns_where(names, [&](const std::string& name) { return name == wanted; });
  if (columns.empty()) {
    columns =
        columns_where(names, [&](const std::string& name) { return language(name) == language(wanted); });
  }
  return columns.size() == 1 ? columns.front() : 0;
}

}  // namespace

bool is_header(std::span<const std::string_view> cells, const Languages& languages) {
  const std::vector<std::string> names = column_names(cells, languages);
  std::set<std::string> different(names.begin(), names.end());
  different.erase("");
  return different.size() >= 2;
}

Columns header_columns(std::span<const std::string_view> cells, const Languages& languages,
                       std::string_view place) {
  const std::vector<std::string> names = column_names(cells, languages);
  for (const Languages& wanted : {languages, Languages{"source", "target"}}) {
    const Columns columns{find_column(names, column_name(wanted.source, languages)),
                          find_column(names, column_name(wanted.target, languages))};
    if (columns.source != 0 && columns.target != 0 && columns.source != columns.target) return columns;
  }
  const std::vector<int> named = columns_where(names, [](const std::string&) { return true; });
  if (languages.source.empty() && named.size() == 2) return {named[0], named[1]};

  std::string found;
  for (const int column : named)
    found += fmt::format("{}{}", found.empty() ? "" : ", ", trim(cells[column - 1]));
  throw Error(
      "{}: the header names {}{}. Choose two of them with --languages (data.languages in a recipe). "
      "If this row is a sentence pair, put a header above it",
      place, found,
      languages.source.empty()
          ? ""
          : fmt::format(", and not one column each for {} and {}", languages.source, languages.target));
}

}  // namespace tolk
