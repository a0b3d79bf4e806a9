#include "compare/measure/measurer.h"

#include <fcntl.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "base/log.h"
#include "base/sha256.h"
#include "compare/measure/child_process.h"
#include "compare/measure/probe.h"

namespace tolk {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TranslationCost, sentences_per_second, words_per_second, latency_ms,
                                   peak_memory_mb, waiting, words_per_second_by_length)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimedTranslation, lines, stopped, cost)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingSpeed, tokens_per_second, waiting)

namespace {

std::string hash_of_file(const std::filesystem::path& path) {
  File file(path, O_RDONLY);
  Sha256 hash;
  std::string buffer(1 << 16, 0);
  while (const std::size_t count = file.read(buffer.data(), buffer.size())) hash.add({buffer.data(), count});
  return hash.finish();
}

// Hashes every file of a model: the weights, the vocabularies, and the config with its default decoding.
std::string hashes_of_model(const std::filesystem::path& run_or_model) {
  const std::filesystem::directory_iterator entries(find_model_folder(run_or_model));
  std::string hashes;
  for (const std::filesystem::path& file : std::set<std::filesystem::path>(begin(entries), end(entries))) {
    if (std::filesystem::is_regular_file(file)) hashes += file.filename().string() + hash_of_file(file);
  }
  return hashes;
}

}  // namespace

Measurer::Measurer(const ComparisonFolder& folder, const Architectures& architectures, int threads)
    : folder_(folder),
      architectures_(architectures),
      threads_(threads),
      machine_(
          fmt::format("{} {} {}", system::processor_name(), threads, hash_of_file(system::program_file()))) {}

template <class Result>
Result Measurer::measured(const std::string& activity, const SystemSeed& seed, const std::string& conditions,
                          const std::function<Result()>& measure,
                          const std::function<bool(const Result&)>& is_whole) {
  const std::string name =
      fmt::format("measurements/{:.32}.json", sha256(machine_ + hashes_of_model(seed.folder) + conditions));
  try {
    if (auto kept = nlohmann::json::parse(folder_.read(name)).get<Result>(); is_whole(kept)) return kept;
  } catch (const nlohmann::json::exception&) {
    // What is missing or damaged is measured again.
  }
  log::info("Now {}", activity);
  const std::string json = in_child_process(activity, [&] {
    const Heartbeat heartbeat("Still " + activity);
    return nlohmann::json(measure()).dump();
  });
  folder_.write(name, json);
  return nlohmann::json::parse(json).get<Result>();
}

TimedTranslation Measurer::translate(const ComparedSystem& system, const SystemSeed& seed,
                                     const TestSet& test) {
  std::string conditions = fmt::format("translate, protect: {}\n", system.protect);
  for (const std::string& assignment : system.decoding_assignments) conditions += assignment + '\n';
  for (const std::string& source : test.sources) conditions += sha256(source);
  const auto measure = [&] {
    const StoredModel stored = load_system(system, seed, architectures_, threads_);
    TranslatorOptions options = translator_options(stored.config, threads_);
    options.protect = system.protect;
    Translator translator(*stored.model, stored.vocabularies, options);
    return translate_timed(translator, test);
  };
  return measured<TimedTranslation>(fmt::format("translating '{}' with {}", test.name, system.name), seed,
                                    conditions, measure, [&](const TimedTranslation& kept) {
                                      return kept.lines.size() == test.sources.size() &&
                                             kept.cost.words_per_second_by_length.size() ==
                                                 test.lengths.size();
                                    });
}

std::vector<double> Measurer::score(const ComparedSystem& system, const SystemSeed& seed,
                                    const TextPairs& pairs) {
  const auto measure = [&] {
    const StoredModel stored = load_system(system, seed, architectures_, threads_);
    Translator translator(*stored.model, stored.vocabularies, translator_options(stored.config, threads_));
    std::vector<double> scores = translator.score(pairs);
    // JSON has no infinity.
    std::ranges::replace_if(
        scores, [](double score) { return !std::isfinite(score); }, std::numeric_limits<double>::lowest());
    return scores;
  };
  return measured<std::vector<double>>(
      "scoring the contrastive pairs with " + system.name, seed, "score\n" + content_hash(PairSpool(pairs)),
      measure, [&](const std::vector<double>& kept) { return kept.size() == pairs.size(); });
}

TrainingSpeed Measurer::training_speed(const ComparedSystem& system, const DataFacts& data) {
  const SystemSeed& seed = system.seeds.front();
  const auto measure = [&] {
    const Vocabularies vocabularies = load_vocabularies(find_model_folder(seed.folder));
    const log::Muted notices_of_the_data;
    const CoreWaitTimer watch;
    const double speed = probe_training_speed(*seed.recipe, vocabularies, threads_);
    return TrainingSpeed{speed, watch.share()};
  };
  return measured<TrainingSpeed>("timing the training of " + system.name, seed,
                                 "train\n" + data.hash + yaml::write(seed.recipe->keys), measure,
                                 [](const TrainingSpeed& kept) { return kept.tokens_per_second > 0; });
}

}  // namespace tolk
