#include "train/data/corpus_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "base/sha256.h"
#include "tolk/tolk.h"

namespace tolk {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TextPair, source, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DataHashes, train, valid)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CorpusSize, pairs, target_bytes, alphabet)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TextSummary, stamp, hashes, corpus_sizes, size, valid, test, notes)

namespace {

// Part of the cache key. Raise it when reading, cleaning or encoding changes its results.
constexpr int cache_format = 5;

std::string short_hash(const std::string& text) { return sha256(text).substr(0, 16); }

// Whether an entry holds vocabularies or ids, finished or half-written.
bool is_made_from_text(std::string_view name) {
  if (name.starts_with('.')) name.remove_prefix(1);
  return name.starts_with("vocabulary-") || name.starts_with("ids-");
}

// CBOR, since JSON would refuse a file's name that is not UTF-8.
void write_record(const std::filesystem::path& file, const nlohmann::json& record) {
  std::string bytes;
  nlohmann::json::to_cbor(record, bytes);
  write_file_atomically(file, bytes);
}

template <class Record>
Record read_record(const std::filesystem::path& file) {
  try {
    return nlohmann::json::from_cbor(read_file(file)).get<Record>();
  } catch (const nlohmann::json::exception&) {
    throw Error("{} is damaged", file.string());
  }
}

// Nothing if `path` is missing, or if reading it fails.
auto read_entry(const std::filesystem::path& path, const auto& read) -> std::optional<decltype(read())> {
  if (!std::filesystem::exists(path)) return std::nullopt;
  try {
    return read();
  } catch (const Error& damage) {
    log::warn("making a part of the cache again: {}", damage.what());
    return std::nullopt;
  }
}

}  // namespace

std::optional<std::string> stamp_of(const std::vector<DataFile>& files) {
  std::string stamp;
  for (const DataFile& file : files) {
    struct stat status {};
    if (stat(local_path(file).c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    // Tools such as cp -p restore the mtime, but none can set the ctime.
    stamp += fmt::format("{} {}.{} {}.{}\n", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                         status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return stamp;
}

std::filesystem::path CorpusCache::folder_for(const std::string& settings) {
  return user_cache_folder() / "tolk" /
         short_hash(fmt::format("{} {} {}", version(), cache_format, settings));
}

std::optional<CorpusCache> CorpusCache::open(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  if (access(folder.c_str(), W_OK) == 0) return CorpusCache(folder);
  log::warn(
      "cannot write {}, so the corpus is held in memory, and encoded again at each start. Set XDG_CACHE_HOME "
      "to a folder that can be written.",
      folder.string());
  return std::nullopt;
}

CorpusCache::CorpusCache(std::filesystem::path folder)
    : folder_(std::move(folder)), lock_(folder_, O_RDONLY | O_DIRECTORY) {
  if (lock_.try_lock()) return;
  log::info("Waiting for another process that prepares the same data in {}", folder_.string());
  lock_.lock();
}

std::optional<TextSummary> CorpusCache::summary() const {
  const std::filesystem::path file = folder_ / "summary.cbor";
  return read_entry(file, [&] { return read_record<TextSummary>(file); });
}

void CorpusCache::save(const TextSummary& summary) const {
  const std::optional<TextSummary> before = this->summary();
  if (!before || before->hashes.train != summary.hashes.train ||
      before->corpus_sizes != summary.corpus_sizes) {
    for (const std::filesystem::path& entry : folder_entries(folder_)) {
      if (is_made_from_text(entry.filename().string())) std::filesystem::remove_all(entry);
    }
  }
  write_record(folder_ / "summary.cbor", summary);
}

Vocabularies CorpusCache::vocabularies(const std::string& settings,
                                       const std::function<Vocabularies()>& learn) const {
  const std::filesystem::path path = folder_ / ("vocabulary-" + short_hash(settings));
  if (const auto stored = read_entry(path, [&] { return load_vocabularies(path); })) return *stored;
  Vocabularies learned = learn();
  write_folder(path, [&](const std::filesystem::path& staging) { save_vocabularies(staging, learned); });
  return learned;
}

EncodedCorpus CorpusCache::ids(const std::string& settings,
                               const std::function<void(const ByteSink&)>& encode) const {
  const std::filesystem::path path = folder_ / ("ids-" + short_hash(settings));
  const std::filesystem::path notes = path.string() + ".cbor";
  std::optional<EncodedCorpus> stored = read_entry(path, [&] {
    EncodedCorpus corpus(File(path, O_RDONLY));
    for (const std::string& note : read_record<std::vector<std::string>>(notes)) log::line(note);
    return corpus;
  });
  if (stored) return std::move(*stored);

  StagedFile file(path);
  const log::Transcript transcript;
  encode([&](std::string_view bytes) { file.write(bytes); });
  write_record(notes, transcript.lines());
  file.commit();
  return EncodedCorpus(File(path, O_RDONLY));
}

}  // namespace tolk
