#include "train/data/corpus_languages.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "recipe/directions.h"
#include "text/language_tags.h"
#include "text/scripts.h"

namespace tolk {
namespace {

std::string_view remedy_for(const Corpus& corpus) {
  return std::holds_alternative<PairFile>(corpus)
             ? "Correct its languages, or pick its columns, as with columns: [2, 1]"
             : "Correct its languages or its files";
}

// Regional variants, such as fr-FR and fr-CA, may well share their text.
bool have_same_languages(const Languages& one, const Languages& other) {
  return same_language(one.source, other.source) && same_language(one.target, other.target);
}

bool is_mostly_in_other_script(const TextPairs& pairs, std::string TextPair::*side,
                               std::string_view language) {
  const Scripts scripts(language);
  const auto is_other = [&](const TextPair& pair) { return scripts.are_missing_from(pair.*side); };
  return 2 * std::ranges::count_if(pairs, is_other) > std::ssize(pairs);
}

}  // namespace

void check_corpus_languages(const DataRecipe& recipe, std::span<const TextPairs> openings) {
  const auto direction_of = [&](std::size_t corpus) {
    return recipe.directions[recipe.roles[corpus].direction];
  };
  for (std::size_t corpus = 0; corpus < openings.size(); ++corpus) {
    const TextPairs& pairs = openings[corpus];
    const Languages direction = direction_of(corpus);
    for (std::size_t earlier = 0; earlier < corpus && !pairs.empty(); ++earlier) {
      if (pairs != openings[earlier] || have_same_languages(direction, direction_of(earlier))) continue;
      throw Error("data.train[{}] is {}, but begins with the same pairs as data.train[{}], which is {}. {}.",
                  corpus, direction_name(direction), earlier, direction_name(direction_of(earlier)),
                  remedy_for(recipe.train[corpus]));
    }
    const auto check_script = [&](std::string_view name, auto side, const std::string& language) {
      if (!is_mostly_in_other_script(pairs, side, language)) return;
      log::warn(
          "data.train[{}]: most of its first {} are not in the script of {}. {}. If the text is right, "
          "name its script, as sr-Latn does.",
          corpus, name, language, remedy_for(recipe.train[corpus]));
    };
    check_script("sources", &TextPair::source, direction.source);
    check_script("targets", &TextPair::target, direction.target);
  }
}

}  // namespace tolk
