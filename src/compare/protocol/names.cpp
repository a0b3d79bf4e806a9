#include "compare/protocol/names.h"

#include <fmt/core.h>
#include <unicode/uchar.h>

#include <set>

#include "base/sha256.h"
#include "metrics/text.h"
#include "text/characters.h"

namespace tolk {
namespace {

std::string last_parts(const std::filesystem::path& path, int count) {
  const std::vector<std::filesystem::path> parts(path.begin(), path.end());
  std::filesystem::path tail;
  for (auto part = parts.end() - std::min<std::ptrdiff_t>(count, std::ssize(parts)); part != parts.end();
       ++part)
    tail /= *part;
  return tail;
}

}  // namespace

std::vector<std::string> short_names(const std::vector<std::filesystem::path>& paths) {
  std::vector<std::string> names;
  for (const std::filesystem::path& path : paths) {
    int count = 1;
    for (const std::filesystem::path& other : paths) {
      while (other.string() != path.string() && last_parts(other, count) == last_parts(path, count) &&
             count < std::distance(path.begin(), path.end())) {
        ++count;
      }
    }
    names.push_back(last_parts(path, count));
  }
  return names;
}

std::vector<std::string> unique_names(std::vector<std::string> names) {
  std::set<std::u32string> taken;
  for (std::string& name : names) {
    const std::string stem = name;
    for (int number = 2; !taken.insert(code_points(name, true)).second; ++number)
      name = fmt::format("{}-{}", stem, number);
  }
  return names;
}

std::vector<std::string> listed_paths(const std::string& list) {
  if (std::filesystem::exists(list)) return {list};
  std::vector<std::string> paths(1);
  for (const char letter : list) {
    if (letter == ',') {
      paths.emplace_back();
    } else {
      paths.back() += letter;
    }
  }
  return paths;
}

std::string file_name_for(std::string_view name) {
  constexpr std::size_t most_bytes = 120;
  std::string file;
  for_each_character(name, [&](UChar32 code, std::string_view bytes) {
    if (file.size() >= most_bytes) return;
    const bool letter = code >= 0 && (U_GET_GC_MASK(code) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0;
    if (letter || code == '_' || (code == '.' && !file.empty())) {
      file += bytes;
    } else if (!file.empty() && file.back() != '-') {
      file += '-';
    }
  });
  if (file.empty() || file.size() >= most_bytes) file += sha256(name).substr(0, 8);
  if (file.back() == '-') file.pop_back();
  return file;
}

}  // namespace tolk
