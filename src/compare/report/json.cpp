#include <nlohmann/json.hpp>

#include "compare/report/report.h"

namespace tolk {
namespace {

constexpr int results_format = 1;
constexpr std::array metric_json_keys = {"bleu", "chrf", "ter"};

using ResultsJson = nlohmann::ordered_json;

// A class, since its members may call overloads that are declared later, as the two templates do.
class ResultsWriter {
 public:
  explicit ResultsWriter(const Results& results) : results_(results) {}

  ResultsJson whole() const {
    return {
        {"format", results_format},
        {"on", results_.protocol.on_valid ? "valid" : "test"},
        {"match",
         {{"parameters", results_.protocol.match_parameters}, {"seconds", results_.protocol.match_seconds}}},
        {"methods", methods(results_)},
        {"verdict", verdict(results_)},
        {"warnings", fairness_warnings(results_)},
        {"machine", {{"processor", results_.processor}, {"threads", results_.threads}}},
        {"systems", of(results_.systems)},
        {"test_sets", of(results_.tests)},
        {"contrastive", of(results_.contrastive)},
        {"files", results_.files}};
  }

 private:
  template <class Value>
  ResultsJson of(const std::optional<Value>& value) const {
    return value ? of(*value) : ResultsJson();
  }

  template <class Value>
  ResultsJson of(const std::vector<Value>& values) const {
    ResultsJson list = ResultsJson::array();
    for (const Value& value : values) list.push_back(of(value));
    return list;
  }

  static ResultsJson of(double value) { return value; }
  static ResultsJson of(const Interval& interval) { return {interval.low, interval.high}; }
  static ResultsJson of(const NamedCount& one) { return {{"name", one.name}, {"count", one.count}}; }
  static ResultsJson of(const DataFacts& data) { return {{"pairs", data.pairs}, {"sha256", data.hash}}; }

  static ResultsJson of(const ModelFacts& model) {
    return {{"architecture", model.architecture},
            {"parameters", model.parameters},
            {"source_vocabulary", model.source_vocabulary},
            {"target_vocabulary", model.target_vocabulary},
            {"source_language", model.source_language},
            {"target_language", model.target_language},
            {"beam", model.decoding.beam},
            {"length_penalty", model.decoding.length_penalty},
            {"protect", model.protect ? "auto" : "never"}};
  }

  static ResultsJson of(const CurvePoint& point) {
    return {{"update", std::llround(point.update)},
            {"train_seconds", point.seconds},
            {"target_tokens", std::llround(point.tokens)},
            {"value", point.value}};
  }

  ResultsJson of(const RunLog& log) const {
    return {{"finished", log.finished},
            {"updates", log.updates},
            {"epochs", log.epochs},
            {"target_tokens", log.tokens},
            {"train_seconds", log.seconds},
            {"cpu_seconds", log.cpu_seconds},
            {"threads", of(log.threads)},
            {"peak_memory_mb", of(log.peak_memory_mb)},
            {"loss", of(log.loss)},
            {"validation_bleu", of(log.validation_bleu)},
            {"validation_loss", of(log.validation_loss)}};
  }

  static ResultsJson of(const TrainingSpeed& speed) {
    return {{"target_tokens_per_second", speed.tokens_per_second}, {"waiting", speed.waiting}};
  }

  static ResultsJson of(const ContrastiveScores& scores) {
    return {{"accuracy", scores.pairs},
            {"sentence_accuracy", scores.sentences},
            {"by_category", scores.by_category}};
  }

  ResultsJson of(const ContrastiveFacts& set) const {
    return {{"file", set.file},
            {"pairs", set.pairs},
            {"chance", 50},
            {"sentences", set.sentences},
            {"sentence_chance", set.sentence_chance},
            {"categories", of(set.categories)}};
  }

  static ResultsJson of(const Combination& values) {
    ResultsJson keys = ResultsJson::object();
    for (const SweepValue& value : values) {
      const ResultsJson typed = ResultsJson::parse(value.value(), nullptr, false);
      const std::optional<double> number = number_in(value.value());
      keys[value.key()] = typed.is_number() || typed.is_boolean() ? typed
                          : number                                ? ResultsJson(*number)
                                                                  : ResultsJson(value.value());
    }
    return keys;
  }

  static ResultsJson of(const Standing& standing) {
    return {{"score", standing.score}, {"loss", standing.loss}};
  }

  ResultsJson of(const Trial& trial) const {
    return {{"values", of(trial.values)},
            {"beyond_grid", trial.beyond_grid},
            {"diverged", trial.diverged},
            {"stages", of(trial.stages)}};
  }

  // tolk's own metrics are keys of `json`, and the others go under "outside".
  template <class Value>
  void add_metrics(const ForEachMetric<Value>& values, ResultsJson& json) const {
    for (std::size_t metric = 0; metric < values.size(); ++metric)
      (metric < metric_json_keys.size() ? json[metric_json_keys[metric]]
                                        : json["outside"][results_.metrics[metric]]) = of(values[metric]);
  }

