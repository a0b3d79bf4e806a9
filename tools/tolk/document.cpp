#include "document.h"

#include "base/error.h"
#include "formats/io/byte_source.h"
#include "input_format.h"
#include "line_stream.h"
#include "text/unicode.h"
#include "translate/documents/document_files.h"

namespace tolk {
namespace {

Columns named_keys(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.text("columns");
  if (!text) return {};
  const std::vector<std::string_view> keys = split_at_any(*text, ",");
  if (keys.empty() || keys.size() > 2 || std::ranges::any_of(keys, is_blank))
    throw UsageError(
        "--columns takes the key to translate, or that and the one to fill, such as en,de, and not '{}'",
        *text);
  return {std::string(trim(keys.front())), keys.size() == 2 ? std::string(trim(keys.back())) : ""};
}

}  // namespace

bool translates_document(const Arguments& arguments) {
  const std::string path = arguments.text("input").value_or("-");
  const std::string input = input_name(path);
  std::error_code missing;
  const bool is_folder = path != "-" && std::filesystem::is_directory(path, missing);
  const FileFormat format = is_folder ? FileFormat::text : format_to_translate(arguments);
  if (!named_keys(arguments).source.empty() && !is_folder && format != FileFormat::jsonl)
    throw UsageError("--columns picks a key of JSON Lines. If {} is that, add --input-format jsonl.", input);
  if (arguments.flag("exclude") && !is_folder)
    throw UsageError("--exclude is for a folder, and {} is none.", input);
  if (!is_folder && format == FileFormat::text && !arguments.flag("review")) return false;
  if (arguments.text("format").value_or("text") != "text" || arguments.integer("n-best").value_or(1) > 1 ||
      arguments.flag("tokens") || arguments.flag("alignment")) {
    throw UsageError(
        "{} comes back as the same kind of file, which has no room for --format, --n-best, --tokens or "
        "--alignment.",
        input);
  }
  return true;
}

std::vector<std::filesystem::path> named_memories(const Arguments& arguments) {
  return {arguments.texts("memory").begin(), arguments.texts("memory").end()};
}

void translate_document(const Arguments& arguments, Translator& translator,
                        const TranslatorOptions& options) {
  const FileOptions files = {.document = {.encoding = arguments.encoding(),
                                          .target_language = options.languages.target,
                                          .format = named_format(arguments),
                                          .sets_language = arguments.flag("to"),
                                          .redo = arguments.flag("redo"),
                                          .columns = named_keys(arguments),
                                          .source_language = options.languages.source},
                             .languages = options.languages,
                             .overwrite = arguments.flag("overwrite"),
                             .memories = named_memories(arguments),
                             .review = arguments.text("review").value_or(""),
                             .exclude = arguments.texts("exclude")};
  translate_files(
      arguments.text("input").value_or("-"), arguments.text("output").value_or("-"), files,
      [&](std::span<const SourceSegment> sources) { return translator.translate_segments(sources); },
      window_bytes(static_cast<std::size_t>(options.batch_tokens) * options.threads));
}

}  // namespace tolk
