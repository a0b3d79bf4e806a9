// Imports the tiny models that tools/bench/parity_marian.py had Marian train, and compares with what Marian
// made of their text.
#include <gmock/gmock.h>
#include <zip.h>

#include "convert/export.h"
#include "convert/import.h"
#include "convert/settings.h"
#include "convert/zip_archive.h"
#include "models/architectures.h"
#include "support/errors.h"
#include "support/files.h"
#include "translate/translator.h"

namespace tolk {
namespace {

// A copy of a sample, to be changed.
class MarianFiles {
 public:
  explicit MarianFiles(const std::string& name) {
    std::filesystem::copy(source_path("tests/samples/marian") / name, folder / "from");
  }

  std::filesystem::path operator/(const std::string& name) const { return folder / "from" / name; }

  StoredModel import(const ImportOptions& options = {}) const {
    import_marian_npz(*this / "model.npz", options, architectures(), folder / "out");
    return load_model(folder / "out", architectures());
  }

  // Replaces text in one array's file, with a checksum that fits.
  void edit(const std::string& entry, const std::string& before, const std::string& after) const {
    std::string bytes = ZipArchive(*this / "model.npz").read(entry, 1 << 20);
    bytes.replace(bytes.find(before), before.size(), after);
    zip_t* zip = zip_open((*this / "model.npz").c_str(), 0, nullptr);
    zip_file_add(zip, entry.c_str(), zip_source_buffer(zip, bytes.data(), bytes.size(), 0), ZIP_FL_OVERWRITE);
    ASSERT_EQ(zip_close(zip), 0);
  }

  const TemporaryFolder folder;
};

class TrainedByMarian : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(, TrainedByMarian, testing::Values("ssru", "attention"));

TEST_P(TrainedByMarian, HasTheSameIdsTranslationsAndScores) {
  const MarianFiles files(GetParam());
  const StoredModel stored = files.import({.languages = {"en", "de"}});
  EXPECT_EQ(stored.config.model.text_at("decoder.mixer"), GetParam());
  EXPECT_EQ(stored.config.target_language, "de");
  EXPECT_EQ(stored.config.decoding.beam, 12);

  TranslatorOptions options = translator_options(stored.config, 1);
  options.protect = false;
  options.decoding.beam = 1;
  Translator translator(*stored.model, stored.vocabularies, options);
  const Vocabulary& vocabulary = stored.vocabularies.source;
  const Settings cases = Settings::read(files / "expected.json").section("cases");
  ASSERT_FALSE(cases.keys().empty());
  for (const std::string& key : cases.keys()) {
    const Settings one = cases.section(key);
    const std::string source = one.text("source", "");
    EXPECT_EQ(vocabulary.with_special_tokens(vocabulary.encode(source)), one.integers("ids", {}));
    EXPECT_EQ(translator.translate(std::vector{source}).at(0).best().text, one.text("text", ""));
    EXPECT_NEAR(translator.score({{source, one.text("target", "")}}).at(0), one.number("score", 0), 1e-4);
  }
}

TEST(MarianNpz, FindsItsVocabularyOrAsksForIt) {
  const MarianFiles files("ssru");
  const Vocabulary vocabulary = files.import().vocabularies.source;
  write_bytes(files / "model.npz.decoder.yml", "vocabs: [/gone/vocab.spm, /gone/vocab.spm]\n");
  EXPECT_EQ(files.import().vocabularies.source, vocabulary);
  std::filesystem::rename(files / "vocab.spm", files / "other.spm");
  EXPECT_ERROR(files.import(), "/gone/vocab.spm is not beside", "--vocabulary");
  std::filesystem::remove(files / "model.npz.decoder.yml");
  EXPECT_EQ(files.import().vocabularies.source, vocabulary);
  std::filesystem::copy(source_path("tests/samples/models/format-1/transformer/vocabulary.spm"),
                        files / "large.spm");
  EXPECT_ERROR(files.import(), "2 .spm files", "--vocabulary");
  EXPECT_ERROR(files.import({.vocabularies = {files / "large.spm"}}), "pieces, but the model's source has");
  EXPECT_EQ(files.import({.vocabularies = {files / "other.spm"}}).vocabularies.source, vocabulary);
}

TEST(MarianNpz, RefusesATableOfIdsThatCannotBeUsed) {
  const MarianFiles files("attention");
  write_bytes(files / "vocab.yml", "</s>: 0\n<unk>: 1\na: 1\n");
  EXPECT_ERROR(files.import(), "vocab.yml:3", "an id of its own");
  std::filesystem::remove(files / "source.spm");
  EXPECT_ERROR(files.import(), "source.spm is missing");
}

TEST(MarianNpz, RefusesWhatItCannotHonourByName) {
  const std::string settings = "special:model.yml.npy";
  const std::vector<std::array<std::string, 4>> edits = {
      {settings, "type: transformer", "type: s2s        ", "type is \"s2s\""},
      {settings, "dec-cell: ssru", "dec-cell: lstm", "dec-cell is \"lstm\""},
      {settings, "postprocess: dan", "postprocess: da ", "transformer-postprocess is \"da\""},
      {settings, "enc-depth: 2", "enc-depth: 1", "no place for the tensor 'encoder_l2"},
      {settings, "enc-depth: 2", "enc-depth: 3", "'encoder_l3_self_Wq' is missing"},
      {"Wemb.npy", "f4", "i4", "has a type or an order"},
      {"Wemb.npy", ", 8)", ", 9)", "disagrees with its shape"}};
  for (const auto& [entry, before, after, message] : edits) {
    const MarianFiles files("ssru");
    files.edit(entry, before, after);
    EXPECT_ERROR(files.import(), "model.npz", message);
    EXPECT_FALSE(std::filesystem::exists(files.folder / "out"));
  }
}

TEST(MarianNpz, RefusesDamagedFiles) {
  const MarianFiles files("ssru");
  std::string bytes = read_bytes(files / "model.npz");
  write_bytes(files / "model.npz", bytes.substr(0, bytes.size() / 2));
  EXPECT_ERROR(files.import(), "model.npz", "cut short");
  bytes[bytes.find("Wemb.npy") + 200] ^= 1;
  write_bytes(files / "model.npz", bytes);
  EXPECT_ERROR(files.import(), "model.npz", "CRC");
}

// transformers' Marian has the paper's sinusoids, and would translate otherwise.
TEST(MarianNpz, IsNotExportedToTransformers) {
  const MarianFiles files("attention");
  EXPECT_ERROR(export_model(files.import().folder, ExportFormat::transformers, architectures(),
                            files.folder / "exported"),
               "norm_epsilon");
}

}  // namespace
}  // namespace tolk
