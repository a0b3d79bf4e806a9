#include "train/data/translation_data.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/error.h"
#include "base/log.h"
#include "base/progress.h"
#include "recipe/directions.h"
#include "text/characters.h"
#include "text/vocabulary/sentence_sample.h"
#include "train/data/dataset.h"
#include "train/data/tags.h"

namespace tolk {
namespace {

// The target gets the tags too if it shares the source's ids, so that it still does.
Vocabularies with_tags(const Vocabularies& vocabularies, std::span<const std::string> tags) {
  return {vocabularies.source.with_tags(tags),
          vocabularies.shared() ? vocabularies.target.with_tags(tags) : vocabularies.target};
}

std::vector<std::string> missing_pieces(const Vocabulary& vocabulary, const PairSpool& pairs,
                                        std::initializer_list<std::string TextPair::*> sides,
                                        int most_merges) {
  SentenceSample sample;
  for (const auto side : sides) pairs.for_each([&](const TextPair& pair) { sample.add(pair.*side); });
  return vocabulary.missing_pieces(sample.sentences(), most_merges);
}

void log_added_pieces(const Vocabulary& before, const Vocabulary& after, std::string_view name) {
  constexpr int most_shown = 30;
  std::string shown;
  for (int id = before.size(); id < std::min(after.size(), before.size() + most_shown); ++id)
    shown += ' ' + after.piece(id);
  const int added = after.size() - before.size();
  log::info("vocabulary.extend: {} gains {} pieces{}{}{}", name, added, added > 0 ? ":" : "", shown,
            added > most_shown ? " and more" : "");
}

// Another model's vocabulary loses no character, but a script that it lacks takes a piece for each byte.
void warn_of_byte_spelling(const EncodedCorpus& ids, const Vocabularies& vocabularies, bool extended) {
  constexpr int sampled_pairs = 1000;
  constexpr double tolerated_share = 0.1;
  const auto check = [&](std::string_view name, const Vocabulary& vocabulary, auto side) {
    double pieces = 0;
    double bytes = 0;
    const int pairs = ids.sources().count();
    for (int pair = 0; pair < pairs; pair += 1 + pairs / sampled_pairs) {
      const EncodedCorpus::Pair both = ids[pair];
      for (const int id : both.*side) {
        ++pieces;
        if (vocabulary.byte(id)) ++bytes;
      }
    }
    if (bytes <= tolerated_share * pieces) return;
    log::warn(
        "data.train: {:.0f}% of the {}' pieces are single bytes, since the vocabulary lacks their "
        "characters. {}",
        100 * bytes / pieces, name,
        extended ? "They are too rare for vocabulary.extend, so a new vocabulary may suit this text better."
                 : "To add those, set vocabulary.extend to true in a new run.");
  };
  check("sources", vocabularies.source, &EncodedCorpus::Pair::source);
  check("targets", vocabularies.target, &EncodedCorpus::Pair::target);
}

CorpusSize size_of(const PairSpool& pairs) {
  constexpr std::size_t enough_for_alphabet = 20'000;  // pairs
  CorpusSize size;
  std::unordered_set<int> alphabet;
  pairs.for_each([&](const TextPair& pair) {
    size.target_bytes += pair.target.size();
    if (++size.pairs > enough_for_alphabet) return;
    for_each_character(pair.source + pair.target, [&](int code, std::string_view) { alphabet.insert(code); });
  });
  size.alphabet = alphabet.size();
  return size;
}

}  // namespace

CorpusEncoding corpus_encoding(const Recipe& recipe, const Vocabularies& vocabularies, int threads) {
  return {.source = vocabularies.source,
          .target = vocabularies.target,
          .limits = {recipe.data.max_length, recipe.data.max_length_ratio},
          .threads = threads,
          .corpus_sources = corpus_sources(recipe.data, vocabularies.source)};
}

Mixture balanced_mixture(const DataRecipe& recipe, std::span<const int> corpus_sizes) {
  std::vector<double> direction_sizes(recipe.directions.size());
  for (std::size_t corpus = 0; corpus < corpus_sizes.size(); ++corpus)
    direction_sizes[recipe.roles[corpus].direction] += corpus_sizes[corpus];
  if (const auto empty = std::ranges::find(direction_sizes, 0); empty != direction_sizes.end()) {
    throw Error(
        "data.train has no pairs left for {}. Give it more text, relax the cleaning, or remove its corpora.",
        direction_name(recipe.directions[empty - direction_sizes.begin()]));
  }
  const double largest = std::ranges::max(direction_sizes);
  std::vector<double> weights;
  for (const CorpusRole& role : recipe.roles) {
    const double size = direction_sizes[role.direction];
    // It is rounded, so that a resumed run does not depend on the last bit of pow().
    const double factor = std::round(100 * std::pow(largest / size, 1 - 1 / recipe.temperature)) / 100;
    weights.push_back(role.weight * factor);
  }
  return weighted(corpus_sizes, weights);
}

TranslationData::TranslationData(const Recipe& recipe, int threads, std::size_t least_cached_bytes)
    : recipe_(recipe), threads_(threads) {
  const bool with_test = recipe.training.evaluate_test;
  const std::optional<std::string> stamp = stamp_of(dataset_files(recipe.data, with_test));
  const auto folder = CorpusCache::folder_for(fmt::format("{}{}", data_keys_of(recipe), with_test));
  std::error_code unreadable;
  const bool known = stamp && std::filesystem::exists(folder, unreadable);
  if (known) cache_ = CorpusCache::open(folder);
  if (auto stored = cache_ ? cache_->summary() : std::nullopt; stored && stored->stamp == stamp) {
    summary_ = std::move(*stored);
    return;
  }

  summary_ = read_text();
  summary_.stamp = stamp.value_or("");
  if (stamp && !known && text().bytes() >= least_cached_bytes) cache_ = CorpusCache::open(folder);
  if (cache_) cache_->save(summary_);
}

TextSummary TranslationData::read_text() {
  const log::Transcript transcript;
  Dataset data = read_dataset(recipe_.data, recipe_.training.evaluate_test, threads_);
  log_duplicates(data.repeats, recipe_.data.repeats);
  TextSummary summary = {.hashes = dataset_hashes(data),
                         .corpus_sizes = data.train.corpus_sizes(),
                         .size = size_of(data.train),
                         .valid = std::move(data.valid),
                         .test = std::move(data.test),
                         .notes = transcript.lines()};
  text_ = std::move(data.train);
  return summary;
}

const PairSpool& TranslationData::text() {
  if (!text_ && read_text().hashes.train != summary_.hashes.train)
    throw Error("the files of data.train changed while they were read. Run the same command again.");
  return text_.value();
}

Vocabularies TranslationData::vocabularies(const std::optional<Vocabularies>& initial) {
  const std::filesystem::path& lender = recipe_.vocabulary.from;
  if (!initial && lender.empty()) {
    const Vocabularies learned = learned_vocabularies(std::nullopt);
    return with_tags(learned, missing_tags(recipe_.data, learned.source));
  }
  Vocabularies taken = lender.empty() ? *initial : load_vocabularies(find_model_folder(lender));
  if (initial && !recipe_.initial_model.whole)
    taken =
        lender.empty() ? learned_vocabularies(initial->source) : Vocabularies{initial->source, taken.target};
  if (recipe_.vocabulary.extend) return extended(taken);
  if (const std::vector<std::string> tags = missing_tags(recipe_.data, taken.source); !tags.empty()) {
    throw Error("the vocabulary of {} lacks the tags {}, which data.train needs. {}",
                (initial ? recipe_.initial_model.path : lender).string(), fmt::join(tags, " "),
                initial && !recipe_.initial_model.whole ? "Train without them, or without model.encoder.from."
                                                        : "Set vocabulary.extend to true, to add them.");
  }
  return taken;
}

Vocabularies TranslationData::extended(const Vocabularies& vocabularies) {
  const Heartbeat heartbeat("Extending the vocabulary");
  const auto& [source, target] = vocabularies;
  const int merges = recipe_.vocabulary.options.size;
  std::vector<std::string> for_source;
  std::vector<std::string> for_target;
  if (source == target) {
    for_source = missing_pieces(source, text(), {&TextPair::source, &TextPair::target}, merges);
  } else {
    for_source = missing_pieces(source, text(), {&TextPair::source}, merges);
    for_target = missing_pieces(target, text(), {&TextPair::target}, merges);
  }
  // Marian's two sides cut text differently, yet must keep the same ids.
  if (vocabularies.shared()) {
    for (const std::string& piece : for_target) {
      if (std::ranges::count(for_source, piece) == 0) for_source.push_back(piece);
    }
    for_target = for_source;
  }
  Vocabularies larger = with_tags({source.with_pieces(for_source), target.with_pieces(for_target)},
                                  missing_tags(recipe_.data, source));
  log_added_pieces(source, larger.source, vocabularies.shared() ? "the vocabulary" : "the source vocabulary");
  if (!vocabularies.shared()) log_added_pieces(target, larger.target, "the target vocabulary");
  return larger;
}

// If a `source` is given, only the target's is learned.
Vocabularies TranslationData::learned_vocabularies(const std::optional<Vocabulary>& source) {
  const VocabularyRecipe& wanted = recipe_.vocabulary;
  const auto learn = [&]() -> Vocabularies {
    if (!source) return learn_vocabularies(text(), wanted, threads_);
    return {*source, learn_vocabulary(text(), {&TextPair::target}, wanted.options, threads_)};
  };
  if (!cache_) return learn();
  return cache_->vocabularies(
      fmt::format("{} {} {} {} {}", static_cast<int>(wanted.options.type), wanted.options.size,
                  wanted.options.coverage, wanted.shared, source ? vocabulary_hash(*source) : ""),
      learn);
}

EncodedCorpus TranslationData::take_ids(const Vocabularies& vocabularies) {
  const CorpusEncoding encoding = corpus_encoding(recipe_, vocabularies, threads_);
  const auto encode = [&](const ByteSink& write) { encode_corpus(text(), encoding, write); };
  EncodedCorpus ids =
      cache_
          ? cache_->ids(vocabulary_hash(vocabularies.source) + vocabulary_hash(vocabularies.target), encode)
          : encode_corpus(text(), encoding);
  if (!text_) {
    for (const std::string& note : summary_.notes) log::line(note);
  }
  if (cache_) log::info("data.train: its ids are cached in {}", cache_->folder().string());
  const bool can_extend =
      recipe_.initial_model.none() ? !recipe_.vocabulary.from.empty() : recipe_.initial_model.whole;
  if (can_extend) warn_of_byte_spelling(ids, vocabularies, recipe_.vocabulary.extend);
  text_.reset();
  cache_.reset();
  return ids;
}

}  // namespace tolk
