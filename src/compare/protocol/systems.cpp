#include "compare/protocol/systems.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "compare/protocol/names.h"
#include "compare/protocol/sweep.h"
#include "recipe/layers.h"
#include "train/run/run_folder.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

bool sets_decoding(const std::string& assignment) {
  return assignment.starts_with("decoding.") || assignment.starts_with("decoding=");
}

// A stored run takes --set data.dir too, since its data may have moved.
bool sets_data_folder(const std::string& assignment) { return assignment.starts_with("data.dir="); }

std::vector<std::string> assignments_that(bool (*test)(const std::string&), std::vector<std::string> all) {
  std::erase_if(all, std::not_fn(test));
  return all;
}

ModelConfig with_decoding(ModelConfig config, const std::vector<std::string>& assignments) {
  Section keys = Section::from_assignments(assignments);
  config.decoding = read_decoding(keys.section("decoding"), config.decoding);
  if (!keys.section("decoding").is_word("split_sentences", "auto", false))
    config.split_sentences = read_split_sentences(keys.section("decoding"), config.split_sentences);
  // Only training can learn a shortlist, so here it is kept or left out.
  if (keys.section("decoding").choice("shortlist", {"auto", "none"}, 0) == 1) config.shortlist = nullptr;
  read_protect(keys.section("decoding"), false);  // only checked, since a model does not store it
  keys.refuse_unread();
  return config;
}

bool is_recipe_file(const std::string& input) { return !fs::is_directory(input); }
bool is_run_folder(const fs::path& folder) { return fs::exists(RunFolder::unlocked(folder).recipe()); }

// The input as an absolute path. RUN/model stands for RUN.
fs::path input_path(const std::string& input) {
  if (!fs::exists(input)) throw Error("{} does not exist. Name a recipe, a run or a model.", input);
  fs::path path = fs::absolute(input).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  return path.filename() == "model" && is_run_folder(path.parent_path()) ? path.parent_path() : path;
}

// One argument: a recipe, a run or a model, or NAME=RUN,RUN,RUN for the seeds of one system.
struct Input {
  std::string text;
  std::string name;
  std::vector<std::string> paths;

  bool is_recipe() const { return is_recipe_file(paths.front()); }
};

Input parse_input(const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos || fs::exists(text)) return {text, "", {text}};
  Input input{text, text.substr(0, sign), listed_paths(text.substr(sign + 1))};
  std::set<fs::path> seen;
  for (const std::string& path : input.paths) {
    if (!seen.insert(fs::canonical(input_path(path))).second)
      throw UsageError("{} lists {} twice. Each seed must be a run of its own.", input.name, path);
    if (input.paths.size() > 1 && is_recipe_file(path))
      throw UsageError(
          "{} is no run or model. To train a recipe with several seeds, give it alone, with --seeds.", path);
  }
  return input;
}

std::vector<Input> parse_inputs(const std::vector<std::string>& texts) {
  std::vector<Input> inputs;
  std::vector<fs::path> paths;
  for (const std::string& text : texts) {
    const Input& input = inputs.emplace_back(parse_input(text));
    fs::path path = input_path(input.paths.front());
    if (input.is_recipe())
      path = path.filename() == "recipe.yaml" ? path.parent_path() : path.replace_extension();
    paths.push_back(path);
  }
  std::vector<std::string> names = short_names(paths);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].name.empty()) names[i] = inputs[i].name;
  }
  names = unique_names(names);
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i].name = names[i];
  return inputs;
}

Recipe load_translation_recipe(const fs::path& file, const std::vector<std::string>& assignments,
                               const Architectures& architectures) {
  const std::string task =
      layered_keys(file, assignments, architectures.front().name).text("task", "translate");
  if (task != "translate") {
    throw Error("{} has the task '{}', and only translation can be compared. Leave it out.", file.string(),
                task);
  }
  return load_recipe(file, assignments, architectures);
}

void refuse_ineffective_options(const CompareRequest& request, std::span<const Input> inputs) {
  if (request.seeds > 1 && std::ranges::any_of(request.sweeps, [](const auto& sweep) {
        return sweep.starts_with("training.seed=");
      })) {
    throw UsageError("--seeds and --vary training.seed both choose the seeds. Give one of them.");
  }
  if (std::ranges::any_of(inputs, &Input::is_recipe)) return;
  const auto refuse = [](const std::string& option) {
    throw UsageError(
        "{} needs a recipe to train. Runs and models take only decoding keys, by --set or --vary.", option);
  };
  if (request.seeds > 1) refuse("--seeds");
  if (!request.grids.empty()) refuse("--tune");
  if (request.match_parameters || request.match_seconds) refuse("--match");
  for (const std::string& sweep : request.sweeps) {
    if (!sets_decoding(sweep) || request.inputs.empty()) refuse("--vary " + sweep);
  }
  for (const std::string& assignment : request.assignments) {
    if ((!sets_decoding(assignment) && !sets_data_folder(assignment)) || request.inputs.empty())
      refuse("--set " + assignment);
  }
}

