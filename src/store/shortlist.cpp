#include "store/shortlist.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "store/safetensors.h"

namespace tolk {
namespace {

constexpr const char* shortlist_format = "1";

// The file holds two U32 tensors: `frequent`, a single row, and `translations`, a row for each source id.
std::vector<NamedMatrix> tensors_of(Shortlist& shortlist) {
  const auto ids = [](const char* name, std::vector<int>& values, int cols) {
    const int rows = static_cast<int>(values.size()) / cols;
    return NamedMatrix{name, Matrix::dense(reinterpret_cast<float*>(values.data()), rows, cols), false, true};
  };
  return {ids("frequent", shortlist.frequent, static_cast<int>(shortlist.frequent.size())),
          ids("translations", shortlist.translations, shortlist.per_piece)};
}

}  // namespace

std::vector<int> Shortlist::ids_for(std::span<const int> source) const {
  constexpr int word_bits = 64;
  std::vector<std::uint64_t> listed;  // a bit for each id, which sorts them for free
  const auto add = [&](std::span<const int> ids) {
    for (const std::size_t id : ids) {
      if (id / word_bits >= listed.size()) listed.resize(id / word_bits + 1);
      listed[id / word_bits] |= std::uint64_t{1} << id % word_bits;
    }
  };
  add(frequent);
  for (const std::size_t id : source) add(std::span(translations).subspan(id * per_piece, per_piece));
  std::vector<int> ids;
  ids.reserve(frequent.size() + source.size() * per_piece);
  for (int word = 0; word < std::ssize(listed); ++word) {
    for (std::uint64_t bits = listed[word]; bits != 0; bits &= bits - 1)
      ids.push_back(word * word_bits + std::countr_zero(bits));
  }
  return ids;
}

void write_shortlist(const std::filesystem::path& file, const Shortlist& shortlist) {
  Shortlist copy = shortlist;  // since a Matrix cannot point to constant values
  write_safetensors(file, tensors_of(copy), {{"shortlist_format", shortlist_format}});
}

Shortlist read_shortlist(const std::filesystem::path& file, const Vocabularies& vocabularies) {
  const auto refusal = [&](std::string_view cause) {
    return Error(
        "{} {}. Restore it from a copy, or delete the line `shortlist: true` from config.yaml beside it.",
        file.string(), cause);
  };
  if (!std::filesystem::exists(file)) throw refusal("is missing");
  const SafetensorsReader reader(file);
  const auto format = reader.metadata().find("shortlist_format");
  if (format == reader.metadata().end()) throw refusal("holds no shortlist");
  if (format->second != shortlist_format)
    throw Error("{} has a format that this tolk cannot read. Use a newer tolk.", file.string());

  const auto columns = [&](const char* name, int rows) {
    const auto entry = reader.entries().find(name);
    if (entry == reader.entries().end()) throw refusal("holds no shortlist");
    const std::vector<std::uint64_t>& shape = entry->second.shape;
    if (shape.size() != 2 || shape[0] != rows || shape[1] == 0)
      throw refusal("was made for another vocabulary");
    return shape[1];
  };
  const std::size_t per_piece = columns("translations", vocabularies.source.size());
  Shortlist shortlist = {std::vector<int>(columns("frequent", 1)), static_cast<int>(per_piece),
                         std::vector<int>(per_piece * vocabularies.source.size())};
  reader.read(tensors_of(shortlist));
  const auto is_foreign = [size = vocabularies.target.size()](int id) { return id < 0 || id >= size; };
  if (std::ranges::any_of(shortlist.frequent, is_foreign) ||
      std::ranges::any_of(shortlist.translations, is_foreign) ||
      std::ranges::count(shortlist.frequent, vocabularies.target.eos_id()) == 0)
    throw refusal("was made for another vocabulary");
  return shortlist;
}

}  // namespace tolk
