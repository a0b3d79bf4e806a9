#include "serve/answers.h"

#include <algorithm>
#include <map>
#include <set>

#include "text/language_tags.h"
#include "text/unicode.h"
#include "translate/alignment/piece_groups.h"

namespace tolk {
namespace {

Answer flag_answer(std::size_t line, const Flag& flag) {
  return {{"line", line}, {"name", flag_name(flag.kind)}, {"message", flag.message}};
}

// `text` with the candidates of one rank in place of its lines. A line with fewer gives its last.
std::string text_of_rank(std::string_view text, std::span<const std::string_view> sources,
                         std::span<const RecalledLine> lines, std::size_t rank) {
  std::string translated;
  const char* copied = text.data();
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::vector<Candidate>& candidates = lines[index].translation.candidates;
    translated.append(copied, sources[index].data());
    translated += candidates[std::min(rank, candidates.size() - 1)].text;
    copied = sources[index].data() + sources[index].size();
  }
  return translated.append(copied, text.data() + text.size());
}

Answer language_answer(const std::string& code) { return {{"code", code}, {"name", language_name(code)}}; }

}  // namespace

std::vector<std::string_view> lines_to_translate(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split_at_any(text, "\r\n")) {
    if (!is_blank(line)) lines.push_back(trim(line));
  }
  return lines;
}

Answer text_answer(std::string_view text, std::span<const RecalledLine> lines, int alternatives) {
  const std::vector<std::string_view> sources = lines_to_translate(text);
  Answer answer = {{"translatedText", text_of_rank(text, sources, lines, 0)}};
  if (alternatives > 0) answer["alternatives"] = Answer::array();
  std::size_t ranks = 0;
  for (const RecalledLine& line : lines) ranks = std::max(ranks, line.translation.candidates.size());
  for (std::size_t rank = 1; rank < ranks; ++rank)
    answer["alternatives"].push_back(text_of_rank(text, sources, lines, rank));

  std::size_t line_number = 1;
  const char* counted = text.data();
  for (std::size_t index = 0; index < lines.size(); ++index) {
    line_number += std::count(counted, sources[index].data(), '\n');
    counted = sources[index].data();
    for (const Flag& flag : lines[index].translation.best().flags)
      answer["flags"].push_back(flag_answer(line_number, flag));
    if (!lines[index].memory.empty()) answer["memoryLines"].push_back(line_number);
  }
  return answer;
}

Answer details_answer(std::span<const RecalledLine> lines, const Vocabulary& target) {
  WordAlignment alignment;
  Answer words = Answer::array();
  double score = 0;
  for (const RecalledLine& recalled : lines) {
    const Translation& line = recalled.translation;
    score += line.best().score;
    alignment.append(line.alignment);
    std::vector<int> ids;
    for (const ChosenToken& token : line.tokens) ids.push_back(token.id);
    for (const PieceGroup& word : group_words(ids, target)) {
      if (word.is_special || word.text.empty()) continue;
      double probability = 1;
      for (int place = word.begin; place < word.end; ++place) probability *= line.tokens[place].probability;
      words.push_back({{"text", word.text}, {"probability", probability}});
    }
  }
  for (const auto& [source, word] : alignment.links) words.at(word)["source"] = source;
  return {{"score", score}, {"sourceWords", alignment.source_words}, {"words", words}};
}

Answer document_answer(const TranslatedDocument& document) {
  Answer answer = {{"translatedText", document.text}};
  for (const DocumentFlag& flag : document.flags)
    answer["flags"].push_back(flag_answer(flag.line, flag.flag));
  for (const DocumentWarning& warning : document.warnings)
    answer["warnings"].push_back({{"line", warning.line}, {"message", warning.message}});
  return answer;
}

Answer list_answer(std::span<const Answer> texts) {
  Answer lists = {{"translatedText", Answer::array()}};
  for (std::size_t index = 0; index < texts.size(); ++index) {
    for (const auto& [name, value] : texts[index].items()) {
      // The fields that some texts lack, such as `flags`, are all lists.
      if (lists[name].empty()) lists[name] = Answer(texts.size(), Answer::array());
      lists[name][index] = value;
    }
  }
  return lists;
}

Answer assumed_language_answer(const std::string& language) {
  return {{"confidence", 0}, {"language", language}};
}

// Clients offer only the targets that are listed as languages themselves.
Answer languages_answer(const Catalogue& catalogue) {
  std::map<std::string, std::set<std::string>> targets;
  for (const Direction& direction : catalogue.directions()) {
    if (!direction.has_languages()) continue;
    targets[direction.languages.source].insert(direction.languages.target);
    targets.try_emplace(direction.languages.target);
  }
  Answer list = Answer::array();
  for (const auto& [code, own] : targets) {
    list.push_back(language_answer(code));
    list.back()["targets"] = own;
  }
  return list;
}

Answer models_answer(const Catalogue& catalogue) {
  Answer list = Answer::array();
  for (const ServedModel& model : catalogue.models()) {
    Answer pairs = Answer::array();
    for (const Direction& direction : catalogue.directions()) {
      if (direction.model == &model && direction.has_languages())
        pairs.push_back({{"source", direction.languages.source}, {"target", direction.languages.target}});
    }
    list.push_back({{"name", model.name}, {"pairs", pairs}});
  }
  return list;
}

Answer frontend_settings_answer(const Catalogue& catalogue, bool needs_key,
                                std::span<const std::string> extensions) {
  const Languages& first = catalogue.directions().front().languages;
  return {
      {"apiKeys", needs_key},
      {"keyRequired", needs_key},
      {"charLimit", -1},
      {"frontendTimeout", 500},
      {"suggestions", false},
      {"filesTranslation", true},
      {"supportedFilesFormat", std::vector(extensions.begin(), extensions.end())},
      {"language", {{"source", language_answer(first.source)}, {"target", language_answer(first.target)}}}};
}

}  // namespace tolk
