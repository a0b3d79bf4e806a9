#include "translation_options.h"

#include "precision.h"
#include "store/model_config.h"

namespace tolk {

std::vector<Option> with_translation_options(std::vector<Option> own) {
  const std::vector<Option> shared = {
      {.name = "beam", .value = "N", .help = "How many hypotheses the search keeps; 1 is greedy."},
      {.name = "length-penalty",
       .value = "X",
       .help = "Rank by log-probability / length^X; a larger X favours longer output."},
      {.name = "max-length", .value = "N", .help = "The most pieces that a translation may have."},
      {.name = "split-sentences",
       .choices = {"auto", "never"},
       .help = "Whether each sentence of a line is translated alone (default: auto, but never for lines "
               "if the model was trained on paragraphs)."},
      {.name = "protect",
       .choices = {"auto", "never"},
       .help = "Whether placeholders, tags, URLs, emoji, numbers and unknown characters are made to "
               "survive, and capitals read as ordinary text (default: auto)."},
      {.name = "glossary", .value = "FILE", .help = "Source and target terms, as TSV or CSV."},
      {.name = "keep",
       .value = "PATTERN",
       .help = "Copy what this regular expression matches, as a placeholder.",
       .repeated = true},
      {.name = "batch-tokens", .value = "N", .help = "Source tokens in each thread's batch."},
      precision_option(),
      threads_option(),
      encoding_option(),
  };
  own.insert(own.end(), shared.begin(), shared.end());
  return own;
}

TranslationSettings read_translation_options(const Arguments& arguments, TranslationSettings settings) {
  settings.beam = arguments.integer("beam", Decoding::beam_range);
  settings.length_penalty = arguments.number("length-penalty", Decoding::length_penalty_range);
  settings.max_length = arguments.integer("max-length", Decoding::max_length_range);
  settings.batch_tokens = arguments.integer("batch-tokens");
  if (arguments.flag("split-sentences"))
    settings.split_sentences = arguments.text("split-sentences") == "auto";
  settings.protect = arguments.text("protect") != "never";
  settings.keep = arguments.texts("keep");
  settings.glossary = arguments.text("glossary").value_or("");
  settings.encoding = arguments.encoding();
  return settings;
}

}  // namespace tolk
