#include "store/vocabulary_files.h"

#include <gtest/gtest.h>

#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

std::filesystem::path vocabulary_sample(const std::string& kind) {
  return source_path("tests/samples/vocabularies/format-1") / kind;
}

TEST(VocabularyFiles, ReadsAndWritesTheFirstFormat) {
  EXPECT_EQ(load_vocabulary(vocabulary_sample("wordpiece")).encode("The Café dogs."),
            std::vector({5, 9, 6, 7, 10}));
  EXPECT_EQ(load_vocabulary(vocabulary_sample("imported")).encode(">>de<< the dog"), std::vector({8, 5, 4}));
  for (const char* kind : {"wordpiece", "imported"}) {
    const TemporaryFolder folder;
    const Vocabulary vocabulary = load_vocabulary(vocabulary_sample(kind));
    save_vocabularies(folder.path(), {vocabulary, vocabulary});
    EXPECT_TRUE(load_vocabulary(folder.path()) == vocabulary);
  }
}

TEST(VocabularyFiles, KeepsTwoSidesOfAnyKinds) {
  const Vocabulary imported = load_vocabulary(vocabulary_sample("imported"));
  const Vocabulary own = load_vocabulary(source_path("tests/samples/models/format-1/transformer"));
  ImportedPieces cut_otherwise = *imported.imported();
  cut_otherwise.model = own.bytes();
  const Vocabularies marian = {imported, {cut_otherwise, "target"}};
  const Vocabularies bert_and_own = {load_vocabulary(vocabulary_sample("wordpiece")), own};
  EXPECT_TRUE(marian.shared());
  EXPECT_FALSE(bert_and_own.shared());

  const TemporaryFolder folder;
  for (const Vocabularies& saved : {marian, bert_and_own, {imported.with_prefix(">>fr<<"), imported}}) {
    save_vocabularies(folder.path(), saved);
    const Vocabularies loaded = load_vocabularies(folder.path());
    EXPECT_TRUE(loaded.source == saved.source && loaded.target == saved.target);
  }
}

TEST(VocabularyFiles, RefusesDamagedAndNewerFiles) {
  const TemporaryFolder folder;
  folder.write("vocabulary.json",
               read_bytes(vocabulary_sample("wordpiece") / "vocabulary.json").substr(0, 90));
  EXPECT_ERROR(load_vocabulary(folder.path()), "vocabulary.json", "not valid JSON");
  folder.write("vocabulary.json", R"({"format": 1, "type": "wordpiece"})");
  EXPECT_ERROR(load_vocabulary(folder.path()), "vocabulary.json", "lowercase");
  folder.write("vocabulary.json", R"({"format": 3})");
  EXPECT_ERROR(load_vocabulary(folder.path()), "format 3", "newer tolk");
  for (const std::string number : {"1e28", "1.5", "4294967297"}) {
    folder.write("vocabulary.json", R"({"format": )" + number + "}");
    EXPECT_ERROR(load_vocabulary(folder.path()), "vocabulary.json", "format has a fraction or a huge number");
  }
}

}  // namespace
}  // namespace tolk
