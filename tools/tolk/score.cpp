#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/progress.h"
#include "command.h"
#include "formats/pairs.h"
#include "precision.h"
#include "prefix.h"
#include "text/unicode.h"
#include "translate/translator.h"
#include "translate/warnings.h"

namespace tolk {
namespace {

// A score is of a whole pair, so a source that the model cannot hold is refused before anything is printed.
void check_sources(const TextPairs& pairs, const std::string& file, const StoredModel& stored) {
  const Vocabulary& vocabulary = stored.vocabularies.source;
  Warnings warnings(file, {});
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const std::vector<int> ids = vocabulary.marked(vocabulary.encode(trim(pairs[index].source)));
    if (std::ssize(ids) > stored.model->max_source_tokens()) {
      throw Error(
          "{}, line {}: it has {} tokens, but the model's encoder has only {} positions. Split the pair",
          file, index + 1, ids.size(), stored.model->max_source_tokens());
    }
    warnings.note_unreadable(unreadable_in(pairs[index].source, ids, vocabulary), index + 1);
  }
  warnings.summarise();
}

void run_score(const Arguments& arguments) {
  const std::string& source = arguments.texts("source").front();
  const std::string& target = arguments.texts("target").front();
  if (source == "-" && target == "-")
    throw UsageError("only one of --source and --target can be standard input.");
  const std::optional<int> batch_tokens = arguments.integer("batch-tokens");
  const StoredModel stored = load_prefixed_model(arguments, read_running(arguments));
  TranslatorOptions options = translator_options(stored.config, arguments.threads());
  options.batch_tokens = batch_tokens.value_or(options.batch_tokens);
  const TextPairs pairs = read_parallel(source, target, {.encoding = arguments.encoding()});
  check_sources(pairs, source == "-" ? "standard input" : source, stored);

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
              prefix_option(),
              {.name = "batch-tokens", .value = "N", .help = "Tokens in each thread's batch."},
              precision_option(),
              threads_option(),
              encoding_option(),
          },
      .run = run_score,
  };
}

}  // namespace tolk
