// Text made by a model, and vocabularies taken from one.
#include <algorithm>
#include <regex>

#include "formats/io/lines.h"
#include "recipe_folder.h"
#include "support/errors.h"
#include "train/data/dataset.h"
#include "train/data/translation_data.h"

namespace tolk {
namespace {

// The teacher knows the sample's pairs by heart, from English to German.
class Teachers : public RecipeFolder {
 protected:
  Teachers() {
    std::filesystem::copy(samples / "format-4/transformer", folder / "teacher");
    write_lines("mono.en", english);
  }

  Dataset dataset(const std::string& yaml, const Lines& assignments = {}) {
    said.clear();
    return read_dataset(recipe(yaml, assignments).data, true, 2);
  }

  std::vector<std::filesystem::path> cached_blocks() const {
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / "cache")) {
      if (entry.path().extension() == ".txt") files.push_back(entry);
    }
    std::ranges::sort(files, {}, [](const auto& file) { return std::filesystem::file_size(file); });
    return files;
  }

  const Lines english = read_lines(samples / "pairs.en");
  const std::string distilling =
      "data: {languages: [en, de], train: {source: mono.en, teacher: teacher}, valid: none}\n";
  const std::string back_translating =
      "data: {languages: [de, en], valid: none, train: [{file: real.tsv}, {target: mono.en, teacher: "
      "teacher, tag: true}]}\n";
};

TEST_F(Teachers, WriteTheMissingSideAsTheyWouldTranslateIt) {
  const Lines german = translated(folder / "teacher", english);
  ASSERT_EQ(german.front(), "Der Hund schläft.");
  const TextPairs forwards = dataset(distilling).train.in_memory();
  EXPECT_EQ(side_of(forwards, &TextPair::source), english);
  EXPECT_EQ(side_of(forwards, &TextPair::target), german);

  const TextPairs backwards =
      dataset(distilling, {"data.languages=[de, en]", "data.train.target=" + (folder / "mono.en").string(),
                           "data.train.teacher=" + (folder / "teacher").string()})
          .train.in_memory();
  EXPECT_EQ(side_of(backwards, &TextPair::source), german);
  EXPECT_EQ(side_of(backwards, &TextPair::target), english);
}

TEST_F(Teachers, WarnOfMendedTranslationsAndCanDoWithoutProtection) {
  write_lines("mono.en", {"The dog {0} sleeps."});
  EXPECT_TRUE(mentions(dataset(distilling).train.in_memory().front().target, {"{0}"}));
  EXPECT_TRUE(mentions(said, {"warning", "1 of the teacher's 1", "protect: never"}));
  // The teacher has never seen a brace.
  const TextPairs unprotected = dataset(distilling, {"data.train.protect=never"}).train.in_memory();
  EXPECT_EQ(unprotected.front().target.find('{'), std::string::npos);
  EXPECT_EQ(said.find("warning"), std::string::npos);
}

TEST_F(Teachers, TranslateOnlyWhatIsNotCached) {
  Lines lines(1000, "Dog.");
  lines.insert(lines.end(), {"", english[0], english[1]});
  write_lines("mono.en", lines);
  const Lines greedy = {"data.train.beam=1"};
  const TextPairs pairs = dataset(distilling, greedy).train.in_memory();
  EXPECT_TRUE(mentions(said, {"translating 1002 of 1002 lines"}));
  EXPECT_EQ(dataset(distilling, greedy).train.in_memory(), pairs);
  EXPECT_EQ(said.find("translating"), std::string::npos);

  // A job that was stopped has only its first blocks.
  std::filesystem::remove(cached_blocks().front());
  EXPECT_EQ(dataset(distilling, greedy).train.in_memory(), pairs);
  EXPECT_TRUE(mentions(said, {"translating 2 of 1002 lines"}));

  std::filesystem::resize_file(cached_blocks().front(), 20);
  EXPECT_EQ(dataset(distilling, greedy).train.in_memory(), pairs);
  EXPECT_TRUE(mentions(said, {"is damaged", "translating 2 of"}));
}

