#include "train/data/dataset.h"

#include <fmt/ranges.h>

#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <unordered_set>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/progress.h"
#include "data/hold_out.h"
#include "text/unicode.h"
#include "text/vocabulary/sentence_sample.h"

namespace tolk {
namespace {

// The size of `valid: auto`: one source in 20, up to 1,000. Under 50 would be too noisy, and gives 0.
int automatic_hold_out(const PairSpool& corpora) {
  constexpr std::size_t one_in = 20;
  constexpr std::size_t fewest = 50;
  constexpr std::size_t most = 1000;
  std::unordered_set<std::string> sources;
  corpora.for_each([&](const TextPair& pair) {
    if (sources.size() < most * one_in && !is_blank(pair.source) && !is_blank(pair.target))
      sources.insert(pair.source);
  });
  return sources.size() < fewest * one_in ? 0 : static_cast<int>(sources.size() / one_in);
}

PairSpool read_some_pairs(const std::vector<Corpus>& corpora, const ReadOptions& options,
                          std::string_view key) {
  PairSpool all = read_corpora(corpora, options);
  if (all.size() == 0) throw Error("{} holds no sentence pairs. Check the files that it names.", key);
  for (std::size_t corpus = 0; corpus < corpora.size(); ++corpus) {
    if (all.corpus_sizes()[corpus] == 0) log::warn("{}[{}] holds no sentence pairs", key, corpus);
  }
  return all;
}

TextPairs evaluation_pairs(const EvaluationSet<Corpus>& set, const ReadOptions& options,
                           const std::string& key, PairSpool& train) {
  if (!set.corpora.empty()) return read_some_pairs(set.corpora, options, key).in_memory();
  const Heartbeat heartbeat("Holding out " + key);
  const int count = set.automatic ? automatic_hold_out(train) : set.hold_out;
  if (count > 0) return hold_out(train, count, key + ".hold_out");
  if (set.automatic)
    log::info("Too few pairs to spare any for {}, so model/ will hold the last weights.", key);
  return {};
}

bool needs_test(const DataRecipe& recipe, bool with_test) {
  return with_test || recipe.test.hold_out > 0 || recipe.repeats.drop_overlap;
}

}  // namespace

Dataset read_dataset(const DataRecipe& recipe, bool with_test) {
  Dataset data;
  data.train = read_some_pairs(recipe.train, recipe.read, "data.train");
  // The test pairs are held out first, so that they do not depend on data.valid.
  if (needs_test(recipe, with_test))
    data.test = evaluation_pairs(recipe.test, recipe.read, "data.test", data.train);
  data.valid = evaluation_pairs(recipe.valid, recipe.read, "data.valid", data.train);
  const Heartbeat heartbeat("Looking for repeated pairs");
  data.repeats = deduplicate(data.train, data.valid, data.test, recipe.repeats);
  if (!with_test) data.test.clear();
  return data;
}

std::vector<DataFile> dataset_files(const DataRecipe& recipe, bool with_test) {
  std::vector<DataFile> files;
  const auto add = [&](const std::vector<Corpus>& corpora) {
    for (const Corpus& corpus : corpora) std::ranges::copy(files_of(corpus), std::back_inserter(files));
  };
  add(recipe.train);
  if (needs_test(recipe, with_test)) add(recipe.test.corpora);
  add(recipe.valid.corpora);
  return files;
}

DataHashes dataset_hashes(const Dataset& data) {
  return {content_hash(data.train), content_hash(PairSpool(data.valid))};
}

std::vector<std::string> side_of(const TextPairs& pairs, std::string TextPair::*side) {
  std::vector<std::string> lines;
  for (const TextPair& pair : pairs) lines.push_back(pair.*side);
  return lines;
}

void write_test_files(const std::filesystem::path& out, const TextPairs& test, const std::string& name,
                      const std::vector<std::string>& outputs) {
  write_folder(out, [&](const std::filesystem::path& staging) {
    const auto write = [&](const std::string& file, const std::vector<std::string>& lines) {
      write_file_atomically(staging / file,
                            fmt::format("{}{}", fmt::join(lines, "\n"), lines.empty() ? "" : "\n"));
    };
    write("source.txt", side_of(test, &TextPair::source));
    write("reference.txt", side_of(test, &TextPair::target));
    write(name, outputs);
  });
}

void remove_test_files(const std::filesystem::path& out) {
  for (const char* name : {"translation.txt", "prediction.txt", "source.txt", "reference.txt"})
    std::filesystem::remove(out / name);
  rmdir(out.c_str());  // unless it holds a user's files
}

Vocabulary learn_vocabulary(const PairSpool& pairs, std::initializer_list<std::string TextPair::*> sides,
                            const VocabularyOptions& options, int threads) {
  SentenceSample sample;
  for (const auto side : sides) pairs.for_each([&](const TextPair& pair) { sample.add(pair.*side); });
  return Vocabulary::learn(sample.sentences(), options, threads);
}

Vocabularies learn_vocabularies(const PairSpool& pairs, const VocabularyRecipe& recipe, int threads) {
  if (!recipe.shared) {
    return {learn_vocabulary(pairs, {&TextPair::source}, recipe.options, threads),
            learn_vocabulary(pairs, {&TextPair::target}, recipe.options, threads)};
  }
  const Vocabulary shared =
      learn_vocabulary(pairs, {&TextPair::source, &TextPair::target}, recipe.options, threads);
  return {shared, shared};
}

}  // namespace tolk
