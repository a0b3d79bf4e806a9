#include <algorithm>

#include "base/error.h"
#include "encode/result_lines.h"
#include "encoder_lines.h"
#include "input_format.h"
#include "models/architectures.h"
#include "precision.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr std::string_view shorten_around_mask = "Keep only the sentences around the mask";

EncoderInput masked_input(const Vocabulary& vocabulary, int mask_id, std::string_view text) {
  EncoderInput input = encoder_input(vocabulary, text);
  if (std::ranges::count(input.ids, mask_id) == 0) {
    throw Error("the text has no {0}. Write {0}, exactly so, in place of each piece to guess",
                vocabulary.piece(mask_id));
  }
  return input;
}

std::optional<std::string> text_to_fill(const Arguments& arguments) {
  if (arguments.positionals().size() < 2 || arguments.positionals().back() == "-") return std::nullopt;
  const std::string& text = arguments.positionals().back();
  if (arguments.flag("input")) throw UsageError("both TEXT and --input were given. Leave one out.");
  if (!is_valid_utf8(text))
    throw UsageError("TEXT is not valid UTF-8. Put it in a file, and give -i and --encoding.");
  return text;
}

void run_fill_mask(const Arguments& arguments) {
  check_input_format(arguments, FileUse::lines);
  const std::string& path = arguments.positionals().front();
  const std::optional<std::string> text = text_to_fill(arguments);
  // Together, the model reads the text `top` times for each mask.
  const Range tops = arguments.flag("together") ? Range{1, 1000} : Range{.min = 1};
  const int top = arguments.integer("top", tops).value_or(5);
  const int threads = arguments.threads();
  const StoredEncoder stored = load_encoder_model(path, architectures(), read_inference_options(arguments));
  const Vocabulary& vocabulary = stored.vocabulary;
  if (!stored.model->heads().masked_words || !vocabulary.mask_id()) {
    throw Error(
        "{} cannot guess masked words, as it has no head for that. Use a pretrained BERT such as "
        "google-bert/bert-base-uncased, or train this one with `task: pretrain`",
        path);
  }
  const int mask_id = *vocabulary.mask_id();
  EncoderRunner runner(*stored.model, threads);
  const auto write = [&](Output& out, std::span<const EncoderInput> inputs, char separator) {
    if (arguments.flag("together")) {
      for (const EncoderInput& input : inputs) {
        const std::vector<MaskFilling> fillings = fill_masks_together(runner, input, mask_id, top);
        out.write(arguments.flag("json") ? mask_fillings_json(fillings, vocabulary)
                                         : mask_fillings_text(fillings, vocabulary, separator));
        out.write("\n");
      }
      return;
    }
    for (const std::vector<MaskPredictions>& masks : runner.fill_masks(inputs, mask_id, top)) {
      out.write(arguments.flag("json") ? mask_predictions_json(masks, vocabulary)
                                       : mask_predictions_text(masks, vocabulary, separator));
      out.write("\n");
    }
  };

  if (text) {
    const EncoderInput input = masked_input(vocabulary, mask_id, *text);
    refuse_long_text(input, *stored.model, shorten_around_mask);
    Output out(arguments.text("output").value_or("-"));
    write(out, {&input, 1}, '\n');
    out.close();
    return;
  }
  LineStream stream(arguments);
  answer_lines(stream, stored, threads,
               {.activity = "Filling masks",
                .read = [&](std::string_view line) { return masked_input(vocabulary, mask_id, line); },
                .answer = [&](auto, auto inputs) { write(stream.output(), inputs, '\t'); },
                .remedy = shorten_around_mask});
}

}  // namespace

Command fill_mask_command() {
  return {
      .name = "fill-mask",
      .summary = "Guess the words behind [MASK] with a BERT model.",
      .usage = "MODEL [TEXT] [OPTIONS]",
      .description =
          "Prints a line for each [MASK] in TEXT, with the likeliest pieces and their probabilities. Without "
          "TEXT it reads lines and answers each with one line, in which a tab parts the masks.",
      .example = "tolk fill-mask runs/bert 'The capital of France is [MASK].'",
      .positionals = {.name = "MODEL", .max = 2},
      .options =
          {
              {.name = "top", .value = "N", .help = "How many pieces to give for each mask (default: 5)."},
              {.name = "together", .help = "Fill all masks jointly, and give the --top likeliest fillings."},
              {.name = "json", .help = "Print JSON, with a list for each mask."},
              input_option(),
              input_format_option(FileUse::lines),
              output_option(),
              precision_option(),
              threads_option(),
              encoding_option(),
          },
      .run = run_fill_mask,
  };
}

}  // namespace tolk