TEST_F(Teachers, StartAgainWithOtherSettingsOrWeights) {
  dataset(distilling);
  for (const std::string change : {"data.train.beam=2", "data.train.precision=int8"}) {
    dataset(distilling, {change});
    EXPECT_TRUE(mentions(said, {"translating 37 of 37"})) << change;
  }
  std::filesystem::remove_all(folder / "teacher");
  std::filesystem::copy(samples / "format-5/mixers", folder / "teacher");
  dataset(distilling);
  EXPECT_TRUE(mentions(said, {"translating 37 of 37"}));
}

TEST_F(Teachers, MarkOnlyTheirOwnSourcesWithATagThatNoTextCanSpell) {
  folder.write("real.tsv", "<BT> Hallo\tHello\n");
  const Recipe settings = recipe(back_translating);
  TranslationData data(settings, 1);
  const Vocabularies vocabularies = data.vocabularies({});
  const EncodedCorpus ids = data.take_ids(vocabularies);
  const int tag = vocabularies.source.find("<BT>").value();
  ASSERT_EQ(ids.corpus_sizes(), (std::vector{1, 37}));
  EXPECT_EQ(std::ranges::count(ids[0].source, tag), 0);
  for (int pair = 1; pair <= 37; ++pair) EXPECT_EQ(ids[pair].source.front(), tag);
  EXPECT_EQ(vocabularies.source.decode(ids[1].source), "Der Hund schläft.");
  EXPECT_TRUE(vocabularies.shared());
  EXPECT_EQ(std::ranges::count(vocabularies.target.banned_ids(), tag), 1);
}

TEST_F(Teachers, NeitherGiveNorSeeTheHeldSets) {
  folder.write("real.tsv", fmt::format("eins\t{}\nzwei\t{}\ndrei\t{}\n", english[0], english[1], english[2]));
  const std::string test =
      "data.test.file=" + folder.write("test.tsv", "vier\t" + english[3] + "\n").string();
  const Dataset data = dataset(back_translating, {"data.valid={hold_out: 2}", test});
  ASSERT_EQ(data.valid.front().size(), 2);
  const Lines trained = side_of(data.train.in_memory(), &TextPair::target);
  for (const TextPair& held : data.valid.front()) {
    EXPECT_EQ(held.source.size(), 4);
    EXPECT_EQ(std::ranges::count(trained, held.target), 0);
  }
  EXPECT_EQ(std::ranges::count(trained, english[3]), 0);
  EXPECT_EQ(data.train.corpus_sizes(), (std::vector<std::size_t>{1, 34}));

  dataset(distilling, {"data.valid={hold_out: 2}"});
  EXPECT_TRUE(mentions(said, {"warning", "agreement with that model"}));
}

TEST_F(Teachers, AreRefusedWhereTheyDoNotFit) {
  EXPECT_ERROR(dataset(distilling, {"data.languages=[de, en]"}), "must translate de into en",
               "translates en into de");
  EXPECT_ERROR(dataset(distilling, {"data.languages=[fr, de]"}), "must translate fr into de");
  EXPECT_ERROR(dataset(distilling, {"data.train.teacher=/no/such"}), "data.train[0].teacher",
               "no model /no/such");
  EXPECT_ERROR(recipe("data: {train: {source: a, target: b, teacher: c}}"), "either a source or a target");
  EXPECT_ERROR(recipe("data: {train: {file: a.tsv}, valid: {source: a, teacher: c}}"), "real references");
}

TEST_F(Teachers, ReplaceTheTargetsOfARecipeThatIsExtended) {
  folder.write("base.yaml", "data: {train: {source: mono.en, target: mono.de}}");
  const std::string student = "extends: base.yaml\ndata: {train: {source: mono.en, teacher: teacher}}";
  const DataRecipe data = recipe(student, {"data.train.source=/more.en"}).data;
  EXPECT_EQ(std::get<MonolingualFile>(data.train.front()).file.path, "/more.en");
  EXPECT_EQ(data.roles.front().teacher.value().model, folder / "teacher");
}

