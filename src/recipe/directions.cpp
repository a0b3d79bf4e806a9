#include "recipe/directions.h"

#include <fmt/core.h>

#include <algorithm>

#include "text/language_tags.h"

namespace tolk {
namespace {

Languages read_languages(Section& keys, const Languages& inherited) {
  std::vector<std::string> codes;
  if (!inherited.source.empty() && !inherited.target.empty()) codes = {inherited.source, inherited.target};
  codes = keys.texts("languages", codes);
  if (codes.empty()) return {};
  if (codes.size() != 2 || codes[0].empty() || codes[1].empty()) {
    keys.refuse("languages", fmt::format("{} must name the source and the target, such as [en, de].",
                                         keys.name("languages")));
  }
  return {codes[0], codes[1]};
}

// These become tags and names of folders, so they are held to more than data.languages is.
void check_codes(const Section& keys, const Languages& languages) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '@';
  };
  for (const std::string& code : {languages.source, languages.target}) {
    const std::string named = language_named(code);
    if ((named.empty() || code.size() <= 3) && std::ranges::all_of(code, is_allowed)) continue;
    keys.refuse("languages",
                fmt::format("{} has \"{}\", but takes a language's code, such as {}.", keys.name("languages"),
                            code, named.empty() ? "de or pt-BR" : named));
  }
}

// A corpus's own languages, or else the `usual` ones.
Languages corpus_languages(Section& corpus, const Languages& usual) {
  if (!corpus.has("languages")) return usual;
  Languages own = read_languages(corpus, {});
  check_codes(corpus, own);
  return own.source.empty() ? usual : own;
}

// directions.size() if it is not among them.
int index_of(const Languages& wanted, const std::vector<Languages>& directions) {
  const auto is_wanted = [&](const Languages& other) {
    return canonical_tag(other.source) == canonical_tag(wanted.source) &&
           canonical_tag(other.target) == canonical_tag(wanted.target);
  };
  return static_cast<int>(std::ranges::find_if(directions, is_wanted) - directions.begin());
}

[[noreturn]] void refuse_missing_languages(const Section& corpus) {
  corpus.refuse("languages",
                fmt::format("{} is missing, though other corpora have theirs. Add it, such as [en, de].",
                            corpus.name("languages")));
}

void read_training_directions(Section& keys, const Languages& usual, DataRecipe& data) {
  std::vector<Section> corpora = keys.sections("train");
  std::vector<Languages> own;
  for (Section& corpus : corpora) own.push_back(corpus_languages(corpus, usual));
  data.directions.clear();
  if (index_of(usual, own) < std::ssize(own)) data.directions.push_back(usual);
  for (std::size_t corpus = 0; corpus < own.size(); ++corpus) {
    data.roles[corpus].direction = index_of(own[corpus], data.directions);
    if (data.roles[corpus].direction == std::ssize(data.directions)) data.directions.push_back(own[corpus]);
  }
  if (data.directions.size() == 1) return;
  if (const int unnamed = index_of({}, own); unnamed < std::ssize(own))
    refuse_missing_languages(corpora[unnamed]);
  check_codes(keys, data.directions.front());
}

void read_evaluation_directions(Section& keys, std::string_view key, const Languages& usual,
                                const std::vector<Languages>& directions, EvaluationSet<Corpus>& set) {
  if (set.corpora.empty()) return;
  set.directions.clear();
  for (Section& corpus : keys.sections(key)) {
    const Languages own = corpus_languages(corpus, directions.size() == 1 ? directions.front() : usual);
    if (own.source.empty() && directions.size() > 1) refuse_missing_languages(corpus);
    set.directions.push_back(index_of(own, directions));
    if (set.directions.back() < std::ssize(directions)) continue;
    corpus.refuse("languages",
                  fmt::format("{} is [{}, {}], but no corpus of data.train has these languages. Correct one "
                              "of the two.",
                              corpus.name("languages"), own.source, own.target));
  }
}

// A model that tolk trained on several targets is asked for each by its tag, whichever was its default.
std::string inherited_prefix(const ModelConfig& inherited, const std::string& target) {
  const auto is_tagged = [](const LanguageTask& task) { return task.prefix.starts_with(">>"); };
  if (target.empty() || std::ranges::none_of(inherited.tasks, is_tagged)) return inherited.prefix;
  for (const LanguageTask& task : inherited.tasks) {
    if (canonical_tag(task.target_language) == canonical_tag(target)) return task.prefix;
  }
  return target_token(target);
}

}  // namespace

void read_directions(Section keys, const ModelConfig& inherited, DataRecipe& data) {
  const Languages usual = read_languages(keys, {inherited.source_language, inherited.target_language});
  read_training_directions(keys, usual, data);
  read_evaluation_directions(keys, "valid", usual, data.directions, data.valid);
  read_evaluation_directions(keys, "test", usual, data.directions, data.test);
  data.read.languages = data.directions.front();
  data.prefix = keys.text("prefix", inherited_prefix(inherited, data.read.languages.target));
  if (data.directions.size() > 1 || keys.has("temperature"))
    data.temperature = keys.number("temperature", 2, {1, 100});
}

std::string direction_name(const Languages& direction) {
  const auto part = [](const std::string& code) {
    std::string tag = canonical_tag(code);
    std::ranges::replace(tag, '-', '_');
    return tag;
  };
  return part(direction.source) + '-' + part(direction.target);
}

}  // namespace tolk
