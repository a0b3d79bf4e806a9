#include "translation_options.h"

#include "precision.h"
#include "search/sampling.h"
#include "store/model_config.h"

namespace tolk {

std::vector<Option> with_translation_options(std::vector<Option> own) {
  const std::vector<Option> shared = {
      {.name = "beam", .value = "N", .help = "How many hypotheses the search keeps; 1 is greedy."},
      {.name = "length-penalty",
       .value = "X",
       .help = "Rank by log-probability / length^X; a larger X favours longer output."},
      {.name = "max-length", .value = "N", .help = "The most pieces that a translation may have."},
      {.name = "no-repeat-ngram",
       .value = "N",
       .help = "Let no N pieces in a row occur twice in a sentence, which stops loops; 0 allows them."},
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
      {.name = "shortlist",
       .choices = {"auto", "never"},
       .help = "Whether the search keeps to the model's shortlist of likely pieces, if it has one (default: "
               "auto)."},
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
  settings.no_repeat_ngram = arguments.integer("no-repeat-ngram", Decoding::no_repeat_ngram_range);
  settings.batch_tokens = arguments.integer("batch-tokens");
  if (arguments.flag("split-sentences"))
    settings.split_sentences = arguments.text("split-sentences") == "auto";
  settings.protect = arguments.text("protect") != "never";
  settings.shortlist = arguments.text("shortlist") != "never";
  settings.keep = arguments.texts("keep");
  settings.glossary = arguments.text("glossary").value_or("");
  settings.encoding = arguments.encoding();
  return settings;
}

std::vector<Option> with_sampling_options(std::vector<Option> own) {
  const std::vector<Option> sampling = {
      {.name = "sample", .help = "Draw translations at random from the model, in place of beam search."},
      {.name = "mbr",
       .value = "N",
       .help = "Draw N samples, and take the one that is most like the others, by chrF."},
      {.name = "temperature",
       .value = "X",
       .help = "Below 1, samples keep closer to the likeliest pieces (default: 1)."},
      {.name = "top-k", .value = "N", .help = "Draw among the N likeliest pieces."},
      {.name = "top-p",
       .value = "X",
       .help = "Draw among the likeliest pieces that together have probability X."},
      {.name = "epsilon",
       .value = "X",
       .help = "Draw no piece whose probability is below X (default: 0, and 0.02 with --mbr)."},
      {.name = "seed", .value = "N", .help = "Another seed gives other samples (default: 1)."},
  };
  own.insert(own.end(), sampling.begin(), sampling.end());
  return own;
}

TranslationSettings read_sampling_options(const Arguments& arguments, TranslationSettings settings) {
  settings.sample = arguments.flag("sample");
  settings.mbr = arguments.integer("mbr", Decoding::beam_range);
  settings.temperature = arguments.number("temperature", Sampling::temperature_range);
  settings.top_k = arguments.integer("top-k");
  settings.top_p = arguments.number("top-p", Sampling::probability_range);
  settings.epsilon = arguments.number("epsilon", Sampling::probability_range);
  settings.seed = arguments.integer("seed", {.min = 0});
  return settings;
}

}  // namespace tolk
