#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/progress.h"
#include "command.h"
#include "formats/pairs.h"
#include "models/architectures.h"
#include "translate/translator.h"

namespace tolk {
namespace {

void run_score(const Arguments& arguments) {
  const std::string& source = arguments.texts("source").front();
  const std::string& target = arguments.texts("target").front();
  if (source == "-" && target == "-")
    throw UsageError("only one of --source and --target can be standard input.");
  TranslatorOptions options;
  options.batch_tokens = arguments.integer("batch-tokens").value_or(options.batch_tokens);
  options.threads = arguments.threads();
  const StoredModel stored = load_model(arguments.positionals().front(), architectures(), options.threads);
  const TextPairs pairs = read_parallel(source, target, {.encoding = arguments.encoding()});

  Translator translator(*stored.model, stored.vocabularies, options);
  Progress progress("Scoring");
  const std::ptrdiff_t window = std::ptrdiff_t{1024} * options.threads;
  for (auto first = pairs.begin(); first != pairs.end();) {
    const auto last = std::ranges::next(first, window, pairs.end());
    for (const double score : translator.score({first, last})) fmt::print("{:.6f}\n", score);
    progress.show(static_cast<double>(last - pairs.begin()) / static_cast<double>(pairs.size()));
    first = last;
  }
}

}  // namespace

Command score_command() {
  return {
      .name = "score",
      .summary = "Print the log-probability that a model gives each translation.",
      .usage = "MODEL --source FILE --target FILE [OPTIONS]",
      .description =
          "MODEL is a model folder or a run. Each pair of lines gets one number: the sum, in nats, over the "
          "target's pieces and its end mark.",
      .example = "tolk score runs/transformer --source news.en --target news.de",
      .positionals = {.name = "MODEL"},
      .options =
          {
              {.name = "source", .value = "FILE", .help = "Source sentences, one a line.", .required = true},
              {.name = "target",
               .value = "FILE",
               .help = "Their translations, line by line.",
               .required = true},
              {.name = "batch-tokens", .value = "N", .help = "Tokens in each thread's batch."},
              threads_option(),
              encoding_option(),
          },
      .run = run_score,
  };
}

}  // namespace tolk
