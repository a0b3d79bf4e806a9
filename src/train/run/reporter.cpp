#include "train/run/reporter.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/counted.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/system.h"
#include "train/run/progress_page.h"

namespace tolk {
namespace {

double per(double amount, double units) { return units > 0 ? amount / units : 0; }

nlohmann::ordered_json event_at(const char* event, const Position& position) {
  return {{"event", event},
          {"update", position.updates},
          {"epoch", position.epochs},
          {"train_seconds", position.seconds},
          {"target_tokens", position.tokens},
          {"cpu_seconds", position.cpu_seconds}};
}

// Adds the scores to `fields`, and returns them as text for the log, each after a comma.
std::string add_scores(const std::vector<Score>& scores, nlohmann::ordered_json& fields) {
  std::string text;
  for (const Score& score : scores) {
    fields[score.key] = score.value;
    text += fmt::format(", {} {:.2f}", score.name, score.value);
  }
  return text;
}

}  // namespace

std::string progress_details(const TrainingState& state) {
  const auto tokens = static_cast<double>(state.window.tokens);
  return fmt::format("epoch {:.1f}, loss {:.2f}, {:.0f} tokens/s", state.position.epochs,
                     per(state.window.nats, tokens), per(tokens, state.window.seconds));
}

void Reporter::log_step(const TrainingState& state, double rate, double gradient_norm) {
  const auto tokens = static_cast<double>(state.window.tokens);
  nlohmann::ordered_json fields = event_at("log", state.position);
  fields["loss"] = state.window.nats / tokens;
  fields["learning_rate"] = rate;
  fields["gradient_norm"] = gradient_norm;
  fields["target_tokens_per_second"] = per(tokens, state.window.seconds);
  metrics_.add(fields);
  if (since_page_.seconds() >= progress_page_seconds) draw_page(state.position, false);
}

void Reporter::validation(const Position& position, double spent, const Validation& result) {
  nlohmann::ordered_json fields = event_at("validation", position);
  fields["budget_spent"] = spent;
  const std::string moment = position.updates == 0
                                 ? "Before training"
                                 : fmt::format("Epoch {:.4g}, update {}", position.epochs, position.updates);
  fields["loss"] = result.loss();
  const std::string text =
      fmt::format("{}: validation loss {:.3f}{}", moment, result.loss(), add_scores(result.scores, fields));
  fields["plain_loss"] = result.plain_loss;
  if (result.averaged_loss) fields["averaged_loss"] = *result.averaged_loss;
  fields["averaged"] = result.averaged;
  fields["best"] = result.best;
  metrics_.add(fields);
  draw_page(position, false);
  log::info("{}{}{}", text, result.averaged ? ", averaged" : "", result.best ? ", best so far" : "");
}

void Reporter::test(const std::vector<Score>& scores) {
  nlohmann::ordered_json fields = {{"event", "test"}};
  const std::string text = add_scores(scores, fields);
  metrics_.add(fields);
  log::info("Test set:{}", text.substr(1));
}

void Reporter::end(const TrainingState& state, std::size_t parameters, bool stopped_early) {
  const Position& position = state.position;
  const double speed = per(static_cast<double>(position.tokens), position.seconds);
  // The page goes first, since nothing is written to a run whose log has ended.
  draw_page(position, true);
  metrics_.add({{"event", "end"},
                {"updates", position.updates},
                {"epochs", position.epochs},
                {"parameters", parameters},
                {"train_seconds", position.seconds},
                {"cpu_seconds", position.cpu_seconds},
                {"target_tokens", position.tokens},
                {"target_tokens_per_second", speed},
                {"peak_memory_mb", std::max(state.peak_memory_mb, system::peak_memory_mb())},
                {"threads", state.threads},
                {"best_update", state.best.update},
                {"skipped_updates", position.updates - state.steps},
                {"stopped_early", stopped_early}});
  metrics_.sync();
  log::info("The run made {} in {}, at {:.0f} target tokens a second.", counted(position.updates, "update"),
            clock_time(position.seconds), speed);
}

void Reporter::draw_page(const Position& position, bool finished) {
  RunLog log = read_run_log(metrics_path_);
  log.finished = finished;
  log.updates = position.updates;
  log.epochs = position.epochs;
  log.seconds = position.seconds;
  const std::filesystem::path folder = std::filesystem::absolute(metrics_path_).parent_path();
  write_file_atomically(folder / "progress.html", progress_page(folder.filename().string(), log));
  since_page_ = {};
}

void Reporter::prepare_checkpoint(TrainingState& state) {
  state.metrics_bytes = metrics_.sync();
  state.peak_memory_mb = std::max(state.peak_memory_mb, system::peak_memory_mb());
}

}  // namespace tolk
