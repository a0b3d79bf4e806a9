#include "base/environment.h"

#include <cstdlib>

namespace tolk {

std::string environment(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

std::filesystem::path user_cache_folder() {
  return environment("XDG_CACHE_HOME", environment("HOME", ".") + "/.cache");
}

}  // namespace tolk
