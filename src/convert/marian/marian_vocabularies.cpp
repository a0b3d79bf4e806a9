#include "convert/marian/marian_vocabularies.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/yaml.h"
#include "store/json.h"
#include "text/unicode.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

// The paths in the decoder's settings are often those of the machine that trained the model, so a file of
// that name beside the model comes first.
std::vector<fs::path> find_vocabulary_files(const fs::path& model) {
  const fs::path folder = folder_of(model);
  std::vector<fs::path> files;
  for (const fs::path name : read_decoder_settings(model).texts("vocabs", {})) {
    const std::vector<fs::path> places = {folder / name.filename(), folder / name, name};
    const auto found = std::ranges::find_if(places, [](const fs::path& place) {
      std::error_code unreadable;
      return fs::exists(place, unreadable);
    });
    if (found == places.end())
      throw Error("the vocabulary {} is not beside {}. Name it with --vocabulary FILE.", name.string(),
                  model.string());
    files.push_back(*found);
  }
  if (!files.empty()) return files;
  std::ranges::copy_if(folder_entries(folder), std::back_inserter(files),
                       [](const fs::path& entry) { return entry.extension() == ".spm"; });
  if (files.size() == 1) return files;
  throw Error(
      "{} has no decoder.yml beside it, and {} .spm files. Name its vocabulary with --vocabulary FILE, or "
      "give that twice, for the source and the target.",
      model.string(), files.size());
}

// A vocabulary is far larger than Section would read.
std::vector<std::string> read_piece_ids(const fs::path& file, int size) {
  std::vector<std::string> pieces;
  try {
    const YAML::Node ids = YAML::Load(read_model_file(file));
    if (!ids.IsMap()) throw Error("{} must hold lines of the form \"piece: id\".", file.string());
    for (const auto& entry : ids) {
      const auto piece = entry.first.as<std::string>();
      const int id = entry.second.as<int>();
      if (id >= 0 && id < size && id >= std::ssize(pieces)) pieces.resize(id + 1);
      if (id < 0 || id >= size || !pieces[id].empty() || !is_valid_utf8(piece)) {
        throw Error(
            "{}:{}: the piece must be UTF-8, with an id of its own under {}. Use the files that were saved "
            "together.",
            file.string(), entry.first.Mark().line + 1, size);
      }
      pieces[id] = piece;
    }
  } catch (const YAML::Exception& error) {
    throw Error("{}:{}: {}. Name a vocabulary that Marian wrote.", file.string(), error.mark.line + 1,
                error.msg);
  }
  return pieces;
}

// `side` is "source" or "target".
Vocabulary read_marian_vocabulary(const fs::path& file, const std::string& side, int size) {
  const bool is_table = file.extension() != ".spm";
  const fs::path spm = is_table ? folder_of(file) / (side + ".spm") : file;
  if (is_table && !fs::exists(spm)) {
    throw Error(
        "{} has only ids, and {} is missing, which would cut the text. Models that need subword-nmt's BPE or "
        "another tokeniser cannot be imported.",
        file.string(), spm.string());
  }
  ImportedPieces result{.model = read_model_file(spm), .language_tags = is_table};
  result.pieces = is_table ? read_piece_ids(file, size) : list_sentencepieces(result.model, spm.string());
  if (std::ssize(result.pieces) != size) {
    const std::string misfit = fmt::format("{} has {} pieces, but the model's {} has {}", file.string(),
                                           result.pieces.size(), side, size);
    if (std::ssize(result.pieces) > size) throw Error("{}. Use the files that were saved together.", misfit);
    log::warn("{}. If it belongs to another model, the translations will be nonsense", misfit);
    result.pieces.resize(size);
  }
  const auto id_of = [&](std::string_view piece) {
    return static_cast<int>(std::ranges::find(result.pieces, piece) - result.pieces.begin());
  };
  // The decoder reads zeros in place of BOS, so any id will do for that.
  result.bos_id = result.eos_id = id_of("</s>");
  result.unknown_id = id_of("<unk>");
  if (result.eos_id == size || result.unknown_id == size)
    throw Error("{} lacks </s> or <unk>. Name a vocabulary that Marian wrote.", file.string());
  if (id_of("<s>") < size) result.special_ids.push_back(id_of("<s>"));
  result.banned_ids = result.special_ids;
  result.banned_ids.push_back(result.unknown_id);
  return {std::move(result), spm.string()};
}

}  // namespace

Section read_decoder_settings(const fs::path& model) {
  for (const fs::path& file : {fs::path(model.string() + ".decoder.yml"), folder_of(model) / "decoder.yml"}) {
    if (fs::exists(file)) return Section::read(file);
  }
  return Section(yaml::Node{});
}

Vocabularies read_marian_vocabularies(const fs::path& model, std::vector<fs::path> named, int source_size,
                                      int target_size) {
  if (named.empty()) named = find_vocabulary_files(model);
  if (named.size() > 2) throw Error("{} vocabularies are named, but a model has one or two.", named.size());
  return {read_marian_vocabulary(named.front(), "source", source_size),
          read_marian_vocabulary(named.back(), "target", target_size)};
}

}  // namespace tolk
