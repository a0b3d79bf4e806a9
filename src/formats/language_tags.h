#pragma once

#include <string>
#include <string_view>

// The codes by which translators' files name their languages.
namespace tolk {

// "pt-br" for "PT_BR", "sr-latin" for "sr@latin" and "de" for "deu". Safe to print.
std::string normal_tag(std::string_view tag);

// "pt" for "pt-br".
std::string_view tag_language(std::string_view normal);

// Whether two normal tags may mean the same: "pt" and "pt-br" do, "pt-pt" and "pt-br" do not. An empty one
// may mean any language.
bool tags_agree(std::string_view one, std::string_view other);

}  // namespace tolk
