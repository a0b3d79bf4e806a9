#include "train/data/teacher.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/sha256.h"
#include "store/shortlist.h"
#include "text/language_tags.h"
#include "text/unicode.h"
#include "train/run/run_folder.h"
#include "train/run/run_log.h"
#include "translate/target_language.h"
#include "translate/translator.h"

namespace tolk {
namespace {

using TextBlock = std::vector<std::string>;

// Part of the cache key. tolk's version is not, since a run can only be resumed on the very same text.
constexpr int teacher_cache_format = 1;
constexpr std::size_t block_lines = 1000;

std::string direction_in_words(const std::string& source, const std::string& target) {
  return fmt::format("{} into {}", source.empty() ? "its source" : source, target);
}

bool is_in_unfinished_run(const std::filesystem::path& model_folder) {
  const std::filesystem::path model = std::filesystem::canonical(model_folder);
  const RunFolder run = RunFolder::unlocked(model.parent_path());
  return run.model() == model && std::filesystem::exists(run.metrics()) &&
         !read_run_log(run.metrics()).finished;
}

// The teacher, set to translate in the direction that is `wanted`.
StoredModel load_teacher(const Teacher& teacher, const Languages& wanted, const std::string& key,
                         int threads) {
  if (std::error_code unreadable; !std::filesystem::exists(teacher.model, unreadable))
    throw Error("{}.teacher: there is no model {}. Train or import it first.", key, teacher.model.string());
  StoredModel model =
      load_model(teacher.model, teacher.architectures, InferenceOptions{teacher.precision, threads});
  if (is_in_unfinished_run(model.folder)) {
    log::warn(
        "{}: the teacher {} has not finished training, so its best model so far is used. If it trains on, "
        "this run cannot be resumed. Wait for it, or name a copy of {}.",
        key, teacher.model.string(), model.folder.string());
  }
  const std::vector<LanguageTask> tasks = tasks_of(model);
  if (wanted.target.empty() && model.config.prefix.empty() && tasks.size() > 1) {
    throw Error("{}: {} translates in several directions. Give the corpus its languages, such as [en, de].",
                key, teacher.model.string());
  }
  if (wanted.target.empty() || tasks.empty()) {
    log::info("{}: the teacher's direction is not checked, since {} no languages", key,
              tasks.empty() ? "it records" : "the recipe names");
    return model;
  }
  if (const std::optional<LanguageTask> task = find_task(model, wanted)) {
    set_task(model, *task);
    return model;
  }
  std::set<std::string> offered;
  for (const LanguageTask& task : tasks)
    offered.insert(direction_in_words(task.source_language, task.target_language));
  throw Error(
      "{}: the teacher must translate {}, but {} translates {}. Name another teacher, or the other side.",
      key, direction_in_words(wanted.source, wanted.target), teacher.model.string(),
      fmt::join(offered, ", "));
}

// A hash of all that shapes the teacher's output.
std::string teacher_hash(const StoredModel& model, const Teacher& teacher) {
  const ModelConfig& config = model.config;
  Sha256 hash;
  hash.add(fmt::format("{} {} {} {}\n", teacher_cache_format, config.source_language, config.target_language,
                       config.prefix));
  hash.add(fmt::format("{} {}\n", teacher.beam.value_or(config.decoding.beam),
                       static_cast<int>(teacher.precision.value_or(model_precision(model.folder)))));
  if (!teacher.protect) hash.add("unprotected\n");
  for (const DataFile& file : teacher_files(teacher)) hash.add(MappedFile(File(file.path, O_RDONLY)).bytes());
  return hash.finish();
}

// One teacher's translations, a file for each block. The folder is locked while this lives, so that another
// process waits and then finds them done.
class TranslationCache {
 public:
  explicit TranslationCache(const std::string& hash)
      : folder_(user_cache_folder() / "tolk" / ("teacher-" + hash.substr(0, 16))) {
    std::error_code ignored;
    std::filesystem::create_directories(folder_, ignored);
    if (access(folder_.c_str(), W_OK) != 0) {
      throw Error(
          "cannot write {}, where the teacher's translations are kept. Set XDG_CACHE_HOME to a folder that "
          "can be written.",
          folder_.string());
    }
    if (lock_.emplace(folder_, O_RDONLY | O_DIRECTORY).try_lock()) return;
    log::line(fmt::format("Waiting for another process that uses the same teacher in {}", folder_.string()));
    lock_->lock();
  }

  const std::filesystem::path& folder() const { return folder_; }

  // Nothing if the block is missing or damaged.
  std::optional<TextBlock> find(const TextBlock& lines) const {
    if (!std::filesystem::exists(file_of(lines))) return std::nullopt;
    const std::string text = read_file(file_of(lines));
    TextBlock translations;
    for (std::size_t begin = 0, end = 0; (end = text.find('\n', begin)) != std::string::npos; begin = end + 1)
      translations.push_back(text.substr(begin, end - begin));
    if (translations.size() == lines.size() && is_valid_utf8(text)) return translations;
    log::warn("making a part of the cache again: {} is damaged", file_of(lines).string());
    return std::nullopt;
  }

