#include "store/shortlist.h"

#include "base/files.h"
#include "base/random.h"
#include "store/safetensors.h"
#include "support/errors.h"
#include "train/recipe_folder.h"

namespace tolk {
namespace {

// Sentences of six words from a dictionary of 24, whose translations come in a random order.
class LearnedShortlist : public RecipeFolder {
 protected:
  static constexpr int words = 24;

  static std::string source_word(int index) { return std::string(4, static_cast<char>('a' + index)); }
  static std::string target_word(int index) { return std::string(4, static_cast<char>('Z' - index)); }

  LearnedShortlist() {
    Lines sources;
    Lines targets;
    for (int pair = 0; pair < 200; ++pair) {
      const Random random = Random(1).fork(pair);
      Lines source;
      Lines target = {"der", "der", "und", "und"};
      for (int place = 0; place < 6; ++place) {
        const auto word = static_cast<int>(random.below(words, 100 + place));
        source.push_back(source_word(word));
        target.push_back(target_word(word));
      }
      random.shuffle(target);
      sources.push_back(fmt::format("{}", fmt::join(source, " ")));
      targets.push_back(fmt::format("{}", fmt::join(target, " ")));
    }
    write_lines("train.en", sources);
    write_lines("train.de", targets);
  }

  StoredModel trained(const Lines& assignments) const {
    return load_model(run("run", text, assignments), architectures());
  }

  const std::string text = tiny_model +
                           "data: {train: {source: train.en, target: train.de}, valid: none, test: "
                           "none}\ntraining: {updates: 1}\n";
};

TEST_F(LearnedShortlist, HasEachWordsTranslationItselfAndTheCommonestPiecesAndNothingElse) {
  const StoredModel model = trained({"decoding.shortlist=2"});
  const Vocabulary& vocabulary = model.vocabularies.target;
  for (int word = 0; word < words; ++word) {
    std::vector<int> expected = vocabulary.with_special_tokens(
        vocabulary.encode(fmt::format("der und {} {}", source_word(word), target_word(word))));
    ASSERT_EQ(expected.size(), 5);
    std::ranges::sort(expected);
    EXPECT_EQ(model.config.shortlist->ids_for(vocabulary.encode(source_word(word))), expected) << word;
  }
}

TEST_F(LearnedShortlist, CanBeGivenToAFinishedRunAndTakenAway) {
  EXPECT_EQ(trained({}).config.shortlist, nullptr);
  const std::string weights = read_file(folder / "run/model" / weights_file);
  EXPECT_EQ(trained({"decoding.shortlist=3"}).config.shortlist->per_piece, 3);
  EXPECT_EQ(read_file(folder / "run/model" / weights_file), weights);
  EXPECT_EQ(trained({}).config.shortlist, nullptr);
  EXPECT_FALSE(std::filesystem::exists(folder / "run/model" / shortlist_file));
}

TEST_F(LearnedShortlist, AFileThatIsMissingDamagedNewerOrAnotherModelsIsRefused) {
  const StoredModel model = trained({"decoding.shortlist=2"});
  const std::filesystem::path file = model.folder / shortlist_file;
  const auto load = [&] { return load_model(model.folder, architectures()); };
  std::string bytes = read_file(file);
  bytes.back() ^= 1;
  write_file_atomically(file, bytes);
  EXPECT_ERROR(load(), shortlist_file, "damaged");

  Shortlist other = *model.config.shortlist;
  other.translations.back() = model.vocabularies.target.size();
  write_shortlist(file, other);
  EXPECT_ERROR(load(), shortlist_file, "another vocabulary");
  other.translations.resize(other.translations.size() - 2);
  write_shortlist(file, other);
  EXPECT_ERROR(load(), shortlist_file, "another vocabulary");

  write_safetensors(file, {}, {{"shortlist_format", "2"}});
  EXPECT_ERROR(load(), shortlist_file, "newer tolk");
  std::filesystem::remove(file);
  EXPECT_ERROR(load(), shortlist_file, "missing", "config.yaml");
}

}  // namespace
}  // namespace tolk
