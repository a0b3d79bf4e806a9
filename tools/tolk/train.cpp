#include "train/train.h"

#include <atomic>
#include <csignal>
#include <ctime>

#include "base/error.h"
#include "command.h"
#include "models/architectures.h"

namespace tolk {
namespace {

std::atomic<std::time_t> first_signal_time = 0;

// A later signal ends the program at once. One that comes right away is only a copy: `timeout` sends two.
void note_stop_signal(int signal) {
  const std::time_t now = std::time(nullptr);
  std::time_t first = 0;
  if (first_signal_time.compare_exchange_strong(first, now) || now - first < 2) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// Until the first update there is nothing to save, so signals are caught only from the first call on.
bool stop_signal_came(int /*updates*/) {
  static bool listening = false;
  if (!std::exchange(listening, true)) {
    std::signal(SIGINT, note_stop_signal);
    std::signal(SIGTERM, note_stop_signal);
  }
  return first_signal_time != 0;
}

// recipes/multi30k/lstm.yaml trains in runs/multi30k-lstm.
std::string default_run_folder(const std::filesystem::path& recipe) {
  const std::string folder = std::filesystem::absolute(recipe).lexically_normal().parent_path().filename();
  return fmt::format("runs/{}{}{}", folder, folder.empty() ? "" : "-", recipe.stem().string());
}

void run_train(const Arguments& arguments) {
  const std::string& file = arguments.positionals().front();
  const TrainOptions options{.threads = arguments.threads(), .should_stop = stop_signal_came};
  const Recipe recipe = load_recipe(file, arguments.texts("set"), architectures());
  const std::string folder = arguments.text("out").value_or(default_run_folder(file));
  const TrainResult result = train(recipe, architectures(), folder, options);
  if (result.status == TrainResult::Status::stopped) {
    throw Error(
        "stopped by a signal after update {}, with a checkpoint in {}. Run the same command again to go on.",
        result.updates, folder);
  }
}

}  // namespace

Command train_command() {
  return {.name = "train",
          .summary = "Train a model from a recipe, or resume its run.",
          .usage = "RECIPE [OPTIONS]",
          .description =
              "The same command again resumes the run, and a larger budget extends it. Ctrl-C finishes the "
              "update and writes a checkpoint. docs/recipes.md lists every key.",
          .example = "tolk train recipes/multi30k/transformer.yaml --set training.minutes=5",
          .positionals = {.name = "RECIPE"},
          .options = {{.name = "out",
                       .value = "RUN",
                       .help = "The run's folder (default: runs/FOLDER-NAME, after the recipe)."},
                      {.name = "set",
                       .value = "KEY=VALUE",
                       .help = "Change a key of the recipe, such as training.epochs=3.",
                       .repeated = true},
                      threads_option()},
          .run = run_train};
}

}  // namespace tolk
