#include "report/contrastive.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "formats/lines.h"
#include "report/words.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr std::array<std::string_view, 4> contrast_columns = {"source", "right", "wrong", "category"};
using ContrastRow = std::array<std::string, contrast_columns.size()>;
using ContrastPlaces = std::array<std::size_t, contrast_columns.size()>;

// Without empty cells at the end.
std::vector<std::string> trimmed_cells(std::string_view row) {
  std::vector<std::string> cells;
  for (std::size_t begin = 0, end = 0; begin <= row.size(); begin = end + 1) {
    end = std::min(row.find('\t', begin), row.size());
    cells.emplace_back(trim(row.substr(begin, end - begin)));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// None if the row is no header.
std::optional<ContrastPlaces> places_in_header(const std::vector<std::string>& cells) {
  ContrastPlaces places{};
  for (std::size_t column = 0; column < places.size(); ++column) {
    const std::vector name = {std::string(contrast_columns[column])};
    const auto cell = std::ranges::find(cells, name, folded_words);
    if (cell == cells.end() && contrast_columns[column] != "category") return {};
    places[column] = cell == cells.end() ? std::string::npos : cell - cells.begin();
  }
  return places;
}

ContrastRow contrast_in_row(const std::vector<std::string>& cells, const ContrastPlaces& places,
                            std::size_t width, const LineReader& reader) {
  const auto refuse = [&](std::string_view cause) {
    throw Error(
        "{}, line {}: {}. Each row needs a source, a right and a wrong translation, and may have a category, "
        "separated by tabs.",
        reader.name(), reader.line_number(), cause);
  };
  if (cells.size() > width) refuse(fmt::format("this row has {} columns", cells.size()));
  ContrastRow row;
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (places[column] < cells.size()) row[column] = cells[places[column]];
    if (row[column].empty() && contrast_columns[column] != "category")
      refuse(fmt::format("the column '{}' is missing or empty", contrast_columns[column]));
  }
  if (to_nfc(row[1]) == to_nfc(row[2])) refuse("the right and the wrong translation are the same");
  return row;
}

std::vector<ContrastRow> read_contrast_rows(const std::string& path, const std::string& encoding) {
  LineReader reader(path, encoding);
  ContrastPlaces places = {0, 1, 2, 3};
  std::size_t width = places.size();
  std::vector<ContrastRow> rows;
  while (const std::optional<std::string> line = reader.next()) {
    const std::vector<std::string> cells = trimmed_cells(*line);
    if (cells.empty()) continue;
    // Files that were joined have a header each.
    if (const std::optional<ContrastPlaces> named = places_in_header(cells)) {
      places = *named;
      width = cells.size();
      if (width == 3) places.back() = width++;
    } else {
      rows.push_back(contrast_in_row(cells, places, width, reader));
    }
  }
  if (rows.empty())
    throw Error("{} holds no rows. Each needs a source, a right and a wrong translation.", path);
  return rows;
}

}  // namespace

ContrastiveSet::ContrastiveSet(const std::string& path, const std::string& encoding) : facts_{.file = path} {
  std::map<std::pair<std::string, std::string>, int> places;
  const auto place_of = [&](const std::string& source, const std::string& target) {
    const auto [place, added] = places.try_emplace({source, target}, pairs_.size());
    if (added) pairs_.push_back({source, target});
    return place->second;
  };
  std::vector<NamedCount>& categories = facts_.categories;
  for (const auto& [source, right, wrong, label] : read_contrast_rows(path, encoding)) {
    const std::string name = label.empty() ? "no category" : label;
    const int category = std::ranges::find(categories, name, &NamedCount::name) - categories.begin();
    if (category == std::ssize(categories)) categories.push_back({name});
    ++categories[category].count;
    contrasts_.push_back({place_of(source, right), place_of(source, wrong), category});
  }
  facts_.pairs = contrasts_.size();
  count_sentences();
}

void ContrastiveSet::count_sentences() {
  std::map<int, std::set<int>> rivals;
  for (const Contrast& contrast : contrasts_) rivals[contrast.right].insert(contrast.wrong);
  facts_.sentences = rivals.size();
  for (const auto& [right, wrong] : rivals)
    facts_.sentence_chance += 100.0 / (1 + wrong.size()) / rivals.size();
}

ContrastiveScores ContrastiveSet::judge(std::span<const std::vector<double>> seeds) const {
  const auto percent = [&](double count, int total) { return 100 * count / total / seeds.size(); };
  std::vector<double> won(facts_.categories.size());
  double sentences_won = 0;
  for (const std::vector<double>& scores : seeds) {
    std::set<int> beaten;
    for (const Contrast& contrast : contrasts_) {
      if (scores[contrast.right] > scores[contrast.wrong]) {
        ++won[contrast.category];
      } else {
        beaten.insert(contrast.right);
      }
    }
    sentences_won += facts_.sentences - std::ssize(beaten);
  }
  ContrastiveScores result{.sentences = percent(sentences_won, facts_.sentences)};
  for (std::size_t category = 0; category < won.size(); ++category) {
    result.pairs += percent(won[category], facts_.pairs);
    result.by_category.push_back(percent(won[category], facts_.categories[category].count));
  }
  return result;
}

}  // namespace tolk
