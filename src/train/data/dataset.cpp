#include "train/data/dataset.h"

#include <fmt/ranges.h>

#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <unordered_set>

#include "base/counted.h"
#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/progress.h"
#include "data/hold_out.h"
#include "recipe/directions.h"
#include "text/unicode.h"
#include "text/vocabulary/sentence_sample.h"
#include "train/data/corpus_languages.h"
#include "train/data/teacher.h"

namespace tolk {
namespace {

// The size of `valid: auto`: one source in 20, up to 1,000. Under 50 would be too noisy, and gives 0.
int automatic_hold_out(const PairSpool& corpora, const CorpusChoice& chosen) {
  constexpr std::size_t one_in = 20;
  constexpr std::size_t fewest = 50;
  constexpr std::size_t most = 1000;
  std::unordered_set<std::string> sources;
  const auto note = [&](const TextPair& pair) {
    if (sources.size() < most * one_in && !is_blank(pair.source) && !is_blank(pair.target))
      sources.insert(pair.source);
  };
  corpora.for_each(note, chosen);
  return sources.size() < fewest * one_in ? 0 : static_cast<int>(sources.size() / one_in);
}

ReadOptions options_in_direction(const DataRecipe& recipe, int direction) {
  ReadOptions options = recipe.read;
  options.languages = recipe.directions[direction];
  return options;
}

void check_corpus_sizes(const std::vector<std::size_t>& sizes, std::string_view key) {
  if (std::ranges::max(sizes) == 0)
    throw Error("{} holds no sentence pairs. Check the files that it names.", key);
  for (std::size_t corpus = 0; corpus < sizes.size(); ++corpus) {
    if (sizes[corpus] == 0) log::warn("{}[{}] holds no sentence pairs", key, corpus);
  }
}

PairSpool read_training_pairs(const DataRecipe& recipe, int threads) {
  PairSpool pairs;
  std::vector<TextPairs> openings(recipe.train.size());
  for (std::size_t corpus = 0; corpus < recipe.train.size(); ++corpus) {
    const PairSink add = [&](const TextPair& pair) {
      pairs.add(pair);
      if (openings[corpus].size() < opening_pairs) openings[corpus].push_back(pair);
    };
    pairs.start_corpus();
    if (recipe.roles[corpus].teacher) {
      read_taught_corpus(recipe, corpus, threads, add);
    } else {
      read_corpus(recipe.train[corpus], options_in_direction(recipe, recipe.roles[corpus].direction), add);
    }
  }
  check_corpus_sizes(pairs.corpus_sizes(), "data.train");
  check_corpus_languages(recipe, openings);
  return pairs;
}

// The pairs of a set that has corpora of its own. One that is held out has none yet.
PairsByDirection read_evaluation_pairs(const DataRecipe& recipe, const EvaluationSet<Corpus>& set,
                                       std::string_view key) {
  PairsByDirection pairs(recipe.directions.size());
  std::vector<std::size_t> sizes(set.corpora.size());
  for (std::size_t corpus = 0; corpus < set.corpora.size(); ++corpus) {
    const int direction = set.directions[corpus];
    read_corpus(set.corpora[corpus], options_in_direction(recipe, direction), [&](TextPair pair) {
      pairs[direction].push_back(std::move(pair));
      ++sizes[corpus];
    });
  }
  if (!sizes.empty()) check_corpus_sizes(sizes, key);
  return pairs;
}

CorpusChoice corpora_where(const DataRecipe& recipe, const std::function<bool(const CorpusRole&)>& holds) {
  CorpusChoice chosen;
  for (const CorpusRole& role : recipe.roles) chosen.push_back(holds(role));
  return chosen;
}

// The corpora that a direction's held-out pairs come from: those that no model wrote, if it has any.
CorpusChoice hold_out_corpora(const DataRecipe& recipe, int direction) {
  CorpusChoice real = corpora_where(
      recipe, [&](const CorpusRole& role) { return role.direction == direction && !role.is_synthetic(); });
  if (std::ranges::count(real, true) > 0) return real;
  return corpora_where(recipe, [&](const CorpusRole& role) { return role.direction == direction; });
}

// Where corpora differ in direction or origin, one may have another's held-out sentence on either side.
PairsByDirection hold_out_each_direction(const DataRecipe& recipe, const EvaluationSet<Corpus>& set,
                                         const std::string& key, PairSpool& train) {
  PairsByDirection held(recipe.directions.size());
  for (int direction = 0; direction < std::ssize(held); ++direction) {
    const std::string name = held.size() == 1 ? "" : " for " + direction_name(recipe.directions[direction]);
    const CorpusChoice chosen = hold_out_corpora(recipe, direction);
    const int count = set.automatic ? automatic_hold_out(train, chosen) : set.hold_out;
    if (count > 0)
      held[direction] = choose_hold_out(train, chosen, count, fmt::format("{}.hold_out{}", key, name));
    if (count > 0 && recipe.roles[std::ranges::find(chosen, true) - chosen.begin()].is_synthetic()) {
      log::warn(
          "{}{} is held out of text that a model wrote, so its scores measure agreement with that model. "
          "Give it real translations.",
          key, name);
    }
    if (count == 0 && held.size() > 1) log::info("Too few pairs to spare any for {}{}.", key, name);
  }
  const TextPairs all = all_pairs(held);
  if (const std::size_t taken = erase_sentences_of(all, train); taken > all.size()) {
    log::info("{}: held out {}, and dropped {} more that share a sentence with them", key,
              counted(all.size(), "pair"), taken - all.size());
  }
  return held;
}

PairsByDirection hold_out_set(const DataRecipe& recipe, const EvaluationSet<Corpus>& set,
                              const std::string& key, PairSpool& train) {
  const Heartbeat heartbeat("Holding out " + key);
  PairsByDirection held(1);
  if (recipe.directions.size() > 1 || std::ranges::any_of(recipe.roles, &CorpusRole::is_synthetic)) {
    held = hold_out_each_direction(recipe, set, key, train);
  } else if (const int count = set.automatic ? automatic_hold_out(train, {}) : set.hold_out; count > 0) {
    held.front() = hold_out(train, count, key + ".hold_out");
  }
  if (std::ranges::all_of(held, &TextPairs::empty))
    log::info("Too few pairs to spare any for {}, so model/ will hold the last weights.", key);
  return held;
}

// Monolingual text often comes from the same place as the references.
void drop_taught_references(const DataRecipe& recipe, Dataset& data) {
  if (std::ranges::none_of(recipe.roles, &CorpusRole::has_teacher)) return;
  const CorpusChoice taught = corpora_where(recipe, &CorpusRole::has_teacher);
  const std::size_t dropped =
      erase_sentences_of(all_pairs({all_pairs(data.valid), all_pairs(data.test)}), data.train, taught);
  if (dropped > 0)
    log::info(
        "data.train: dropped {} of the teachers' pairs, which have a sentence of data.valid or data.test",
        dropped);
}

bool needs_test(const DataRecipe& recipe, bool with_test) {
  return with_test || recipe.test.hold_out > 0 || recipe.repeats.drop_overlap ||
         std::ranges::any_of(recipe.roles, &CorpusRole::has_teacher);
}

}  // namespace

TextPairs all_pairs(const PairsByDirection& set) {
  TextPairs all;
  for (const TextPairs& pairs : set) all.insert(all.end(), pairs.begin(), pairs.end());
  return all;
}

Dataset read_dataset(const DataRecipe& recipe, bool with_test, int threads) {
  // These come before the training text, so that a mistake in them shows before a teacher starts its work.
  Dataset data = {.valid = read_evaluation_pairs(recipe, recipe.valid, "data.valid"),
                  .test = PairsByDirection(recipe.directions.size())};
  if (needs_test(recipe, with_test)) data.test = read_evaluation_pairs(recipe, recipe.test, "data.test");
  data.train = read_training_pairs(recipe, threads);
  drop_taught_references(recipe, data);
  // The test pairs are held out first, so that they do not depend on data.valid.
  if (recipe.test.hold_out > 0) data.test = hold_out_set(recipe, recipe.test, "data.test", data.train);
  if (recipe.valid.hold_out > 0 || recipe.valid.automatic)
    data.valid = hold_out_set(recipe, recipe.valid, "data.valid", data.train);
  const Heartbeat heartbeat("Looking for repeated pairs");
  std::vector<CorpusChoice> directions;
  for (int direction = 0; direction < std::ssize(recipe.directions); ++direction)
    directions.push_back(
        corpora_where(recipe, [&](const CorpusRole& role) { return role.direction == direction; }));
  data.repeats =
      deduplicate(data.train, all_pairs(data.valid), all_pairs(data.test), recipe.repeats, directions);
  if (!with_test) data.test = PairsByDirection(recipe.directions.size());
  return data;
}

std::vector<DataFile> dataset_files(const DataRecipe& recipe, bool with_test) {
  std::vector<DataFile> files;
  const auto add = [&](const std::vector<Corpus>& corpora) {
    for (const Corpus& corpus : corpora) std::ranges::copy(files_of(corpus), std::back_inserter(files));
  };
  add(recipe.train);
  for (const CorpusRole& role : recipe.roles) {
    if (role.teacher) std::ranges::copy(teacher_files(*role.teacher), std::back_inserter(files));
  }
  if (needs_test(recipe, with_test)) add(recipe.test.corpora);
  add(recipe.valid.corpora);
  return files;
}

DataHashes dataset_hashes(const Dataset& data) {
  return {content_hash(data.train), content_hash(PairSpool(all_pairs(data.valid)))};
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

std::filesystem::path test_folder(const std::filesystem::path& out, const DataRecipe& recipe, int direction) {
  return recipe.directions.size() == 1 ? out : out / direction_name(recipe.directions[direction]);
}

void remove_test_files(const std::filesystem::path& out, const DataRecipe& recipe) {
  for (int direction = 0; direction < std::ssize(recipe.directions); ++direction) {
    const std::filesystem::path folder = test_folder(out, recipe, direction);
    for (const char* name : {"translation.txt", "prediction.txt", "source.txt", "reference.txt"})
      std::filesystem::remove(folder / name);
    rmdir(folder.c_str());  // unless it holds a user's files
  }
  rmdir(out.c_str());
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
