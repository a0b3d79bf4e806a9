#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <variant>
#include <vector>

#include "convert/families/key_table.h"
#include "convert/families/weight_table.h"
#include "convert/import.h"
#include "convert/tokenizers/tokenizers.h"
#include "store/model_folder.h"

// This folder has a file for each family of transformers' models, and what those files share. To add a
// family, write a file like bert.cpp, with a KeyTable and a WeightTable, and list its Family below.
namespace tolk {

// A model of transformers, described in tolk's terms. Its weights have not been read yet.
template <class Config, class Pieces>
struct Imported {
  Config config;
  Pieces pieces;
  TensorTable tensors;
  WeightTable table;
};

using ImportedEncoder = Imported<EncoderConfig, Vocabulary>;
using ImportedTranslator = Imported<ModelConfig, Vocabularies>;

// The contents of a folder for transformers. The tensors are views of the model or of `buffers`.
struct Exported {
  nlohmann::json config;  // config.json, to which export adds the model_type
  FileContents files;
  std::vector<NamedMatrix> tensors;
  std::vector<std::vector<float>> buffers;

  // Replaces a table by a copy with these of its rows. A negative index gives zeros.
  void renumber(NamedMatrix& tensor, const std::vector<int>& rows) {
    const Matrix old = tensor.values;
    tensor.values = Matrix::dense(buffers.emplace_back(rows.size() * old.cols).data(),
                                  static_cast<int>(rows.size()), old.cols);
    for (int row = 0; row < std::ssize(rows); ++row) {
      if (rows[row] >= 0) std::ranges::copy(old.row(rows[row]), tensor.values[row]);
    }
  }
};

template <class ImportedModel, class Stored>
struct Converter {
  // Checks the settings and the tokenizer before it opens the weights, which may have to be downloaded.
  ImportedModel (*read)(const ModelSource& source, const Settings& config, const ImportOptions& options);
  // Says in words each way in which a model does not fit the family. write() needs one that fits.
  std::vector<std::string> (*mismatches)(const Stored& model);
  Exported (*write)(const Stored& model);
};

using EncoderConverter = Converter<ImportedEncoder, StoredEncoder>;
using TranslatorConverter = Converter<ImportedTranslator, StoredModel>;

struct Family {
  std::string_view model_type;  // in config.json
  std::string_view name;        // in messages
  std::variant<EncoderConverter, TranslatorConverter> converter;
};

// Takes a Marian model's target language from the tag in its prefix, or says which tags there are.
void check_language_tag(const Vocabulary& vocabulary, ModelConfig& config);

// Import picks a family by its model_type, and export takes the first that fits.
extern const Family bert_family, marian_family, m2m_100_family, t5_family;
inline constexpr std::array families = {&bert_family, &marian_family, &m2m_100_family, &t5_family};

}  // namespace tolk
