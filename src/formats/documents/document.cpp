#include "formats/documents/document.h"

#include <fmt/core.h>

#include "formats/io/lines.h"
#include "text/language_tags.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Each line is a text, and keeps its indent and its end.
void read_text_document(const std::filesystem::path& path, const DocumentOptions& options,
                        DocumentSink& sink) {
  LineReader lines(path, options.encoding, LineEnds::lf_or_cr);
  while (const std::optional<std::string> line = lines.next()) {
    if (lines.line_number() == 1 && !lines.bom_encoding().empty()) sink.encode_as(lines.bom_encoding(), true);
    if (has_letter(*line)) {
      sink.translate({.line = lines.line_number(),
                      .sources = {{.spans = {{.text = *line}}, .in_document = true}},
                      .write = [](std::span<const Segment> translations, const ReviewNote& /*note*/) {
                        return line_breaks_to_spaces(joined_text(translations.front()));
                      }});
    } else {
      sink.keep(*line);
    }
    sink.keep(lines.line_end());
  }
}

auto document_reader(FileFormat format) {
  switch (format) {
    case FileFormat::po:
      return &read_po_document;
    case FileFormat::xliff:
      return &read_xliff_document;
    case FileFormat::srt:
    case FileFormat::vtt:
      return &read_subtitles;
    case FileFormat::html:
      return &read_html_document;
    case FileFormat::markdown:
      return &read_markdown_document;
    case FileFormat::json:
      return &read_json_document;
    case FileFormat::jsonl:
      return &read_json_lines_document;
    default:
      return &read_text_document;
  }
}

}  // namespace

void read_document(const std::filesystem::path& path, const DocumentOptions& options, DocumentSink& sink) {
  document_reader(input_format(path, options.format, FileUse::translation))(path, options, sink);
}

bool renames_language(std::string_view named, std::size_t line, const DocumentOptions& options,
                      DocumentSink& sink) {
  const std::string& target = options.target_language;
  if (target.empty() || named.empty() || named.find_first_of("{<") < named.size()) return false;
  if (options.sets_language) return normal_tag(named) != normal_tag(target);
  if (!same_language(named, target)) {
    sink.keeps_language(
        line, fmt::format("the translation will still say that it is in {}. --to {} changes that too.",
                          excerpt(named), target));
  }
  return false;
}

void check_source_language(std::string_view named, std::size_t line, const DocumentOptions& options,
                           DocumentSink& sink) {
  const std::string& expected = options.source_language;
  if (named.empty() || !is_one_language(expected) || same_language(named, expected)) return;
  sink.warn(line, fmt::format("the file says that its sources are in {}, but the model translates from {}. "
                              "Choose with --from, or use another model.",
                              canonical_tag(named), expected));
}

bool takes_target_language(std::string_view named, std::size_t line, const DocumentOptions& options,
                           DocumentSink& sink) {
  const std::string asked = normal_tag(named);
  const std::string written = normal_tag(options.target_language);
  if (asked.empty() || written.empty()) return !written.empty();
  if (options.sets_language && !tags_agree(asked, written)) {
    sink.change_language(line, canonical_tag(named));
    return true;
  }
  if (tag_language(asked) != tag_language(written)) {
    sink.warn(
        line,
        fmt::format("the file asks for translations into {}, but the model's are into {}. Choose with --to.",
                    canonical_tag(named), options.target_language));
  }
  return false;
}

}  // namespace tolk
