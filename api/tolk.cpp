// The library's own state, and the calls that make models: training and importing.
#include "tolk/tolk.h"

#include <algorithm>
#include <mutex>

#include "arguments.h"
#include "base/error.h"
#include "base/log.h"
#include "convert/import.h"
#include "models/architectures.h"
#include "train/train.h"

namespace tolk {
namespace {

std::mutex registry_mutex;

Architectures& registry() {
  static Architectures all = architectures();
  return all;
}

}  // namespace

Architectures known_architectures() {
  const std::scoped_lock lock(registry_mutex);
  return registry();
}

void set_log(std::function<void(std::string_view)> sink) { log::redirect(std::move(sink)); }

void register_architecture(Architecture architecture) {
  const std::scoped_lock lock(registry_mutex);
  if (std::ranges::count(registry(), architecture.name, &Architecture::name) > 0)
    throw Error("there is an architecture named \"{}\" already. Choose another name", architecture.name);
  registry().push_back(std::move(architecture));
}

RunResult train_recipe(const std::filesystem::path& recipe, const std::filesystem::path& run,
                       const RunOptions& options) {
  const Architectures known = known_architectures();
  const TrainResult result = train(load_recipe(recipe, options.set, known), known, run,
                                   {.threads = threads_for(options.threads),
                                    .should_stop = options.should_stop,
                                    .on_event = options.on_event});
  return {.finished = result.status != TrainResult::Status::stopped, .updates = result.updates};
}

void import_pretrained(const std::string& source, const std::filesystem::path& model,
                       const PretrainedOptions& options) {
  ImportOptions wanted = {
      .prefix = options.prefix, .without = options.without, .vocabularies = options.vocabulary};
  if (options.languages) {
    wanted.languages = {options.languages->first, options.languages->second};
    if (wanted.languages.source.empty() || wanted.languages.target.empty())
      throw UsageError("languages takes the source and the target language, such as en and de");
  }
  import_by_name(source, options.revision, wanted, known_architectures(), model);
}

}  // namespace tolk