  void save(const TextBlock& lines, const TextBlock& translations) const {
    write_file_atomically(file_of(lines), text_of(translations));
  }

 private:
  static std::string text_of(const TextBlock& lines) { return fmt::format("{}\n", fmt::join(lines, "\n")); }

  std::filesystem::path file_of(const TextBlock& lines) const {
    return folder_ / (sha256(text_of(lines)).substr(0, 32) + ".txt");
  }

  std::filesystem::path folder_;
  std::optional<File> lock_;
};

// Of the lines that were translated, and not found in the cache.
struct FlagCounts {
  std::size_t lines = 0;
  std::size_t fallbacks = 0;
};

// A translation that ran into the length limit is most often a loop, and is left empty.
TextBlock translate_block(Translator& translator, const TextBlock& lines, FlagCounts& counts) {
  TextBlock texts;
  for (const Translation& translation : translator.translate(lines)) {
    const Candidate& best = translation.best();
    texts.push_back(best.complete ? best.text : "");
    ++counts.lines;
    if (std::ranges::count(best.flags, Flag::Kind::fallback, &Flag::kind) > 0) ++counts.fallbacks;
  }
  return texts;
}

void warn_of_fallbacks(FlagCounts counts, const std::string& key) {
  if (5 * counts.fallbacks <= counts.lines) return;
  log::warn(
      "{}: tolk had to mend placeholders, tags or numbers in {} of the teacher's {} new translations, and "
      "the model will learn from those. If `tolk translate --protect never` does better with this teacher, "
      "give the corpus `protect: never`.",
      key, counts.fallbacks, counts.lines);
}

// A MonolingualFile has its lines on one side of the pairs, and nothing on the other.
void for_each_text_block(const PairSpool& text, const std::function<void(const TextBlock&)>& visit) {
  TextBlock block;
  text.for_each([&](const TextPair& pair) {
    block.push_back(pair.source + pair.target);
    if (block.size() == block_lines) visit(std::exchange(block, {}));
  });
  if (!block.empty()) visit(block);
}

}  // namespace

void read_taught_corpus(const DataRecipe& recipe, std::size_t index, int threads, const PairSink& sink) {
  const std::string key = fmt::format("data.train[{}]", index);
  const Teacher& teacher = recipe.roles[index].teacher.value();
  const bool backwards = std::get<MonolingualFile>(recipe.train[index]).is_target;
  Languages direction = recipe.directions[recipe.roles[index].direction];
  if (backwards) std::swap(direction.source, direction.target);

  // The whole file is read first, so that a bad byte at its end does not come to light after hours.
  PairSpool text(TextPairs{});
  read_corpus(recipe.train[index], recipe.read, [&](const TextPair& pair) {
    if (!is_blank(pair.source) || !is_blank(pair.target)) text.add(pair);
  });
  const StoredModel model = load_teacher(teacher, direction, key, threads);
  TranslatorOptions options = translator_options(model.config, threads);
  options.decoding.beam = teacher.beam.value_or(options.decoding.beam);
  options.protect = teacher.protect;
  Translator translator(*model.model, model.vocabularies, options);
  const TranslationCache cache(teacher_hash(model, teacher));

  std::optional<Progress> progress;
  std::size_t done = 0;
  std::size_t unfinished = 0;
  FlagCounts flagged;
  const auto share_done = [&] { return static_cast<double>(done) / static_cast<double>(text.size()); };
  for_each_text_block(text, [&](const TextBlock& lines) {
    std::optional<TextBlock> translations = cache.find(lines);
    if (!translations) {
      if (!progress) {
        log::line(fmt::format("{}: translating {} of {} lines with {}", key, text.size() - done, text.size(),
                              teacher.model.string()));
        progress.emplace("Teacher", share_done());
      }
      translations = translate_block(translator, lines, flagged);
      cache.save(lines, *translations);
    }
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const std::string& written = (*translations)[line];
      unfinished += written.empty() ? 1 : 0;
      if (!written.empty()) sink(backwards ? TextPair{written, lines[line]} : TextPair{lines[line], written});
    }
    done += lines.size();
    if (progress) progress->show(share_done());
  });
  progress.reset();
  log::info("{}: the teacher's {} translations are cached in {}", key, done, cache.folder().string());
  warn_of_fallbacks(flagged, key);
  if (unfinished == 0) return;
  if (unfinished == done) {
    throw Error(
        "{}: every translation by {} reached its length limit. Train it for longer, or name another teacher.",
        key, teacher.model.string());
  }
  log::info("{}: dropped {} of them that reached the teacher's length limit", key, unfinished);
}

std::vector<DataFile> teacher_files(const Teacher& teacher) {
  std::vector<DataFile> files;
  if (std::error_code unreadable; !std::filesystem::exists(teacher.model, unreadable))
    return {{teacher.model}};
  const std::filesystem::path folder = find_model_folder(teacher.model);
  std::vector<std::filesystem::path> names = vocabulary_file_names();
  names.insert(names.end(), {"config.yaml", weights_file, shortlist_file});
  for (const std::filesystem::path& name : names) {
    if (std::filesystem::exists(folder / name)) files.push_back({folder / name});
  }
  return files;
}

}  // namespace tolk
