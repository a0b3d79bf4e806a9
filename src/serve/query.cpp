#include "serve/query.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "text/unicode.h"

namespace tolk {
namespace {

Query query_of_direction(const Fields& fields, const Catalogue& catalogue) {
  const std::string source = fields.text("source").value_or("auto");
  const Languages wanted = {source == "auto" ? "" : source, fields.text("target").value_or("")};
  return {.direction = &catalogue.choose(wanted, fields.text("model")), .names_source = source != "auto"};
}

int read_alternatives(const Fields& fields) {
  const std::string text = fields.text("alternatives").value_or("0");
  int count = -1;
  if (is_ascii_number(text)) std::from_chars(text.data(), text.data() + text.size(), count);
  if (count >= 0 && count <= Query::most_alternatives) return count;
  throw HttpError(400, "alternatives must be a whole number from 0 to {}, not '{}'", Query::most_alternatives,
                  excerpt(text));
}

bool read_truth(const Fields& fields, const std::string& name) {
  const std::string text = fold_case(fields.text(name).value_or("false"));
  if (text == "true" || text == "1") return true;
  if (text == "false" || text == "0") return false;
  throw HttpError(400, "{} must be true or false, not '{}'", name, excerpt(text));
}

}  // namespace

Query read_text_query(const Fields& fields, const Catalogue& catalogue) {
  const Field* texts = fields.find("q");
  if (texts == nullptr || texts->file_name) throw HttpError(400, "q, the text to translate, is missing");
  Query query = query_of_direction(fields, catalogue);
  query.texts = texts->values;
  query.is_list = texts->is_list;
  query.alternatives = read_alternatives(fields);
  query.details = read_truth(fields, "details");
  const std::string format = fields.text("format").value_or("text");
  if (format != "text" && format != "html")
    throw HttpError(400, "format must be text or html, not '{}'. /translate_file takes other formats",
                    excerpt(format));
  if (format == "html") query.format = FileFormat::html;
  if (query.format && query.details) throw HttpError(400, "details are given only for the format text");
  return query;
}

std::vector<std::string> file_extensions() {
  return {".txt", ".html", ".htm", ".xhtml", ".md",    ".markdown", ".json",
          ".arb", ".po",   ".pot", ".xlf",   ".xliff", ".srt",      ".vtt"};
}

Query read_file_query(const Fields& fields, const Catalogue& catalogue) {
  const Field* file = fields.find("file");
  if (file == nullptr || !file->file_name || file->is_list)
    throw HttpError(400, "send one file, as the field `file` of a multipart form");
  Query query = query_of_direction(fields, catalogue);
  query.texts = file->values;
  const std::filesystem::path name = std::filesystem::path(*file->file_name).filename();
  query.file_name = name.string();
  const std::string extension = fold_case(name.extension().string());
  const std::vector<std::string> known = file_extensions();
  if (std::ranges::count(known, extension) == 0) {
    throw HttpError(400, "'{}' has none of the extensions that are translated: {}", excerpt(*query.file_name),
                    fmt::join(known, " "));
  }
  if (extension != ".txt") {
    query.format = document_format_of_extension(name);
    return query;
  }
  std::string& text = query.texts.front();
  if (!is_valid_utf8(text))
    throw HttpError(400, "'{}' is not UTF-8. Convert it first", excerpt(*query.file_name));
  if (constexpr std::string_view bom = "\xEF\xBB\xBF"; text.starts_with(bom)) text.erase(0, bom.size());
  return query;
}

Job Query::job() const {
  Job job = {.translators = &direction->model->translators, .settings = direction->settings};
  if (format) {
    job.texts = texts;
    // A string is UTF-8, whatever a <meta charset> in it says.
    job.document = {.encoding = file_name ? "" : "UTF-8",
                    .target_language = direction->languages.target,
                    .format = format,
                    .source_language = direction->languages.source};
    job.document->sets_language = !direction->languages.target.empty();
    return job;
  }
  for (const std::string& text : texts) {
    for (const std::string_view line : lines_to_translate(text)) job.texts.emplace_back(line);
    if (job.texts.size() > Fields::most_values)
      throw HttpError(413, "the request has more than {} lines. Send it in parts", Fields::most_values);
  }
  TranslationSettings& settings = job.settings;
  settings.n_best = 1 + alternatives;
  if (settings.beam) settings.beam = std::max(*settings.beam, settings.n_best);
  settings.tokens = details;
  settings.alignment = details && direction->model->aligns;
  return job;
}

Answer Query::answer(const JobResult& result) const {
  const ServedModel& model = *direction->model;
  std::vector<Answer> answers;
  std::span<const RecalledLine> lines = result.lines;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const std::span<const RecalledLine> own =
        lines.first(format ? 0 : lines_to_translate(texts[index]).size());
    lines = lines.subspan(own.size());
    Answer& answer = answers.emplace_back(format ? document_answer(result.documents[index])
                                                 : text_answer(texts[index], own, alternatives));
    // Plug-ins ask for alternatives whatever the format, and a document has none.
    if (format && alternatives > 0) answer["alternatives"] = Answer::array();
    if (!names_source && direction->has_languages())
      answer["detectedLanguage"] = assumed_language_answer(direction->languages.source);
    if (!details) continue;
    answer["details"] = {{"model", model.name}, {"seconds", result.seconds}};
    answer["details"].update(details_answer(own, model.translators.model().front().vocabularies.target));
  }
  return is_list ? list_answer(answers) : std::move(answers.front());
}

}  // namespace tolk
