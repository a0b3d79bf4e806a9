#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/output.h"
#include "base/progress.h"
#include "command.h"
#include "precision.h"
#include "prefix.h"
#include "read_options.h"
#include "translate/output/warnings.h"
#include "translate/translator.h"

namespace tolk {
namespace {

// Either one file of pairs, or the source file and the target file.
std::vector<std::string> files_to_score(const Arguments& arguments) {
  const std::optional<std::string> source = arguments.text("source");
  const std::optional<std::string> target = arguments.text("target");
  if (arguments.positionals().size() == 2) {
    if (source || target) throw UsageError("give a file of pairs, or --source and --target, but not both");
    return {arguments.positionals().back()};
  }
  if (!source || !target) throw UsageError("--{} FILE is missing", source ? "target" : "source");
  if (source == "-" && target == "-")
    throw UsageError("only one of --source and --target can be standard input.");
  return {*source, *target};
}

void run_score(const Arguments& arguments) {
  const std::vector<std::string> files = files_to_score(arguments);
  ReadOptions reading = read_options(arguments);
  const std::optional<int> batch_tokens = arguments.integer("batch-tokens");
  const StoredModel stored = load_prefixed_model(arguments, read_inference_options(arguments));
  TranslatorOptions options = translator_options(stored.config, arguments.threads());
  options.batch_tokens = batch_tokens.value_or(options.batch_tokens);
  if (reading.languages.source.empty())
    reading.languages = {stored.config.source_language, stored.config.target_language};
  const TextPairs pairs =
      files.size() == 1 ? read_pair_file(files[0], reading) : read_parallel(files[0], files[1], reading);
  // The pairs of one file are numbered as `tolk data` prints them.
  const std::string name = files[0] == "-" ? "standard input" : files[0];
  check_scored_sources(pairs, files.size() == 1 ? "the pairs of " + name : name, stored);

  Translator translator(*stored.model, stored.vocabularies, options);
  Output output;
  Progress progress("Scoring");
  const std::ptrdiff_t window = std::ptrdiff_t{1024} * options.threads;
  for (auto first = pairs.begin(); first != pairs.end();) {
    const auto last = std::ranges::next(first, window, pairs.end());
    for (const double score : translator.score({first, last})) output.write(fmt::format("{:.6f}\n", score));
    output.flush();
    progress.show(static_cast<double>(last - pairs.begin()) / static_cast<double>(pairs.size()));
    first = last;
  }
  output.close();
}

}  // namespace

Command score_command() {
  return {
      .name = "score",
      .summary = "Print the log-probability that a model gives each translation.",
      .usage = "MODEL (--source FILE --target FILE | PAIRS) [OPTIONS]",
      .description =
          "MODEL is a model folder or a run, and PAIRS a file that `tolk data` reads. Each pair gets one "
          "number: the sum, in nats, over the target's pieces and EOS.",
      .example = "tolk score runs/transformer --source news.en --target news.de",
      .positionals = {.name = "MODEL", .max = 2},
      .options = with_read_options({
          {.name = "source", .value = "FILE", .help = "Source sentences, one a line."},
          {.name = "target", .value = "FILE", .help = "Their translations, line by line."},
          from_option(),
          to_option(),
          prefix_option(),
          {.name = "batch-tokens", .value = "N", .help = "Tokens in each thread's batch."},
          precision_option(),
          threads_option(),
      }),
      .run = run_score,
  };
}

}  // namespace tolk
