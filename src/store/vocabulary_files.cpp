#include "store/vocabulary_files.h"

#include <climits>
#include <nlohmann/json.hpp>
#include <string>

#include "base/error.h"
#include "base/files.h"
#include "base/sha256.h"
#include "store/json.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

constexpr const char* only_vocabulary = "vocabulary";
constexpr const char* source_vocabulary = "source";
constexpr const char* target_vocabulary = "target";

fs::path sentencepiece_file(const fs::path& stem) { return stem.string() + ".spm"; }
fs::path piece_table_file(const fs::path& stem) { return stem.string() + ".json"; }

// These call visit(key, field) for each key of NAME.json, so that writing and reading agree.
void for_each_setting(ImportedPieces& settings, const auto& visit) {
  visit("start_id", settings.bos_id);
  visit("end_id", settings.eos_id);
  visit("unknown_id", settings.unknown_id);
  visit("special_ids", settings.special_ids);
  visit("banned_ids", settings.banned_ids);
  visit("language_tags", settings.language_tags);
  visit("clean_up_spaces", settings.clean_up_spaces);
  visit("language_codes", settings.language_codes);
  visit("pieces", settings.pieces);
}

void for_each_setting(WordPieces& settings, const auto& visit) {
  visit("lowercase", settings.lowercase);
  visit("strip_accents", settings.strip_accents);
  visit("split_chinese", settings.split_chinese);
  visit("padding", settings.padding);
  visit("unknown", settings.unknown);
  visit("start", settings.start);
  visit("end", settings.end);
  visit("mask", settings.mask);
  visit("pieces", settings.pieces);
}

std::string piece_table(const char* type, auto settings) {
  nlohmann::json table = {{"type", type}};
  for_each_setting(settings, [&](const char* key, const auto& field) { table[key] = field; });
  // Format 2 only adds the language codes, so a vocabulary without them stays in format 1.
  if (table["language_codes"].empty()) table.erase("language_codes");
  table["format"] = table.contains("language_codes") ? vocabulary_format : 1;
  return table.dump(1) + "\n";
}

// The text of NAME.json. Empty for tolk's own vocabularies, which need only NAME.spm.
std::string piece_table(const Vocabulary& vocabulary) {
  if (const WordPieces* pieces = vocabulary.wordpieces()) return piece_table("wordpiece", *pieces);
  if (const ImportedPieces* pieces = vocabulary.imported()) return piece_table("sentencepiece", *pieces);
  return "";
}

void write_vocabulary(const fs::path& stem, const Vocabulary& vocabulary) {
  if (vocabulary.wordpieces() == nullptr) write_file_atomically(sentencepiece_file(stem), vocabulary.bytes());
  if (const std::string table = piece_table(vocabulary); !table.empty())
    write_file_atomically(piece_table_file(stem), table);
}

Vocabulary parse_piece_table(const fs::path& stem, const nlohmann::json& table) {
  const std::string name = piece_table_file(stem).string();
  int format = 0;
  const auto read_field = [&](const char* key, auto& field) {
    if (format < 2 && key == std::string_view("language_codes")) return;
    if (!numbers_fit(table.at(key), INT_MIN, INT_MAX)) {
      throw Error("{} is damaged ({} has a fraction or a huge number). Copy or import the model again", name,
                  key);
    }
    table.at(key).get_to(field);
  };
  read_field("format", format);
  if (format > vocabulary_format) {
    throw Error("{} has format {}, but this tolk reads up to format {}. Use a newer tolk", name, format,
                vocabulary_format);
  }
  const auto read = [&](auto settings) {
    for_each_setting(settings, read_field);
    return settings;
  };
  const auto type = table.at("type").get<std::string>();
  if (type == "wordpiece") return {read(WordPieces()), name};
  if (type != "sentencepiece") throw Error("{} has the unknown type '{}'. Use a newer tolk", name, type);
  return {read(ImportedPieces{.model = read_model_file(sentencepiece_file(stem))}),
          sentencepiece_file(stem).string()};
}

Vocabulary read_stored_vocabulary(const fs::path& stem) {
  const fs::path table = piece_table_file(stem);
  if (!fs::exists(table))
    return {read_model_file(sentencepiece_file(stem)), sentencepiece_file(stem).string()};
  try {
    return parse_piece_table(stem, parse_model_json(read_model_file(table), table.string()));
  } catch (const nlohmann::json::exception& error) {
    throw Error("{} is damaged ({}). Copy or import the model again", table.string(), error.what());
  }
}

bool has_stored_vocabulary(const fs::path& stem) {
  return fs::exists(sentencepiece_file(stem)) || fs::exists(piece_table_file(stem));
}

}  // namespace

std::vector<fs::path> vocabulary_file_names() {
  std::vector<fs::path> names;
  for (const char* stem : {only_vocabulary, source_vocabulary, target_vocabulary})
    names.insert(names.end(), {sentencepiece_file(stem), piece_table_file(stem)});
  return names;
}

void save_vocabularies(const fs::path& folder, const Vocabularies& vocabularies) {
  // Files left by an interrupted call would be loaded in place of the new ones.
  for (const fs::path& name : vocabulary_file_names()) fs::remove(folder / name);
  if (vocabularies.source == vocabularies.target)
    return write_vocabulary(folder / only_vocabulary, vocabularies.source);
  write_vocabulary(folder / source_vocabulary, vocabularies.source);
  write_vocabulary(folder / target_vocabulary, vocabularies.target);
}

Vocabularies load_vocabularies(const fs::path& folder) {
  if (has_stored_vocabulary(folder / source_vocabulary) ||
      has_stored_vocabulary(folder / target_vocabulary)) {
    return {read_stored_vocabulary(folder / source_vocabulary),
            read_stored_vocabulary(folder / target_vocabulary)};
  }
  const Vocabulary shared = load_vocabulary(folder);
  return {shared, shared};
}

Vocabulary load_vocabulary(const fs::path& folder) {
  return read_stored_vocabulary(folder / only_vocabulary);
}

std::string vocabulary_hash(const Vocabulary& vocabulary) {
  return sha256(vocabulary.bytes() + piece_table(vocabulary));
}

}  // namespace tolk
