#include "train/data/translation_data.h"

#include "base/error.h"
#include "base/log.h"
#include "train/data/dataset.h"

namespace tolk {

CorpusEncoding corpus_encoding(const Recipe& recipe, const Vocabularies& vocabularies, int threads) {
  return {.source = vocabularies.source.with_prefix(recipe.data.prefix),
          .target = vocabularies.target,
          .limits = {recipe.data.max_length, recipe.data.max_length_ratio},
          .threads = threads};
}

TranslationData::TranslationData(const Recipe& recipe, std::size_t least_cached_bytes) : recipe_(recipe) {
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
  Dataset data = read_dataset(recipe_.data, recipe_.training.evaluate_test);
  log_duplicates(data.repeats, recipe_.data.repeats);
  TextSummary summary = {.hashes = dataset_hashes(data),
                         .corpus_sizes = data.train.corpus_sizes(),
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

Vocabularies TranslationData::vocabularies(const std::optional<Vocabulary>& source, int threads) {
  const VocabularyRecipe& wanted = recipe_.vocabulary;
  const auto learn = [&]() -> Vocabularies {
    if (!source) return learn_vocabularies(text(), wanted, threads);
    return {*source, learn_vocabulary(text(), {&TextPair::target}, wanted.options, threads)};
  };
  if (!cache_) return learn();
  return cache_->vocabularies(
      fmt::format("{} {} {} {}", static_cast<int>(wanted.options.type), wanted.options.size, wanted.shared,
                  source ? vocabulary_hash(*source) : ""),
      learn);
}

EncodedCorpus TranslationData::take_ids(const Vocabularies& vocabularies, int threads) {
  const CorpusEncoding encoding = corpus_encoding(recipe_, vocabularies, threads);
  const auto encode = [&](const ByteSink& write) { encode_corpus(text(), encoding, write); };
  EncodedCorpus ids =
      cache_
          ? cache_->ids(vocabulary_hash(vocabularies.source) + vocabulary_hash(vocabularies.target), encode)
          : encode_corpus(text(), encoding);
  if (!text_) {
    for (const std::string& note : summary_.notes) log::line(note);
  }
  if (cache_) log::info("data.train: its ids are cached in {}", cache_->folder().string());
  text_.reset();
  cache_.reset();
  return ids;
}

}  // namespace tolk
