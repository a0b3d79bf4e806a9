#include <array>
#include <filesystem>
#include <limits>

#include "base/error.h"
#include "base/output.h"
#include "command.h"
#include "inspect/attention/attention_output.h"
#include "models/architectures.h"
#include "prefix.h"
#include "text/unicode.h"

namespace tolk {
namespace {

struct AttentionFormat {
  std::string_view extension;
  std::string (*render)(const AttentionView&);
  std::size_t most_weights =
      std::numeric_limits<std::size_t>::max();  // with more, a browser could not open it
};

constexpr std::array<AttentionFormat, 3> attention_formats = {
    {{".html", attention_page, 5'000'000}, {".svg", attention_svg, 500'000}, {".json", attention_json}}};

AttentionFormat attention_format(const std::string& output) {
  if (output == "-") return {.render = attention_text};
  for (const AttentionFormat& format : attention_formats) {
    if (std::filesystem::path(output).extension() == format.extension) return format;
  }
  throw UsageError("-o must end in .html, .svg or .json, which says what to write, but it is '{}'", output);
}

AttentionView view_of(const Arguments& arguments, const AttentionChoice& choice) {
  const std::string& path = arguments.positionals().front();
  const std::string& text = arguments.positionals().back();
  const std::optional<std::string> target = arguments.text("target");
  if (!is_valid_utf8(text + " " + target.value_or(""))) throw UsageError("TEXT and --target must be UTF-8");
  if (is_blank(text)) throw UsageError("TEXT is empty");
  if (!is_encoder_model(path))
    return view_attention(load_prefixed_model(arguments, {.threads = arguments.threads()}), text, target,
                          choice);
  if (target || arguments.flag("prefix")) {
    throw Error("{} does not translate, so it takes no --target or --prefix. For a pair, put a tab in TEXT",
                path);
  }
  return view_attention(
      load_encoder_model(path, architectures(), InferenceOptions{.threads = arguments.threads()}), text,
      choice);
}

void run_attention(const Arguments& arguments) {
  if (arguments.positionals().size() < 2) throw UsageError("TEXT is missing");
  const std::string output = arguments.text("output").value_or("-");
  const AttentionFormat format = attention_format(output);
  AttentionChoice choice = {.layer = arguments.integer("layer"),
                            .head = arguments.integer("head"),
                            .mean = arguments.flag("mean") || output == "-",
                            .words = arguments.flag("words")};
  if (arguments.flag("kind")) choice.role = arguments.choice("kind", AttentionRole::cross);

  const AttentionView view = view_of(arguments, choice);
  if (view.weight_count() > format.most_weights) {
    throw Error(
        "all maps of this text hold {} weights, too many for one {} file. Draw fewer with --kind, --layer, "
        "--head or --mean",
        view.weight_count(), format.extension);
  }
  const std::string drawing = format.render(view);
  Output out(output);
  out.write(drawing);
  out.close();
}

}  // namespace

Command attention_command() {
  return {
      .name = "attention",
      .summary = "Draw what a model looks at in a sentence, by layer and head.",
      .usage = "MODEL TEXT [-o FILE.html|.svg|.json] [OPTIONS]",
      .description =
          "MODEL is a translation model or a BERT, for which a tab in TEXT parts a pair. A file gets every "
          "chosen head, and the terminal gets their mean. For a model without attention, it shows how much "
          "each word moves the context vector.",
      .example = "tolk attention runs/transformer \"The dog sleeps because it is tired.\" -o it.html",
      .positionals = {.name = "MODEL", .max = 2},
      .options =
          {
              {.name = "output",
               .letter = 'o',
               .value = "FILE",
               .help = "Write a page, a picture or the numbers, by the file's extension."},
              {.name = "kind",
               .choices = {"encoder", "decoder", "cross"},
               .help = "Only the encoder's or the decoder's self-attention, or only cross-attention."},
              {.name = "layer", .value = "N", .help = "Only this layer, counted from 1."},
              {.name = "head", .value = "N", .help = "Only this head, counted from 1."},
              {.name = "mean", .help = "Average the chosen layers and heads."},
              {.name = "words", .help = "Join pieces into words."},
              {.name = "target", .value = "TEXT", .help = "Follow this translation, not the model's own."},
              from_option(),
              to_option(),
              prefix_option(),
              threads_option(),
          },
      .run = run_attention,
  };
}

}  // namespace tolk
