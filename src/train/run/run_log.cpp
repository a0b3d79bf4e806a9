#include "train/run/run_log.h"

#include <array>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/error.h"
#include "base/files.h"

namespace tolk {
namespace {

void add_logged_event(const nlohmann::json& event, RunLog& log) {
  const auto number = [&](const char* key) -> std::optional<double> {
    if (!event.contains(key) || !event[key].is_number()) return {};
    return event[key].get<double>();
  };
  log.updates = number("update").value_or(log.updates);
  log.epochs = number("epoch").value_or(log.epochs);
  log.tokens = number("target_tokens").value_or(log.tokens);
  log.seconds = number("train_seconds").value_or(log.seconds);
  log.cpu_seconds = number("cpu_seconds").value_or(log.seconds * number("threads").value_or(1));
  const auto add_point = [&](Curve& curve, const char* key) {
    const std::optional<double> value = number(key);
    if (value)
      curve.push_back({log.updates, log.seconds, log.tokens, *value, number("budget_spent").value_or(0)});
    return value.has_value();
  };
  const std::string kind = event.value("event", "");
  if (kind == "log") add_point(log.loss, "loss");
  if (kind == "validation" && add_point(log.validation_loss, "loss")) {
    add_point(log.validation_bleu, "bleu");
    // A validation has chrF only if that picks the best model.
    for (const auto& [key, name] : {std::pair("chrf", "chrF"), {"bleu", "BLEU"}, {"accuracy", "accuracy"}}) {
      if (!add_point(log.validation_score, key)) continue;
      log.score_name = name;
      break;
    }
  }
  log.finished = kind == "end";
  if (log.finished) {
    log.threads = number("threads");
    log.peak_memory_mb = number("peak_memory_mb");
    log.stopped_early = event.contains("stopped_early") && event["stopped_early"] == true;
  }
}

}  // namespace

RunLog read_run_log(const std::filesystem::path& metrics) {
  RunLog log;
  std::istringstream lines(read_file(metrics));
  int number = 1;
  // A last line without its end was being written when the run stopped.
  for (std::string line; std::getline(lines, line) && !lines.eof(); ++number) {
    const auto event = nlohmann::json::parse(line, nullptr, false);
    if (!event.is_object())
      throw Error("{}, line {}: this is not a JSON object. Remove the line.", metrics.string(), number);
    add_logged_event(event, log);
  }
  return log;
}

Curve thinned(const Curve& curve) {
  constexpr std::size_t most_points = 300;
  const std::size_t every = curve.size() / most_points + 1;
  Curve kept;
  for (std::size_t i = (curve.size() + every - 1) % every; i < curve.size(); i += every)
    kept.push_back(curve[i]);
  return kept;
}

}  // namespace tolk
