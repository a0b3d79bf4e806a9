#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <variant>
#include <vector>
#include "data/pair_spool.h"
#include "formats/pairs.h"
#include "formats/tables/labelled.h"

// src/data turns corpora into training batches. In order: corpus.h reads pairs for a PairSpool, hold_out.h
// splits off validation and test sets, duplicates.h deduplicates, encode_corpus.h filters and writes ids, and
// batches.h mixes and shuffles them. documents.h reads text for pretraining.
namespace tolk {

// A task that needs no files: the source is random letters with spaces between ("c a f"), and the target is
// the same backwards. Lengths are drawn evenly from min_length to max_length.
struct ReversalTask {
  static constexpr int max_symbols = 26;

  int count = 10000;
  int min_length = 5;
  int max_length = 60;
  int symbols = 20;  // the size of the alphabet
  std::uint64_t seed = 1;
};

void generate_pairs(const ReversalTask& task, const PairSink& sink);

// A file that is downloaded if it is missing and has a `url`.
struct DataFile {
  std::filesystem::path path;
  std::string url;
  std::string sha256;                // of the download
  std::optional<FileFormat> format;  // overrides the extension
};

// The file's path, after downloading it if need be.
std::filesystem::path local_path(const DataFile& file);

// The same, for a file that must be plain text.
std::filesystem::path local_text_path(const DataFile& file);

struct ParallelFiles {
  DataFile source;
  DataFile target;
};

// One file with both sides.
struct PairFile {
  DataFile file;
  TableOptions table;
};

// Text in one language, a sentence a line. It is read as pairs whose other side is empty.
struct MonolingualFile {
  DataFile file;
  bool is_target = false;
};

// A table for classification, read as pairs. A row's source is its text on one line, with a tab before any
// second text, and its target is the label.
struct LabelledFile {
  DataFile file;
  LabelledColumns columns;
  Quotes quotes = Quotes::automatic;
};

// Where pairs come from.
using Corpus = std::variant<ParallelFiles, PairFile, ReversalTask, MonolingualFile, LabelledFile>;

std::vector<DataFile> files_of(const Corpus& corpus);

void read_corpus(const Corpus& corpus, const ReadOptions& options, const PairSink& sink);

// Replaces tabs and line breaks with spaces, so that the text fits in one cell of a TSV row.
std::string as_one_cell(std::string_view text);

// A SHA-256 of the text and its order, whatever files and encodings it came in.
std::string content_hash(const PairSpool& pairs);

}  // namespace tolk
