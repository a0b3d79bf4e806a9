#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.h"
#include "base/output.h"
#include "command.h"
#include "inspect/inspection/inspection_output.h"
#include "models/architectures.h"
#include "prefix.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr Range inspected_beams = {1, 30};  // a wider tree cannot be read

struct InspectionFormat {
  std::string_view extension;
  std::string (*render)(const Inspection&);
  std::optional<std::size_t> most_numbers;  // each takes about 6 bytes in a page, and 11 in JSON
};

constexpr std::array<InspectionFormat, 2> inspection_formats = {
    {{".html", inspection_page, 4'000'000}, {".json", inspection_json, 10'000'000}}};

InspectionFormat inspection_format(const std::string& output) {
  if (output == "-") return {.render = inspection_text};
  for (const InspectionFormat& format : inspection_formats) {
    if (std::filesystem::path(output).extension() == format.extension) return format;
  }
  throw UsageError("-o must end in .html or .json, which says what to write, but it is '{}'", output);
}

InspectionRequest read_inspection_request(const Arguments& arguments) {
  if (arguments.positionals().size() < 2) throw UsageError("TEXT is missing");
  InspectionRequest request = {.texts = {arguments.positionals().back()},
                               .target = arguments.text("target"),
                               .beam = arguments.integer("beam", inspected_beams),
                               .layer = arguments.integer("layer"),
                               .head = arguments.integer("head")};
  if (const std::optional<std::string> against = arguments.text("against")) request.texts.push_back(*against);
  if (!std::ranges::all_of(request.texts, is_valid_utf8) || !is_valid_utf8(request.target.value_or("")))
    throw UsageError("TEXT, --against and --target must be UTF-8");
  if (is_blank(request.texts.front())) throw UsageError("TEXT is empty");
  if (is_blank(request.texts.back()))
    throw UsageError("--against is empty. Give a second sentence, or leave it out");
  return request;
}

Inspection inspection_of(const Arguments& arguments, const InspectionRequest& request) {
  const std::string& path = arguments.positionals().front();
  const InferenceOptions inference = {.threads = arguments.threads()};
  if (!is_encoder_model(path)) return inspect(load_prefixed_model(arguments, inference), request);
  for (const std::string_view name : {"target", "beam", "prefix", "from", "to"}) {
    if (arguments.flag(name))
      throw Error("{} does not translate, so it takes no --{}. For a pair, put a tab in TEXT", path, name);
  }
  return inspect(load_encoder_model(path, architectures(), inference), request);
}

void run_inspect(const Arguments& arguments) {
  const InspectionRequest request = read_inspection_request(arguments);
  const std::string output = arguments.text("output").value_or("-");
  const InspectionFormat format = inspection_format(output);
  const Inspection inspection = inspection_of(arguments, request);
  if (format.most_numbers && inspection.number_count() > *format.most_numbers) {
    throw Error(
        "the model computes {} numbers for this text, but one {} file holds at most {}. Keep fewer with "
        "--layer or "
        "--head, or shorten the text",
        inspection.number_count(), format.extension, *format.most_numbers);
  }
  const std::string file = format.render(inspection);
  Output out(output);
  out.write(file);
  out.close();
}

}  // namespace

Command inspect_command() {
  return {
      .name = "inspect",
      .summary = "Show step by step what a model computes for a sentence.",
      .usage = "MODEL TEXT [--against TEXT] [-o FILE.html|.json] [OPTIONS]",
      .description =
          "MODEL is a translation model or a BERT, for which a tab in TEXT parts a pair. A file gets the "
          "tokens' "
          "vectors, the gates of recurrent layers, each head's way from Q, K and V to its output, and the "
          "tree of "
          "the search. The terminal gets a summary.",
      .example =
          "tolk inspect runs/transformer \"The dog sleeps.\" --against \"The cat sleeps.\" -o dog.html",
      .positionals = {.name = "MODEL", .max = 2},
      .options =
          {
              {.name = "output",
               .letter = 'o',
               .value = "FILE",
               .help = "Write a page or the numbers, by the file's extension."},
              {.name = "against", .value = "TEXT", .help = "Show a second sentence beside the first."},
              {.name = "target",
               .value = "TEXT",
               .help = "Follow this reference translation of TEXT, and give its cross-entropy."},
              {.name = "beam", .value = "N", .help = "How many hypotheses the search keeps; 1 is greedy."},
              {.name = "layer", .value = "N", .help = "Only this layer, counted from 1."},
              {.name = "head", .value = "N", .help = "Only this head, counted from 1."},
              from_option(),
              to_option(),
              prefix_option(),
              threads_option(),
          },
      .run = run_inspect,
  };
}

}  // namespace tolk
