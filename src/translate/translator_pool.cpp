#include "translate/translator_pool.h"

#include <algorithm>

namespace tolk {

std::vector<std::filesystem::path> files_of(const TranslationSettings& settings) {
  std::vector<std::filesystem::path> files = settings.memory;
  if (!settings.glossary.empty()) files.push_back(settings.glossary);
  return files;
}

// A Translator whose work has thrown is not kept.
void TranslatorPool::use(const TranslationSettings& settings, InputKind kind, const Work& work) const {
  constexpr std::size_t most_idle = 8;
  Key key = {settings, kind};
  for (const std::filesystem::path& file : files_of(settings)) {
    std::error_code unreadable;  // Reading the file then tells why.
    key.files.emplace_back(std::filesystem::last_write_time(file, unreadable),
                           std::filesystem::file_size(file, unreadable));
  }
  std::list<Entry> lent;
  std::unique_lock lock(mutex_);
  if (const auto found = std::ranges::find(idle_, key, &Entry::key); found != idle_.end())
    lent.splice(lent.end(), idle_, found);
  lock.unlock();
  if (lent.empty()) {
    lent.push_back({std::move(key), model_.translator(settings, kind)});
    lent.front().memory.add_files(settings.memory, lent.front().translator.options().languages,
                                  settings.encoding);
  }
  work(lent.front().translator, lent.front().memory);
  lock.lock();
  idle_.splice(idle_.begin(), lent);
  if (idle_.size() > most_idle) idle_.pop_back();
}

}  // namespace tolk
