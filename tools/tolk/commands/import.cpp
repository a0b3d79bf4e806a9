#include "convert/import.h"

#include "base/log.h"
#include "command.h"
#include "models/architectures.h"
#include "read_options.h"

namespace tolk {
namespace {

void run_import(const Arguments& arguments) {
  const std::string& name = arguments.positionals().front();
  const std::string out = arguments.text("out").value();
  ImportOptions options = {.prefix = arguments.text("prefix").value_or(""),
                           .without = arguments.texts("without")};
  if (const auto text = arguments.text("languages")) options.languages = read_language_pair(*text);
  for (const std::string& file : arguments.texts("vocabulary")) options.vocabularies.emplace_back(file);
  import_by_name(name, arguments.text("revision"), options, architectures(), out);
  log::info("the model is in {}", out);
}

}  // namespace

Command import_command() {
  return {
      .name = "import",
      .summary = "Make a model from BERT, Marian, M2M-100, NLLB-200 or T5.",
      .usage = "(FOLDER|HUB_NAME|FILE.npz) --out MODEL [OPTIONS]",
      .description =
          "FOLDER holds a model of Hugging Face, and FILE.npz one that Marian trained. A name that is no "
          "folder is downloaded into Hugging Face's own cache, and a download that was cut "
          "off goes on where it stopped. HF_ENDPOINT names another hub, and HF_TOKEN or `hf auth login` "
          "opens private models.",
      .example = "tolk import google-t5/t5-small --prefix \"translate English to German: \" --out runs/t5",
      .positionals = {.name = "FOLDER or HUB_NAME"},
      .options = {{.name = "out", .value = "MODEL", .help = "The folder to make.", .required = true},
                  {.name = "prefix",
                   .value = "TEXT",
                   .help = "What the model reads before every source: T5's task, or Marian's language tag, "
                           "such as '>>fra<<'."},
                  {.name = "languages",
                   .value = "SOURCE,TARGET",
                   .help =
                       "The languages of a .npz, or the default direction of M2M-100 or NLLB-200: en,de."},
                  {.name = "vocabulary",
                   .value = "FILE",
                   .help =
                       "The .spm or .yml file of a .npz (default: the one beside it). Give it twice for the "
                       "source's and the target's.",
                   .repeated = true},
                  {.name = "revision",
                   .value = "NAME",
                   .help = "A branch, tag or commit on the hub. The default is main."},
                  {.name = "without",
                   .value = "SETTING",
                   .help = "Leave out a generation setting that tolk lacks, such as no_repeat_ngram_size.",
                   .repeated = true}},
      .run = run_import};
}

}  // namespace tolk
