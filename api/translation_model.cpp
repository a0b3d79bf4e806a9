#include <algorithm>

#include "arguments.h"
#include "base/error.h"
#include "tolk/tolk.h"
#include "translate/documents/document_files.h"
#include "translate/documents/document_text.h"
#include "translate/memory/recalled_lines.h"
#include "translate/output/warnings.h"
#include "translate/target_language.h"
#include "translate/translator_pool.h"

namespace tolk {
namespace {

// Hands `take` each line's translation, with the line's number. Only a window of lines is translated at a
// time, so that scratch memory does not grow with their number.
void translate_lines(const TranslatorPool& pool, const std::vector<std::string>& lines,
                     const TranslationSettings& settings,
                     const std::function<void(const RecalledLine&, std::size_t line)>& take) {
  check_text(lines, "lines");
  pool.use(settings, InputKind::lines, [&](Translator& translator, const Memory& memory) {
    const std::size_t window = std::size_t{1024} * translator.options().threads;
    std::size_t translated = 0;  // by the model, whose samples depend on a line's place
    for (std::size_t done = 0; done < lines.size();) {
      const auto part = std::span(lines).subspan(done, std::min(window, lines.size() - done));
      const auto translate = [&](std::span<const std::string> missing) {
        return translator.translate(missing, std::exchange(translated, translated + missing.size()));
      };
      for (const RecalledLine& line : translate_with_memory(part, memory, translate)) take(line, ++done);
    }
  });
}

TranslationFlag public_flag(const Flag& flag, std::size_t line) {
  return {std::string(flag_name(flag.kind)), flag.message, line};
}

DetailedTranslation public_translation(const RecalledLine& recalled, std::size_t line) {
  const Translation& translation = recalled.translation;
  DetailedTranslation detailed = {.source_words = translation.alignment.source_words,
                                  .target_words = translation.alignment.target_words,
                                  .alignment = translation.alignment.links,
                                  .memory = recalled.memory};
  for (const Candidate& one : translation.candidates) {
    detailed.n_best.push_back({one.text, one.score, one.rank_score, one.mean_score, one.complete});
    for (const Flag& flag : one.flags) detailed.n_best.back().flags.push_back(public_flag(flag, line));
  }
  for (const ChosenToken& token : translation.tokens)
    detailed.tokens.emplace_back(token.piece, token.probability);
  return detailed;
}

DocumentOptions document_options(const DocumentSettings& document, const TranslationSettings& settings,
                                 const Languages& languages) {
  if (settings.n_best > 1 || settings.tokens || settings.alignment)
    throw UsageError("a document has no room for n_best, tokens or alignment. Leave them out");
  DocumentOptions options = {.encoding = document.encoding, .target_language = languages.target};
  options.sets_language = settings.to.has_value();
  options.redo = document.redo;
  options.source_language = languages.source;
  const std::vector<std::string>& keys = document.columns;
  if (keys.size() > 2) throw UsageError("columns takes the key to translate, or that and the one to fill");
  if (!keys.empty()) options.columns = {keys.front(), keys.size() == 2 ? keys.back() : ""};
  if (!document.input_format.empty()) {
    place_of_choice(document.input_format, format_names(FileUse::translation), "input_format");
    options.format = format_named(document.input_format);
  }
  return options;
}

TranslateSegments segments_by(Translator& translator) {
  return [&](std::span<const SourceSegment> sources) { return translator.translate_segments(sources); };
}

}  // namespace

struct TranslationModel::Loaded : TranslatorPool {
  using TranslatorPool::TranslatorPool;
};

TranslationModel::TranslationModel(const std::filesystem::path& path, const LoadOptions& options)
    : TranslationModel(ensemble({path}, options)) {}

TranslationModel TranslationModel::ensemble(const std::vector<std::filesystem::path>& paths,
                                            const LoadOptions& options) {
  TranslationModel model;
  model.loaded_ =
      std::make_shared<const Loaded>(LoadedModel(paths, known_architectures(), inference_options(options)));
  return model;
}

std::vector<std::pair<std::string, std::string>> TranslationModel::language_pairs() const {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const LanguageTask& task : tasks_of(loaded_->model().front())) {
    const std::pair pair(task.source_language, task.target_language);
    if (std::ranges::count(pairs, pair) == 0) pairs.push_back(pair);
  }
  return pairs;
}

std::vector<TranslatedLine> TranslationModel::translate(const std::vector<std::string>& lines,
                                                        const TranslateOptions& options) const {
  Warnings warnings("the batch");
  std::vector<TranslatedLine> results;
  translate_lines(*loaded_, lines, options, [&](const RecalledLine& recalled, std::size_t line) {
    const Candidate& best = recalled.translation.best();
    results.push_back({best.text, best.score, best.complete});
    warnings.note(best.flags, line);
  });
  warnings.summarise();
  return results;
}

std::vector<DetailedTranslation> TranslationModel::translate_in_detail(
    const std::vector<std::string>& lines, const TranslationSettings& settings) const {
  std::vector<DetailedTranslation> results;
  translate_lines(*loaded_, lines, settings, [&](const RecalledLine& recalled, std::size_t line) {
    results.push_back(public_translation(recalled, line));
  });
  return results;
}

DocumentTranslation TranslationModel::translate_document(std::string_view bytes,
                                                         const DocumentSettings& document,
                                                         const TranslationSettings& settings) const {
  DocumentTranslation result;
  loaded_->use(settings, InputKind::document, [&](Translator& translator, const Memory& memory) {
    TranslatedDocument translated =
        translate_document_text(bytes, document_options(document, settings, translator.options().languages),
                                segments_by(translator), &memory);
    result.bytes = std::move(translated.text);
    for (const DocumentFlag& flag : translated.flags)
      result.flags.push_back(public_flag(flag.flag, flag.line));
    for (const DocumentWarning& warning : translated.warnings)
      result.flags.push_back({"warning", warning.message, warning.line});
  });
  return result;
}

void TranslationModel::translate_file(const std::filesystem::path& input, const std::filesystem::path& output,
                                      const DocumentSettings& document,
                                      const TranslationSettings& settings) const {
  // translate_files() reads the memories itself, after the review file.
  TranslationSettings without_memory = settings;
  without_memory.memory.clear();
  loaded_->use(without_memory, InputKind::document, [&](Translator& translator, const Memory&) {
    const Languages& languages = translator.options().languages;
    translate_files(input, output,
                    {.document = document_options(document, settings, languages),
                     .languages = languages,
                     .overwrite = document.overwrite,
                     .memories = settings.memory,
                     .review = document.review,
                     .exclude = document.exclude},
                    segments_by(translator), DocumentTranslator().window);
  });
}

std::vector<double> TranslationModel::score(const std::vector<std::string>& sources,
                                            const std::vector<std::string>& targets,
                                            const TranslationSettings& settings) const {
  if (sources.size() != targets.size())
    throw UsageError("there are {} sources, but {} targets. Give one for each", sources.size(),
                     targets.size());
  check_text(sources, "sources");
  check_text(targets, "targets");
  TextPairs pairs;
  for (const std::string& source : sources) pairs.push_back({source, targets[pairs.size()]});
  std::vector<double> scores;
  loaded_->use(settings, InputKind::lines, [&](Translator& translator, const Memory&) {
    check_scored_sources(pairs, "the batch", with_direction(loaded_->model().front(), settings));
    scores = translator.score(std::move(pairs));
  });
  return scores;
}

}  // namespace tolk