  ResultsJson of(const SystemFacts& system) const {
    return {
        {"name", system.name},
        {"origin", system.origin},
        {"folders", system.models},
        {"model", of(system.model)},
        {"data", of(system.data)},
        {"training", of(system.log)},
        {"training_by_seed", of(system.seed_logs)},
        {"converged", system.converged ? ResultsJson(*system.converged) : ResultsJson()},
        {"matched", system.matched},
        {"tuned", of(system.tuning ? system.tuning->trials[system.tuning->chosen].values : Combination())},
        {"tried", of(system.tuning ? system.tuning->trials : std::vector<Trial>())},
        {"training_speed", of(system.training_speed)},
        {"contrastive", of(system.contrastive)}};
  }

  static ResultsJson of(const ScoreEstimate& estimate) {
    return {{"score", estimate.score},
            {"ci", estimate.interval.margin()},
            {"interval", of(estimate.interval)},
            {"by_seed", estimate.by_seed},
            {"seed_deviation", estimate.by_seed.size() > 1 ? ResultsJson(standard_deviation(estimate.by_seed))
                                                           : ResultsJson()}};
  }

  static ResultsJson of(const TranslationCost& cost) {
    return {{"sentences_per_second", cost.sentences_per_second},
            {"words_per_second", cost.words_per_second},
            {"latency_ms", cost.latency_ms},
            {"peak_memory_mb", cost.peak_memory_mb},
            {"waiting", cost.waiting},
            {"words_per_second_by_length", cost.words_per_second_by_length}};
  }

  static ResultsJson of(const ErrorProfile& errors) {
    return {{"length_ratio", errors.length_ratio},       {"repeated_words", errors.repeated_words},
            {"dropped_words", errors.dropped_words},     {"short_sentences", errors.short_sentences},
            {"exact_sentences", errors.exact_sentences}, {"f1_by_frequency", errors.f1_by_frequency},
            {"most_repeated", errors.most_repeated},     {"most_dropped", errors.most_dropped}};
  }

  static ResultsJson of(const Overlap& overlap) {
    return {{"in_training", overlap.in_training},
            {"with_reference", overlap.with_reference},
            {"in_validation", overlap.in_validation}};
  }

  ResultsJson of(const SystemResults& system, const std::string& name) const {
    ResultsJson json = {{"name", name}, {"files", system.files}};
    add_metrics(system.scores, json);
    for (const char* key : {"bleu_by_length", "bleu_by_length_intervals"}) json[key] = ResultsJson::array();
    for (const ScoreEstimate& bucket : system.bleu_by_length) {
      json["bleu_by_length"].push_back(bucket.score);
      json["bleu_by_length_intervals"].push_back(of(bucket.interval));
    }
    json.update({{"bleu_kept", of(system.bleu_kept)},
                 {"cost", of(system.cost)},
                 {"errors", of(system.errors)},
                 {"stopped_sentences", of(system.stopped_sentences)},
                 {"overlap", of(system.overlap)}});
    return json;
  }

  ResultsJson of(const PairResults& pair) const {
    ResultsJson json = {{"first", results_.systems[pair.first].name},
                        {"second", results_.systems[pair.second].name},
                        {"identical", pair.identical}};
    add_metrics(pair.differences, json);
    json["bleu_kept"] = of(pair.bleu_kept);
    return json;
  }

  ResultsJson of(const Difference& difference) const {
    return {{"gap", difference.gap},
            {"interval", of(difference.interval)},
            {"p_value", difference.p_value},
            {"seed_p_value", of(difference.seed_p_value)},
            {"joint_p_value", of(difference.joint_p_value)},
            {"adjusted_p_value", difference.adjusted_p_value},
            {"significant", difference.significant}};
  }

  static ResultsJson of(const LengthBucket& bucket) {
    return {{"shortest", bucket.shortest}, {"longest", bucket.longest}, {"sentences", bucket.lines.size()}};
  }

  static ResultsJson of(const ExampleOutput& output) {
    std::string text;
    for (const HighlightedSpan& span : output.spans) text += span.text;
    return {{"translation", text}, {"chrf", output.chrf}};
  }

  ResultsJson of(const ExampleSentence& example) const {
    return {{"line", example.line},
            {"source", example.source},
            {"reference", example.reference},
            {"outputs", of(example.outputs)}};
  }

  ResultsJson of(const TestResults& test) const {
    ResultsJson json = {{"name", test.name}, {"sentences", test.sentences}, {"resamples", test.resamples}};
    for (std::size_t metric = 0; metric < metric_json_keys.size(); ++metric)
      json["signatures"][metric_json_keys[metric]] = test.signatures[metric];
    for (std::size_t system = 0; system < test.systems.size(); ++system)
      json["systems"].push_back(of(test.systems[system], results_.systems[system].name));
    json.update({{"pairs", of(test.pairs)},
                 {"lengths", of(test.lengths)},
                 {"frequencies", of(test.frequencies)},
                 {"examples", of(test.examples)}});
    return json;
  }

  const Results& results_;
};

}  // namespace

std::string results_as_json(const Results& results) {
  // A file's name need not be UTF-8.
  return ResultsWriter(results).whole().dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::vector<std::string> files_named_in(std::string_view results_json) {
  try {
    return ResultsJson::parse(results_json).at("files");
  } catch (const ResultsJson::exception&) {
    return {};
  }
}

}  // namespace tolk
