#include "convert/export.h"

#include "base/error.h"
#include "base/log.h"
#include "command.h"
#include "models/architectures.h"
#include "precision.h"

namespace tolk {
namespace {

void run_export(const Arguments& arguments) {
  const std::string out = arguments.text("out").value();
  const auto format = arguments.choice("format", ExportFormat::tolk);
  const std::optional<Precision> precision = read_precision(arguments);
  if (precision == Precision::bf16) {
    throw UsageError("models are not stored in bf16. Give --precision bf16 to the command that runs one.");
  }
  if (format != ExportFormat::tolk && precision == Precision::int8) {
    throw UsageError("only --format tolk stores int8. CTranslate2's converter has --quantization for that.");
  }
  export_model(arguments.positionals().front(), format, architectures(), out, precision);
  log::info("the model is in {}", out);
}

}  // namespace

Command export_command() {
  Option precision = precision_option();
  precision.help = "Of the weights that are written, which cannot be bf16 (default: as the model is stored).";
  return {
      .name = "export",
      .summary = "Write a model for transformers and CTranslate2, or copy it, also as int8.",
      .usage = "MODEL --format tolk|transformers [--precision int8] --out DIR",
      .description =
          "transformers takes BERT, T5 and Marian models. A Transformer that was trained with `norm: post` "
          "becomes a Marian model. For any other, the message says what does not fit.",
      .example = "tolk export runs/t5 --format transformers --out t5-for-python",
      .positionals = {.name = "MODEL"},
      .options = {{.name = "format",
                   .choices = {"tolk", "transformers"},
                   .help = "Whose kind of folder to write.",
                   .required = true},
                  precision,
                  {.name = "out", .value = "DIR", .help = "The folder to make.", .required = true}},
      .run = run_export};
}

}  // namespace tolk
