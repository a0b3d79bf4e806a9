#pragma once

#include <string>
#include <string_view>

// Language tags, as translators' files and users write them.
namespace tolk {

// For comparing: "pt-br" for "PT_BR", "sr-latin" for "sr@latin" and "de" for "deu". Safe to print.
std::string normal_tag(std::string_view tag);

// As BCP 47 writes it: "pt-BR" for "pt_br", "ru" for "rus" and "zh-Hans" for "cmn_Hans".
std::string canonical_tag(std::string_view tag);

// "pt" for "pt-br".
std::string_view tag_language(std::string_view normal);

// Whether two tags, in any spelling, differ at most in script or region, as "pt_BR" and "por-PT" do.
bool same_language(std::string_view one, std::string_view other);

// Whether a tag's language has a two-letter code. A longer one may be a group, such as Marian's "roa" or
// "fr+es".
bool is_one_language(std::string_view tag);

// Whether two normal tags may mean the same: "pt" and "pt-br" do, and so do "zh-hans" and "zh-cn", but
// "pt-pt" and "pt-br" do not. An empty one may mean any language.
bool tags_agree(std::string_view one, std::string_view other);

// The script that a tag names or implies: "Hant" for "zh-TW", and "Latn" for "de". Empty if it is unknown.
std::string likely_script(std::string_view tag);

// The token that asks a multilingual model for a target language: ">>pt-BR<<" for "pt_br", and back.
std::string target_token(std::string_view tag);
std::string language_of_target_token(std::string_view token);

// Between tags and English names: "German" for "de-AT", and "de" for "German", or empty for an unknown name.
std::string language_name(std::string_view tag);
std::string language_named(std::string_view name);

}  // namespace tolk
