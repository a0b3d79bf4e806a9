#include <gtest/gtest.h>

#include <cstdlib>

#include "base/log.h"
#include "models/architectures.h"
#include "support/errors.h"
#include "support/files.h"
#include "train/data/translation_data.h"

namespace tolk {
namespace {

class CorpusCaching : public testing::Test {
 protected:
  CorpusCaching() {
    setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), 1);
    log::redirect([&](std::string_view line) { logged += line; });
  }
  ~CorpusCaching() override {
    unsetenv("XDG_CACHE_HOME");
    log::redirect({});
  }

  // The training pairs as the model would see them.
  TextPairs prepare(const std::vector<std::string>& keys = {}, std::size_t least_cached_bytes = 0) {
    logged.clear();
    const Recipe recipe = load_recipe(recipe_file, keys, architectures());
    TranslationData data(recipe, 1, least_cached_bytes);
    const Vocabularies vocabularies = data.vocabularies({});
    const EncodedCorpus ids = data.take_ids(vocabularies);
    valid = data.summary().valid.front();
    TextPairs pairs;
    for (int pair = 0; pair < ids.targets().count(); ++pair)
      pairs.push_back(
          {vocabularies.source.decode(ids[pair].source), vocabularies.target.decode(ids[pair].target)});
    return pairs;
  }

  using Entries = std::map<std::filesystem::path, std::filesystem::file_time_type>;
  Entries entries(std::string_view kind = "") const {
    Entries found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / "cache")) {
      if (entry.is_regular_file() && entry.path().filename().string().starts_with(kind))
        found[entry] = entry.last_write_time();
    }
    return found;
  }

  TemporaryFolder folder;
  std::filesystem::path text = folder.write("train.tsv", "dog\tHund\ncat\t\ndog\tHund\n");
  std::filesystem::path valid_text = folder.write("valid.tsv", "bird\tVogel\n");
  std::filesystem::path recipe_file =
      folder.write("recipe.yaml", "data: {train: {file: train.tsv}, valid: {file: valid.tsv}}");
  TextPairs dogs = {{"dog", "Hund"}, {"dog", "Hund"}};
  TextPairs valid;
  std::string logged;
};

TEST_F(CorpusCaching, IsReusedAndStillTellsWhatWasDropped) {
  EXPECT_EQ(prepare(), dogs);
  const Entries first = entries();
  EXPECT_EQ(prepare({"training.seed=2"}), dogs);
  EXPECT_EQ(valid, (TextPairs{{"bird", "Vogel"}}));
  EXPECT_TRUE(entries() == first);
  EXPECT_TRUE(mentions(logged, {"1 with an empty side", "kept 1 duplicate of", "cached in"}));
}

TEST_F(CorpusCaching, SeesAChangeThatKeepsTheSizeAndTheDate) {
  prepare();
  const auto date = std::filesystem::last_write_time(text);
  usleep(20'000);  // the file system's clock ticks
  write_bytes(text, "cow\tRind\ncat\t\ndog\tHund\n");
  std::filesystem::last_write_time(text, date);
  EXPECT_EQ(prepare(), (TextPairs{{"cow", "Rind"}, {"dog", "Hund"}}));
  EXPECT_EQ(entries("ids").size(), 2);  // with their notes, and none of the old text
}

TEST_F(CorpusCaching, KeepsTheIdsWhenOnlyTheValidationSetChanges) {
  prepare();
  const Entries first = entries("ids");
  write_bytes(valid_text, "mouse\tMaus\n");
  EXPECT_EQ(prepare(), dogs);
  EXPECT_EQ(valid, (TextPairs{{"mouse", "Maus"}}));
  EXPECT_TRUE(entries("ids") == first);
}

TEST_F(CorpusCaching, FollowsTheVocabularyAndTheCleaning) {
  prepare();
  EXPECT_EQ(prepare({"vocabulary.size=264"}), dogs);
  EXPECT_EQ(entries("ids").size(), 4);
  EXPECT_EQ(prepare({"data.duplicates=drop"}).size(), 1);
}

TEST_F(CorpusCaching, MakesDamagedPartsAgain) {
  prepare();
  for (const auto& [file, date] : entries()) {
    std::filesystem::resize_file(file, std::filesystem::file_size(file) / 2);
    EXPECT_EQ(prepare(), dogs);
    EXPECT_TRUE(mentions(logged, {"is damaged"})) << file;
  }
}

TEST_F(CorpusCaching, IsLeftOutForLittleTextOrWithoutAPlace) {
  EXPECT_EQ(prepare({}, TranslationData::large_bytes), dogs);
  EXPECT_FALSE(std::filesystem::exists(folder / "cache"));
  folder.write("cache", "a file");
  EXPECT_EQ(prepare(), dogs);
  EXPECT_TRUE(mentions(logged, {"cannot write", "XDG_CACHE_HOME"}));
}

}  // namespace
}  // namespace tolk
