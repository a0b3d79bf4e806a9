#include "data/corpus.h"

#include <algorithm>
#include <string>
#include <system_error>
#include "base/download.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/random.h"
#include "base/sha256.h"
#include "formats/io/lines.h"
#include "text/unicode.h"

namespace tolk {
namespace {

struct CorpusReader {
  ReadOptions options;
  PairSink sink;

  void operator()(const ParallelFiles& files) const {
    const std::filesystem::path source = local_path(files.source);
    ReadOptions own = options;
    own.format = files.source.format;
    read_parallel(source, local_path(files.target), own, sink);
  }
  void operator()(const PairFile& pairs) const {
    ReadOptions own = options;
    own.table = pairs.table;
    own.format = pairs.file.format;
    read_pair_file(local_path(pairs.file), own, sink);
  }
  void operator()(const ReversalTask& task) const { generate_pairs(task, sink); }
  void operator()(const MonolingualFile& text) const {
    LineReader lines(local_text_path(text.file), options.encoding);
    while (std::optional<std::string> line = lines.next())
      sink(text.is_target ? TextPair{"", std::move(*line)} : TextPair{std::move(*line), ""});
  }
  void operator()(const LabelledFile& table) const {
    for (const LabelledText& row : read_labelled(local_path(table.file), table.columns, options.encoding,
                                                 table.quotes, table.file.format)) {
      sink({as_one_cell(row.text) + (row.second ? '\t' + as_one_cell(*row.second) : ""),
            as_one_cell(row.label)});
    }
  }
};

struct CorpusFiles {
  using Files = std::vector<DataFile>;

  Files operator()(const ParallelFiles& files) const { return {files.source, files.target}; }
  Files operator()(const ReversalTask& /*task*/) const { return {}; }
  Files operator()(const auto& table) const { return {table.file}; }
};

}  // namespace

void generate_pairs(const ReversalTask& task, const PairSink& sink) {
  if (task.min_length < 1 || task.max_length < task.min_length) {
    throw Error("min_length is {} and max_length is {}. Choose 1 <= min_length <= max_length",
                task.min_length, task.max_length);
  }
  if (task.symbols < 1 || task.symbols > ReversalTask::max_symbols) {
    throw Error("symbols is {}. Choose from 1 to {}", task.symbols, ReversalTask::max_symbols);
  }
  for (int pair = 0; pair < task.count; ++pair) {
    const Random random = Random(task.seed).fork(pair);
    const int length =
        task.min_length + static_cast<int>(random.below(task.max_length - task.min_length + 1, 0));
    std::string source;
    for (int place = 1; place <= length; ++place) {
      if (place > 1) source += ' ';
      source += static_cast<char>('a' + random.below(task.symbols, place));
    }
    sink({source, std::string(source.rbegin(), source.rend())});
  }
}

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

std::filesystem::path local_text_path(const DataFile& file) {
  input_format(local_path(file), file.format, FileUse::lines);
  return file.path;
}

std::vector<DataFile> files_of(const Corpus& corpus) { return std::visit(CorpusFiles(), corpus); }

void read_corpus(const Corpus& corpus, const ReadOptions& options, const PairSink& sink) {
  for (const DataFile& file : files_of(corpus)) local_path(file);  // A download shows its own progress.
  const Heartbeat heartbeat("Reading a corpus");
  std::visit(CorpusReader{options, sink}, corpus);
}

std::string content_hash(const PairSpool& pairs) {
  Sha256 hash;
  // The lengths are hashed too, so that moving a boundary between sentences changes the hash.
  pairs.for_each([&](const TextPair& pair) {
    hash.add(fmt::format("{} {} {}{}", pair.source.size(), pair.target.size(), pair.source, pair.target));
  });
  return hash.finish();
}

}  // namespace tolk