class SystemPlanner {
 public:
  SystemPlanner(const CompareRequest& request, const Architectures& architectures)
      : request_(request), architectures_(architectures) {}

  ComparedSystem plan(const Input& input, const Combination& values) const {
    ComparedSystem system{.name = input.name,
                          .origin = input.text,
                          .trained_here = input.is_recipe(),
                          .decoding_assignments = assignments_that(sets_decoding, request_.assignments),
                          .order = {input.name, input.paths.front(), request_.assignments}};
    if (request_.protect) system.decoding_assignments.push_back("decoding.protect=" + *request_.protect);
    for (const SweepValue& value : values) {
      if (sets_decoding(value.assignment)) {
        system.decoding_assignments.push_back(value.assignment);
        system.name += ' ' + value.label;
      } else if (system.trained_here) {
        system.order = system.order.with({value});
        system.name += ' ' + value.label;
      }
    }
    with_decoding({}, system.decoding_assignments);  // refuses a bad key or value
    for (const std::string& path : input.paths) {
      system.seeds.push_back(
          system.trained_here
              ? SystemSeed{.recipe = load_translation_recipe(path, system.order.assignments, architectures_)}
              : existing(path));
    }
    system.protect = read_protect(Section::from_assignments(system.decoding_assignments).section("decoding"),
                                  system.recipe() && system.recipe()->protect);
    return system;
  }

 private:
  SystemSeed existing(const std::string& input) const {
    SystemSeed seed{.folder = input_path(input)};
    if (is_run_folder(seed.folder)) {
      const RunFolder run = RunFolder::unlocked(seed.folder);
      try {
        seed.recipe = load_recipe(fs::exists(run.recipe_so_far()) ? run.recipe_so_far() : run.recipe(),
                                  assignments_that(sets_data_folder, request_.assignments), architectures_);
      } catch (const Error& error) {
        log::warn("going on without the recipe of {}: {}", input, error.what());
      }
    }
    load_model(seed.folder, architectures_);  // refuses a damaged model before anything is trained
    return seed;
  }

  const CompareRequest& request_;
  const Architectures& architectures_;
};

// Such as "transformer", "transformer (ssru)" or "lstm + attention".
std::string side_in_brief(const yaml::Node& model, const std::string& side) {
  const yaml::Node* keys = model.find(side);
  if (const yaml::Node* mixer = keys ? keys->find("mixer") : nullptr; mixer && mixer->text != "attention")
    return fmt::format("transformer ({})", mixer->children.empty() ? mixer->text : "hybrid");
  const std::string cell = model.text_at(side + ".cell");
  const std::string attention = model.text_at(side + ".attention");
  return (cell.empty() ? model.text_at(side + ".type") : cell) +
         (attention.empty() || attention == "none" ? "" : " + attention");
}

}  // namespace

RunOrder RunOrder::with(const Combination& values) const {
  RunOrder order = *this;
  for (const SweepValue& value : values) {
    order.name += ' ' + value.label;
    order.assignments.push_back(value.assignment);
  }
  return order;
}

std::vector<ComparedSystem> plan_systems(const CompareRequest& request, const Architectures& architectures) {
  const std::vector<Combination> combinations = sweep_combinations(parse_sweeps(request.sweeps, "--vary"));
  const std::vector<Input> inputs = parse_inputs(request.inputs);
  refuse_ineffective_options(request, inputs);
  const SystemPlanner planner(request, architectures);
  std::vector<ComparedSystem> systems;
  for (const Input& input : inputs) {
    for (const Combination& values : combinations) {
      ComparedSystem system = planner.plan(input, values);
      // A run or a model comes out the same under all values of a key that only training reads.
      if (system.trained_here || std::ranges::count(systems, system.name, &ComparedSystem::name) == 0)
        systems.push_back(std::move(system));
    }
  }
  return systems;
}

StoredModel load_system(const ComparedSystem& system, const SystemSeed& seed,
                        const Architectures& architectures, int threads) {
  StoredModel stored = load_model(seed.folder, architectures, InferenceOptions{.threads = threads});
  stored.config = with_decoding(stored.config, system.decoding_assignments);
  return stored;
}

ModelFacts model_facts(const StoredModel& stored, bool protect) {
  const std::string encoder = side_in_brief(stored.config.model, "encoder");
  const std::string decoder = side_in_brief(stored.config.model, "decoder");
  const bool alike = decoder == encoder || decoder == encoder + " + attention";
  return {.architecture = encoder.empty() ? "decoder-only " + decoder
                          : alike         ? decoder
                                          : encoder + " to " + decoder,
          .parameters = static_cast<std::int64_t>(stored.model->parameters().count()),
          .source_vocabulary = stored.vocabularies.source.size(),
          .target_vocabulary = stored.vocabularies.target.size(),
          .source_language = stored.config.source_language,
          .target_language = stored.config.target_language,
          .decoding = stored.config.decoding,
          .protect = protect};
}

}  // namespace tolk
