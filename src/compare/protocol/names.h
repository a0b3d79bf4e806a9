#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tolk {

// A short name for each path: its last part, after as many folders as it takes to tell it from the others.
// Equal paths get equal names.
std::vector<std::string> short_names(const std::vector<std::filesystem::path>& paths);

// Makes the names unique by appending "-2", "-3" and so on. It ignores case, as some file systems do.
std::vector<std::string> unique_names(std::vector<std::string> names);

// The paths of a list such as "a,b,c". A list that is itself the path of a file stays whole.
std::vector<std::string> listed_paths(const std::string& list);

// `name` as a file name that needs no quoting.
std::string file_name_for(std::string_view name);

// A unique file name for each of `all`, made from its member `name`.
template <class Named>
std::vector<std::string> file_names_of(const std::vector<Named>& all) {
  std::vector<std::string> names;
  for (const Named& one : all) names.push_back(file_name_for(one.name));
  return unique_names(names);
}

}  // namespace tolk
