#include "data/corpus.h"

#include <algorithm>
#include <iterator>
#include <system_error>

#include "base/download.h"
#include "base/error.h"
#include "base/sha256.h"
#include "text/unicode.h"

namespace tolk {
namespace {

struct CorpusReader {
  ReadOptions options;

  TextPairs operator()(const ParallelFiles& files) const {
    const std::filesystem::path source = local_path(files.source);
    return read_parallel(source, local_path(files.target), options);
  }
  TextPairs operator()(const PairFile& pairs) const {
    ReadOptions own = options;
    own.table = pairs.table;
    return read_pair_file(local_path(pairs.file), own);
  }
  TextPairs operator()(const ReversalTask& task) const { return generate_pairs(task); }
  TextPairs operator()(const LabelledFile& table) const {
    TextPairs pairs;
    for (const LabelledText& row :
         read_labelled(local_path(table.file), table.columns, options.encoding, table.quotes)) {
      pairs.push_back({as_one_cell(row.text) + (row.second ? '\t' + as_one_cell(*row.second) : ""),
                       as_one_cell(row.label)});
    }
    return pairs;
  }
};

}  // namespace

std::string as_one_cell(std::string_view text) {
  std::string cell = line_breaks_to_spaces(text);
  std::ranges::replace(cell, '\t', ' ');
  return cell;
}

std::filesystem::path local_path(const DataFile& file) {
  std::error_code ignored;
  if (!file.url.empty() && !std::filesystem::exists(file.path, ignored))
    download(file.url, file.sha256, file.path);
  return file.path;
}

std::vector<TextPairs> read_corpora(std::span<const Corpus> corpora, const ReadOptions& options) {
  std::vector<TextPairs> all;
  for (const Corpus& corpus : corpora) all.push_back(std::visit(CorpusReader{options}, corpus));
  return all;
}

TextPairs joined_corpora(std::vector<TextPairs> corpora) {
  TextPairs all;
  for (TextPairs& pairs : corpora) {
    if (all.empty()) {
      all = std::move(pairs);
    } else {
      all.insert(all.end(), std::make_move_iterator(pairs.begin()), std::make_move_iterator(pairs.end()));
    }
  }
  return all;
}

std::string content_hash(const TextPairs& pairs) {
  Sha256 hash;
  // The lengths tell where each sentence ends, whatever it holds.
  for (const auto& [source, target] : pairs)
    hash.add(fmt::format("{} {} {}{}", source.size(), target.size(), source, target));
  return hash.finish();
}

}  // namespace tolk
