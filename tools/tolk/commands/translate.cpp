#include <filesystem>
#include <span>

#include "base/counted.h"
#include "base/error.h"
#include "base/log.h"
#include "command.h"
#include "document.h"
#include "input_format.h"
#include "line_stream.h"
#include "models/architectures.h"
#include "precision.h"
#include "prefix.h"
#include "translate/documents/reviews.h"
#include "translate/loaded_model.h"
#include "translate/memory/recalled_lines.h"
#include "translate/output/formats.h"
#include "translate/output/warnings.h"
#include "translation_options.h"

namespace tolk {
namespace {

TranslationSettings read_translation_settings(const Arguments& arguments) {
  TranslationSettings settings =
      read_sampling_options(arguments, read_translation_options(arguments, read_direction(arguments)));
  settings.n_best = arguments.integer("n-best", Decoding::beam_range).value_or(1);
  settings.tokens = arguments.flag("tokens");
  settings.alignment = arguments.flag("alignment");
  check_settings(settings);
  return settings;
}

LoadedModel load_named_models(const Arguments& arguments) {
  const std::vector<std::filesystem::path> paths(arguments.positionals().begin(),
                                                 arguments.positionals().end());
  for (const std::filesystem::path& path : std::span(paths).subspan(1)) {
    if (path == "-" || std::filesystem::is_regular_file(path))
      throw UsageError("{} is no model folder. Name the input with -i FILE.", path.string());
  }
  return {paths, architectures(), read_inference_options(arguments)};
}

OutputOptions read_output_options(const Arguments& arguments, int n_best) {
  OutputOptions options = {.alternatives = arguments.flag("n-best"),
                           .tokens = arguments.flag("tokens"),
                           .alignment = arguments.flag("alignment")};
  const bool details = options.tokens || options.alignment;
  const OutputFormat plain = n_best > 1 ? OutputFormat::moses : OutputFormat::text;
  options.format = arguments.choice("format", details ? OutputFormat::jsonl : plain);
  if (details && options.format != OutputFormat::jsonl) {
    throw UsageError("only --format jsonl has room for --tokens and --alignment.");
  }
  if (n_best > 1 && options.format == OutputFormat::text) {
    throw UsageError("--format text has one translation a line. For --n-best, use --format jsonl or moses.");
  }
  return options;
}

void run_translate(const Arguments& arguments) {
  const TranslationSettings settings = read_translation_settings(arguments);
  const OutputOptions output_options = read_output_options(arguments, settings.n_best);
  const bool document = translates_document(arguments);

  const LoadedModel model = load_named_models(arguments);
  Translator translator = model.translator(settings, document ? InputKind::document : InputKind::lines);
  const TranslatorOptions& options = translator.options();
  if (document) return translate_document(arguments, translator, options);
  Memory memory;
  memory.add_files(named_memories(arguments), options.languages, arguments.encoding());
  LineStream stream(arguments);
  if (!arguments.flag("overwrite")) refuse_to_replace_reviews(arguments.text("output").value_or("-"));
  Warnings warnings(stream.name());
  std::size_t matches = 0;
  std::size_t flagged_alternatives = 0;
  const auto answer = [&](const std::vector<std::string>& lines, std::size_t done) {
    const std::vector<RecalledLine> answers = translate_with_memory(
        lines, memory,
        [&](std::span<const std::string> missing) { return translator.translate(missing, done - matches); });
    for (std::size_t place = 0; place < lines.size(); ++place, ++done) {
      const auto& [translation, file] = answers[place];
      stream.output().write(format_translation(translation, lines[place], done, output_options, file));
      warnings.note(translation.best().flags, done + 1);
      for (const Candidate& other : std::span(translation.candidates).subspan(1))
        flagged_alternatives += other.flags.empty() ? 0 : 1;
      matches += file.empty() ? 0 : 1;
    }
  };
  stream.run("Translating", static_cast<std::size_t>(options.batch_tokens) * options.threads, answer);
  warnings.summarise();
  if (flagged_alternatives > 0 && output_options.format == OutputFormat::moses)
    log::warn("{}: the n-best lists have {} below the first, whose flags only --format jsonl shows.",
              stream.name(), counted(flagged_alternatives, "doubtful translation"));
  if (arguments.flag("memory")) log::info("{}: {} from a memory", stream.name(), counted(matches, "line"));
}

}  // namespace

Command translate_command() {
  return {
      .name = "translate",
      .summary = "Translate text line by line, a document, or a folder of them.",
      .usage = "MODEL... [OPTIONS]",
      .description =
          "MODEL is a model folder or a run, and several form an ensemble. The search settings default to "
          "the model's own, which `tolk info` shows. A line from a terminal or an open pipe is answered at "
          "once. A PO, XLIFF, SRT, VTT, HTML, Markdown or JSON file comes back as the same kind of file. "
          "With folders as -i and -o, all documents in the tree are translated, and other files copied.",
      .example = "tolk translate runs/transformer -i news.en -o news.de",
      .positionals = {.name = "MODEL", .max = Positionals::unlimited},
      .options = with_translation_options(with_sampling_options({
          input_option(),
          input_format_option(FileUse::translation),
          output_option(),
          {.name = "overwrite", .help = "Replace the output even if it holds reviewed translations."},
          {.name = "redo", .help = "Translate a document's stale entries again, such as fuzzy ones."},
          {.name = "memory",
           .value = "FILE",
           .help = "Take exact matches from these approved translations: TMX, XLIFF, PO or a table.",
           .repeated = true},
          {.name = "review",
           .value = "FILE",
           .help = "Keep each text of pages, JSON and subtitles in this PO file, to review it and reuse it."},
          {.name = "columns",
           .value = "SOURCE[,TARGET]",
           .help = "The key of JSON Lines to translate, and the one to fill instead of replacing it."},
          {.name = "exclude",
           .value = "PATTERN",
           .help = "Leave out a folder's files or folders with this name or path, such as '*.txt'.",
           .repeated = true},
          {.name = "format",
           .choices = {"text", "jsonl", "moses"},
           .help = "What to write (default: text, or moses for an n-best list)."},
          {.name = "n-best", .value = "N", .help = "Give up to N translations of each line."},
          {.name = "tokens", .help = "Add each piece of the translation and its probability (jsonl)."},
          {.name = "alignment", .help = "Add the source word that each word comes from (jsonl)."},
          from_option(),
          to_option(),
          prefix_option(),
      })),
      .run = run_translate,
  };
}

}  // namespace tolk