TEST_F(Teachers, LendTheirVocabularyToAStudentThatResumes) {
  const std::string student = distilling + tiny_model + "vocabulary: {from: teacher}\ntraining: {updates: 2}";
  const Vocabularies taken = load_model(run("student", student), architectures()).vocabularies;
  EXPECT_TRUE(taken.source == load_vocabularies(folder / "teacher").source && taken.shared());
  const Recipe stored = load_recipe(folder / "student/recipe.yaml", {"training.updates=4"}, architectures());
  EXPECT_EQ(train(stored, architectures(), folder / "student").updates, 4);

  const std::string two = "vocabulary.from=" + (samples / "format-4/lstm").string();
  EXPECT_FALSE(recipe(student, {two}).vocabulary.shared);
  EXPECT_ERROR(recipe(student, {two, "vocabulary.shared=true"}), "a vocabulary for each side");
  EXPECT_ERROR(recipe(student, {"vocabulary.from=/no/such"}), "there is no model /no/such");
  EXPECT_ERROR(run("tagged", student, {"data.train.tag=true"}), "lacks the tags <BT>");
}

TEST_F(Teachers, AreNamedWhenTheyAreUnfinishedOrHaveChanged) {
  const std::string student = distilling + tiny_model + "training: {updates: 2}";
  // Two teachers agree on what they know by heart, but not on this.
  write_lines("mono.en", {english[0], "here cat cat", "waits zebra", "in in the"});
  std::filesystem::rename(folder / "teacher", folder / "model");
  std::filesystem::create_directory(folder / "teacher");
  std::filesystem::rename(folder / "model", folder / "teacher/model");
  folder.write("teacher/metrics.jsonl", "");
  run("student", student);
  EXPECT_TRUE(mentions(said, {"has not finished training"}));
  dataset(distilling, {"data.train.teacher=" + (folder / "teacher/model/").string()});
  EXPECT_TRUE(mentions(said, {"has not finished training"}));

  std::filesystem::copy(folder / "student/metrics.jsonl", folder / "teacher",
                        std::filesystem::copy_options::overwrite_existing);
  dataset(distilling);
  EXPECT_EQ(said.find("has not finished"), std::string::npos);

  std::filesystem::remove_all(folder / "teacher/model");
  std::filesystem::copy(samples / "format-5/mixers", folder / "teacher/model");
  EXPECT_ERROR(run("student", student), "other data", "A teacher whose weights or settings have changed");
  run("next", distilling + "model: {from: student}\ntraining: {updates: 1}");
}

TEST_F(Teachers, ThatNeverEndASentenceAreRefused) {
  folder.write("teacher/config.yaml", std::regex_replace(read_file(folder / "teacher/config.yaml"),
                                                         std::regex("max_length: .*"), "max_length: 1"));
  EXPECT_ERROR(dataset(distilling, {"data.train.beam=1"}), "every translation by",
               "reached its length limit");
}

TEST_F(Teachers, WhoseVocabularyLacksTheScriptGetAWarningWhoseRemedyWorks) {
  write_lines("real.tsv", Lines(30, "The dog sleeps.\tСобака спит."));
  const std::string student = "data: {train: {file: real.tsv}, valid: none}\n" + tiny_model +
                              "vocabulary: {from: teacher}\ntraining: {updates: 1}";
  run("bytes", student);
  EXPECT_TRUE(mentions(said, {"of the targets' pieces are single bytes", "vocabulary.extend"}));
  EXPECT_EQ(said.find("of the sources'"), std::string::npos);
  const Vocabulary extended =
      load_model(run("extended", student, {"vocabulary.extend=true"}), architectures()).vocabularies.target;
  for (const int id : extended.encode("Собака спит.")) EXPECT_FALSE(extended.byte(id));

  write_lines("real.tsv", {"The dog sleeps.\tСобака спит."});
  run("rare", student, {"vocabulary.extend=true"});
  EXPECT_TRUE(mentions(said, {"too rare for vocabulary.extend"}));
}

}  // namespace
}  // namespace tolk
