#include "compare/compare.h"

#include <algorithm>

#include "base/error.h"
#include "command.h"
#include "models/architectures.h"
#include "read_options.h"
#include "stop_signal.h"

namespace tolk {
namespace {

// Recipes in recipes/multi30k are compared in runs/compare-multi30k.
std::string default_comparison_folder(const std::vector<std::string>& inputs) {
  const auto recipe =
      std::ranges::find_if(inputs, [](const auto& input) { return std::filesystem::is_regular_file(input); });
  if (recipe == inputs.end()) return "runs/compare";
  return "runs/compare-" +
         std::filesystem::absolute(*recipe).lexically_normal().parent_path().filename().string();
}

void run_compare(const Arguments& arguments) {
  CompareRequest request{
      .inputs = arguments.positionals(),
      .assignments = arguments.texts("set"),
      .sweeps = arguments.texts("vary"),
      .grids = arguments.texts("tune"),
      .match_parameters = std::ranges::count(arguments.texts("match"), "parameters") > 0,
      .match_seconds = std::ranges::count(arguments.texts("match"), "seconds") > 0,
      .on_valid = arguments.flag("on") ? std::optional(arguments.text("on") == "valid") : std::nullopt,
      .outside_scores = arguments.texts("scores"),
      .seeds = arguments.integer("seeds", {1, 100}).value_or(1),
      .sources = arguments.texts("source"),
      .references = arguments.texts("reference"),
      .outside_systems = arguments.texts("system"),
      .contrastive = arguments.text("contrastive"),
      .protect = arguments.text("protect"),
      .read = read_options(arguments),
      .out = arguments.text("out").value_or(default_comparison_folder(arguments.positionals())),
      .training = {.threads = arguments.threads(), .should_stop = stop_signal_came}};
  if (arguments.flag("tokenize")) request.tokenizer = arguments.choice("tokenize", BleuTokenizer::v13a);
  if (request.inputs.empty() && request.outside_systems.empty())
    throw UsageError("RECIPE, RUN or MODEL is missing");
  if (request.inputs.empty() && request.contrastive)
    throw UsageError("--contrastive needs a recipe, run or model, which can score translations");
  fmt::print("{}", compare(request, architectures()));
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Compare systems in quality and cost, and write a report.",
      .usage = "(RECIPE|RUN|MODEL|NAME=RUN,RUN,...)... [OPTIONS]",
      .description =
          "Trains the recipes, translates the test set with every system, and writes report.html, report.md "
          "and results.json. The same command again goes on where it stopped. docs/comparing.md explains the "
          "report.",
      .example = "tolk compare recipes/toy/lstm.yaml recipes/toy/transformer.yaml",
      .positionals = {.name = "RECIPE|RUN|MODEL", .min = 0, .max = Positionals::unlimited},
      .options = with_read_options(
          {{.name = "out",
            .value = "DIR",
            .help = "For the runs and the report (default: runs/compare-FOLDER, after the recipes)."},
           {.name = "set",
            .value = "KEY=VALUE",
            .help = "Change a key of every recipe. Decoding keys apply to runs and models too.",
            .repeated = true},
           {.name = "vary",
            .value = "KEY=A,B,C",
            .help = "Make a system for each value. Several keys give every combination.",
            .repeated = true},
           {.name = "seeds", .value = "N", .help = "Train each recipe N times, with different seeds."},
           {.name = "tune",
            .value = "KEY=A,B,C",
            .help =
                "Give each recipe the value that is best on its validation set. Several keys give a grid.",
            .repeated = true},
           {.name = "match",
            .choices = {"parameters", "seconds"},
            .help = "Give each recipe the first system's size, by scaling its widths, or its processor time.",
            .repeated = true},
           {.name = "on",
            .choices = {"valid", "test"},
            .help = "The recipes' set to compare on (default: test, unless one has evaluate_test: false)."},
           {.name = "scores",
            .value = "METRIC:SYSTEM=FILE",
            .help =
                "An outside metric's score for each sentence, such as COMET's. Give a file for each seed.",
            .repeated = true},
           {.name = "source",
            .value = "FILE",
            .help = "The source of a test set (default: the recipes' data.test).",
            .repeated = true},
           {.name = "reference",
            .value = "FILE",
            .help = "Its reference translation, or a file of pairs that needs no --source.",
            .repeated = true},
           {.name = "system",
            .value = "[NAME=]FILE",
            .help = "Another tool's translation. Give one for each test set, in their order.",
            .repeated = true},
           {.name = "contrastive",
            .value = "FILE",
            .help = "TSV of source, right, wrong and category: how often is right preferred?"},
           {.name = "tokenize",
            .choices = bleu_tokenizer_names,
            .help = "How BLEU finds words (default: as the target language calls for)."},
           {.name = "protect",
            .choices = {"auto", "never"},
            .help = "Whether placeholders, numbers and the like are made to survive, as in `tolk translate` "
                    "(default: the recipe's decoding.protect, or never)."},
           threads_option()}),
      .run = run_compare};
}

}  // namespace tolk
