#pragma once

#include <map>
#include <string>
#include "convert/settings.h"
#include "store/vocabulary_files.h"

// This folder reads and writes the files of transformers' tokenizers. Start here.
namespace tolk {

// The bytes of each file, by its name.
using FileContents = std::map<std::string, std::string>;

// `size` is the number of rows in the embeddings, which may be more than there are pieces.
WordPieces read_bert_tokenizer(const ModelSource& source, int size);

// For T5 and Marian, read_generation() later sets bos_id and banned_ids, and checks eos_id.
ImportedPieces read_t5_tokenizer(const ModelSource& source, int size);

struct MarianTokenizer {
  ImportedPieces source;
  ImportedPieces target;
  std::string source_language;
  std::string target_language;
};

MarianTokenizer read_marian_tokenizer(const ModelSource& source, int source_size, int target_size);

// The tokenizer of M2M-100 or of NLLB-200, with its language codes. `config` is config.json.
ImportedPieces read_coded_tokenizer(const ModelSource& source, const Settings& config, int size);
// Whether one of the two would give these pieces their ids. It would not after vocabulary.extend.
bool fits_coded_tokenizer(const ImportedPieces& pieces);

// `positions` is the most ids that the model reads at once.
FileContents bert_tokenizer_files(const WordPieces& pieces, int positions);
FileContents t5_tokenizer_files(const ImportedPieces& pieces, int positions);
// Both sides must have the same pieces.
FileContents marian_tokenizer_files(const MarianTokenizer& tokenizer, int positions);
// `source_code` may be empty.
FileContents coded_tokenizer_files(const ImportedPieces& pieces, int positions,
                                   const std::string& source_code);

// The bytes of a SentencePiece model that tokenises text as a tokenizer.json does: T5's, and NLLB-200's.
std::string unigram_file_of(const Settings& tokenizer);
std::string bpe_file_of(const Settings& tokenizer);

}  // namespace tolk
