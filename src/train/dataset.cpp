#include "train/dataset.h"

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "data/hold_out.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// One source sentence in twenty, up to a thousand. Under fifty would judge too noisily to be worth the loss.
int spare_pairs(std::span<const TextPairs> corpora) {
  constexpr std::size_t one_in = 20;
  constexpr std::size_t fewest = 50;
  constexpr std::size_t most = 1000;
  std::unordered_set<std::string_view> sources;
  for (const TextPairs& pairs : corpora) {
    for (const TextPair& pair : pairs) {
      if (sources.size() == most * one_in) break;
      if (!is_blank(pair.source) && !is_blank(pair.target)) sources.insert(pair.source);
    }
  }
  return sources.size() < fewest * one_in ? 0 : static_cast<int>(sources.size() / one_in);
}

std::vector<TextPairs> read_some_pairs(const std::vector<Corpus>& corpora, const ReadOptions& options,
                                       std::string_view key) {
  std::vector<TextPairs> all = read_corpora(corpora, options);
  if (std::ranges::all_of(all, [](const TextPairs& pairs) { return pairs.empty(); }))
    throw Error("{} holds no sentence pairs. Check the files that it names.", key);
  for (std::size_t corpus = 0; corpus < all.size(); ++corpus) {
    if (all[corpus].empty()) log::warn("{}[{}] holds no sentence pairs", key, corpus);
  }
  return all;
}

TextPairs held_pairs(const HeldSet& set, const ReadOptions& options, const std::string& key,
                     std::span<TextPairs> train) {
  if (!set.corpora.empty()) return joined_corpora(read_some_pairs(set.corpora, options, key));
  const int count = set.automatic ? spare_pairs(train) : set.hold_out;
  if (count > 0) return hold_out(train, count, key + ".hold_out");
  if (set.automatic)
    log::info("Too few pairs to spare any for {}, so model/ will hold the last weights.", key);
  return {};
}

void write_lines(const std::filesystem::path& path, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text.append(line).push_back('\n');
  write_file_atomically(path, text);
}

void add_side(const TextPairs& pairs, std::string TextPair::*side, std::vector<std::string_view>& sentences) {
  for (const TextPair& pair : pairs) sentences.emplace_back(pair.*side);
}

}  // namespace

Dataset read_dataset(const DataRecipe& recipe, bool with_test) {
  Dataset data;
  std::vector<TextPairs> train = read_some_pairs(recipe.train, recipe.read, "data.train");
  // The test pairs go first, so that they do not depend on how validation is done.
  if (with_test || recipe.test.hold_out > 0 || recipe.repeats.drop_overlap)
    data.test = held_pairs(recipe.test, recipe.read, "data.test", train);
  data.valid = held_pairs(recipe.valid, recipe.read, "data.valid", train);
  data.repeats = clean_repeats(train, data.valid, data.test, recipe.repeats);
  if (!with_test) data.test.clear();
  for (std::size_t corpus = 0; corpus < train.size(); ++corpus)
    data.mixture.push_back({static_cast<int>(train[corpus].size()), recipe.weights[corpus]});
  data.train = joined_corpora(std::move(train));
  return data;
}

std::vector<std::string> side_of(const TextPairs& pairs, std::string TextPair::*side) {
  std::vector<std::string> lines;
  for (const TextPair& pair : pairs) lines.push_back(pair.*side);
  return lines;
}

void write_test_files(const std::filesystem::path& out, const TextPairs& test, const std::string& name,
                      const std::vector<std::string>& answers) {
  replace_folder(out, [&](const std::filesystem::path& staging) {
    write_lines(staging / "source.txt", side_of(test, &TextPair::source));
    write_lines(staging / "reference.txt", side_of(test, &TextPair::target));
    write_lines(staging / name, answers);
  });
}

Vocabulary learn_vocabulary(const TextPairs& pairs, std::string TextPair::*side,
                            const VocabularyOptions& options, int threads) {
  std::vector<std::string_view> sentences;
  add_side(pairs, side, sentences);
  return Vocabulary::learn(sentences, options, threads);
}

Vocabularies learn_vocabularies(const TextPairs& pairs, const VocabularyRecipe& recipe, int threads) {
  if (!recipe.shared) {
    return {learn_vocabulary(pairs, &TextPair::source, recipe.options, threads),
            learn_vocabulary(pairs, &TextPair::target, recipe.options, threads)};
  }
  std::vector<std::string_view> sentences;
  add_side(pairs, &TextPair::source, sentences);
  add_side(pairs, &TextPair::target, sentences);
  const Vocabulary shared = Vocabulary::learn(sentences, recipe.options, threads);
  return {shared, shared};
}

}  // namespace tolk
