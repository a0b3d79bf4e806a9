#include "translate/documents/document_files.h"

#include <algorithm>
#include <memory>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/counted.h"
#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/output.h"
#include "translate/documents/folder.h"
#include "translate/documents/review_file.h"
#include "translate/documents/reviews.h"
#include "translate/documents/source_document.h"
#include "translate/memory/memory.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

// The pages of a site share their menus and footers, which are translated once.
TranslateSegments remembering(const TranslateSegments& translate) {
  constexpr std::size_t most_texts = 50'000;
  using Known = std::unordered_map<std::string, std::pair<SourceSegment, Translation>>;
  return [&translate, known = std::make_shared<Known>()](std::span<const SourceSegment> sources) {
    if (known->size() > most_texts) known->clear();
    std::vector<Translation> translations(sources.size());
    std::vector<SourceSegment> missing;
    for (std::size_t index = 0; index < sources.size(); ++index) {
      const auto found = known->find(joined_text(sources[index].spans));
      if (found != known->end() && found->second.first == sources[index]) {
        translations[index] = found->second.second;
      } else {
        missing.push_back(sources[index]);
      }
    }
    std::vector<Translation> made = missing.empty() ? std::vector<Translation>() : translate(missing);
    for (std::size_t index = 0, next = 0; index < sources.size(); ++index) {
      if (!translations[index].candidates.empty()) continue;
      translations[index] = std::move(made.at(next++));
      known->try_emplace(joined_text(sources[index].spans), sources[index], translations[index]);
    }
    return translations;
  };
}

class FileTranslator {
 public:
  FileTranslator(const FileOptions& options, TranslateSegments translate, std::size_t window)
      : options_(options), translator_{std::move(translate), window, options.languages.source, &memory_} {
    if (!options.review.empty()) {
      translator_.review =
          &review_.emplace(options.review, options.document.target_language, options.document.redo);
      if (std::error_code missing; fs::exists(options.review, missing))
        memory_.add_file(options.review, {.is_quiet = true});
    }
    memory_.add_files(options.memories, options.languages, options.document.encoding);
  }

  void translate_file(const fs::path& input, const fs::path& destination) {
    const SourceDocument document(input, options_.document);
    if (review_ && has_review_states(document.format()))
      throw UsageError("PO and XLIFF files are reviewed themselves, so leave --review out.");
    Output output(destination);
    const KeptValues kept = options_.overwrite ? KeptValues() : guard(destination, document);
    document.translate(
        translator_, log_, [&](std::string_view bytes) { output.write(bytes); }, kept);
    output.close();
    if (review_) review_->write();
  }

  void translate_folder(const fs::path& input, const fs::path& destination) {
    OutputFolder output(destination, input);
    const std::vector<FolderFile> files =
        list_folder(input, {options_.document.format, options_.exclude,
                            !options_.document.columns.source.empty(), own_paths(destination)});
    refuse_to_replace_sources(input, destination, files);
    std::size_t failed = 0;
    std::size_t documents = 0;
    for (const FolderFile& file : files) {
      try {
        write_file(file, input, destination, output);
        documents += file.format ? 1 : 0;
      } catch (const Error& error) {
        log::info("error: {}", error.what());
        ++failed;
      }
    }
    if (const std::vector<std::string> orphans = output.finish(files); !orphans.empty()) {
      log::warn("{}: {} of an earlier run {} no source now, and {} left there:{}", destination.string(),
                counted(orphans.size(), "file"), orphans.size() == 1 ? "has" : "have",
                orphans.size() == 1 ? "is" : "are", listed_items(orphans));
    }
    log::info("{}: {} in {}; copied {}", input.string(), log_.totals(), counted(documents, "file"),
              counted(files.size() - failed - documents, "other file"));
    if (review_) review_->write();
    if (failed > 0) {
      throw Error(
          "{} of the {} files in {} {} not written. Mend what the log says of each, or leave it out with "
          "--exclude",
          failed, files.size(), input.string(), failed == 1 ? "was" : "were");
    }
  }

 private:
  // What this run reads or writes is no source, even if it lies among them, as docs/de does in docs.
  std::vector<fs::path> own_paths(const fs::path& destination) const {
    std::vector<fs::path> paths = options_.memories;
    paths.push_back(destination);
    if (review_) paths.push_back(options_.review);
    return paths;
  }

  // With -i site/en -o site, the translation of site/en/en/a.md would land on site/en/a.md.
  static void refuse_to_replace_sources(const fs::path& input, const fs::path& destination,
                                        const std::vector<FolderFile>& files) {
    std::set<fs::path> sources;
    for (const FolderFile& file : files) sources.insert(resolve_links(input / file.source));
    for (const FolderFile& file : files) {
      if (std::error_code missing; !fs::exists(destination / file.target, missing) ||
                                   !sources.contains(resolve_links(destination / file.target)))
        continue;
      throw Error("the output {} is the same file as an input. Write to another folder",
                  (destination / file.target).string());
    }
  }

  // Refuses an output whose reviewed translations would be lost, and returns those of JSON, which stay.
  KeptValues guard(const fs::path& output, const SourceDocument& document) const {
    refuse_to_replace_reviews(output, document.path(), document.options());
    if (document.format() != FileFormat::json) return {};
    return values_to_keep(output, document.path(), document.options(), review_ ? &*review_ : nullptr);
  }

  void write_file(const FolderFile& file, const fs::path& input, const fs::path& destination,
                  OutputFolder& output) {
    const bool is_guarded = !options_.overwrite && output.is_foreign(file.target);
    const fs::path target = destination / file.target;
    if (!file.format) {
      const std::string bytes = read_file(input / file.source);
      if (!is_guarded || read_file(target) == bytes) return output.write(file.target, bytes);
      return log::info("{} differs from its source and stays, since it may be localised.", target.string());
    }
    DocumentOptions options = options_.document;
    options.format = file.format;
    const SourceDocument document(input / file.source, options);
    // JSON keeps its values only until a review file has taken them over.
    const bool can_tell = has_review_states(*file.format) ||
                          (file.format == FileFormat::json &&
                           !(review_ && review_->follows_any_key((input / file.source).string())));
    if (is_guarded && !can_tell && read_file(target) != read_file(input / file.source)) {
      throw Error(
          "{} is not as tolk wrote it, so it may hold someone's work. Copy any corrections into {}. Then "
          "delete it, or add --overwrite",
          target.string(), review_ ? options_.review.string() : "a file for --memory");
    }
    const KeptValues kept = is_guarded && can_tell ? guard(target, document) : KeptValues();
    std::string bytes;
    document.translate(
        translator_, log_, [&](std::string_view part) { bytes += part; }, kept);
    // A review file has taken the kept values over. Without one, the next run must keep them again.
    output.write(file.target, bytes,
                 !(is_guarded && has_review_states(*file.format)) && (kept.values.empty() || review_));
  }

  const FileOptions& options_;
  Memory memory_;
  std::optional<ReviewFile> review_;
  DocumentTranslator translator_;
  DocumentLog log_;
};

}  // namespace

void translate_files(const fs::path& input, const fs::path& output, const FileOptions& options,
                     const TranslateSegments& translate, std::size_t window) {
  if (std::error_code missing; input != "-" && fs::is_directory(input, missing))
    return FileTranslator(options, remembering(translate), window).translate_folder(input, output);
  FileTranslator(options, translate, window).translate_file(input, output);
}

}  // namespace tolk
