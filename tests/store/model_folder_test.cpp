#include "store/model_folder.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "models/architectures.h"
#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

Vocabulary small_vocabulary(std::string_view text) { return Vocabulary::learn({&text, 1}, {.size = 275}, 1); }

class ModelFolder : public testing::Test {
 protected:
  void SetUp() override { save({english, german}); }

  void save(const Vocabularies& vocabularies) {
    const char* yaml =
        "encoder: {type: transformer, layers: 1, dim: 8, ffn: 8, heads: 2}\n"
        "decoder: {type: transformer, layers: 1, dim: 8, ffn: 8, heads: 2}\n";
    const Section keys = Section::parse(yaml, "test");
    const ModelPlan plan = read_model_plan(keys, architectures(), vocabularies.shared());
    model = std::make_unique<Model>(plan, vocabularies.source.size(), vocabularies.target.size());
    model->parameters().initialise(Random(1));
    config.model = keys.resolved_tree();
    save_model(run / "model", config, vocabularies, held_weights(model->parameters()));
  }

  StoredModel load() const { return load_model(run.path(), architectures()); }

  void edit_config(const std::string& old_text, const std::string& new_text) const {
    std::string text = read_bytes(run / "model/config.yaml");
    run.write("model/config.yaml", text.replace(text.find(old_text), old_text.size(), new_text));
  }

  const Vocabulary english = small_vocabulary("the dog and the other dog sleep there");
  const Vocabulary german = small_vocabulary("der Hund und der andere Hund ruhen");
  ModelConfig config = {
      .source_language = "no",
      .target_language = "pt-BR",
      .longest_source = 77,
      .decoding = {
          .beam = 3, .length_penalty = 0.6, .max_length = 50, .max_length_ratio = 1.5, .no_repeat_ngram = 4}};
  std::unique_ptr<Model> model;
  TemporaryFolder run;
};

TEST_F(ModelFolder, GivesBackWhatWasSaved) {
  const StoredModel stored = load_model(run / "model", architectures());
  EXPECT_TRUE(std::ranges::equal(stored.model->parameters().values(), model->parameters().values()));
  EXPECT_EQ(stored.vocabularies.source.bytes(), english.bytes());
  EXPECT_EQ(stored.vocabularies.target.bytes(), german.bytes());
  EXPECT_EQ(stored.config.source_language, "no");
  EXPECT_EQ(stored.config.target_language, "pt-BR");
  EXPECT_EQ(stored.config.longest_source, 77);
  EXPECT_EQ(yaml::write(stored.config.model), yaml::write(config.model));
  EXPECT_EQ(stored.config.decoding, config.decoding);
}

TEST(ModelConfig, IsWrittenByteForByteAsInTheStoredSamples) {
  const std::filesystem::path samples = source_path("tests/samples/models");
  for (const char* name : {"format-5/mixers", "format-5/decoder-only"}) {
    EXPECT_EQ(config_text(load_model(samples / name, architectures()).config),
              read_bytes(samples / name / "config.yaml"));
  }
  const auto with_newest_format = [&](const char* name) {
    std::string text = read_bytes(samples / name / "config.yaml");
    return text.replace(0, text.find('\n'), "format: 5");
  };
  EXPECT_EQ(config_text(load_model(samples / "format-4/lstm", architectures()).config),
            with_newest_format("format-4/lstm"));
  EXPECT_EQ(config_text(load_encoder_model(samples / "format-2/classifier", architectures()).config),
            with_newest_format("format-2/classifier"));
}

TEST_F(ModelFolder, ARunWillDo) { EXPECT_EQ(load().folder, run / "model"); }

TEST_F(ModelFolder, SavingAgainLeavesNothingOfTheOldModel) {
  config = {};
  save({german, german});
  EXPECT_FALSE(std::filesystem::exists(run / "model/source.spm"));
  EXPECT_TRUE(load().vocabularies.shared());
  EXPECT_EQ(load().config.source_language, "");
}

TEST_F(ModelFolder, ANewerFormatIsRefusedBeforeItsKeysAre) {
  edit_config("format: 5", "format: 6\nnovelty: true");
  std::filesystem::remove(run / "model/source.spm");
  EXPECT_ERROR(load(), "config.yaml", "format 6", "newer tolk");
}

TEST_F(ModelFolder, AConfigWithoutAFormatIsRefused) {
  edit_config("format: 5", "");
  EXPECT_ERROR(load(), "config.yaml", "`format` is missing");
}

TEST_F(ModelFolder, AnUnknownKeyIsRefused) {
  edit_config("beam:", "beem:");
  EXPECT_ERROR(load(), "config.yaml", "beem", "beam");
}

TEST_F(ModelFolder, WeightsOfAnotherShapeAreRefused) {
  edit_config("ffn: 8", "ffn: 16");
  EXPECT_ERROR(load(), "model.safetensors", "does not fit", "shape");
}

TEST_F(ModelFolder, AConfigThatClaimsTerabytesIsRefused) {
  run.write("model/config.yaml", "format: 3\nmodel: {encoder: {layers: 128, dim: 16384, ffn: 65536}}\n");
  EXPECT_ERROR(load(), "model.safetensors", "saved together");
}

TEST_F(ModelFolder, DamageIsFoundInEitherPrecision) {
  const std::filesystem::path weights = run / "model/model.safetensors";
  for (const Precision precision : {Precision::fp32, Precision::int8}) {
    save({english, german});
    const StoredModel stored = load_model(run.path(), architectures(), {{precision}});
    if (precision == Precision::int8) write_safetensors(weights, held_weights(stored.model->parameters()));
    EXPECT_EQ(model_precision(run.path()), precision);
    const std::string cut = read_bytes(weights).substr(0, std::filesystem::file_size(weights) - 4);
    const auto run_it = [&] { load_model(run.path(), architectures(), InferenceOptions{.threads = 2}); };

    write_bytes(weights, cut);
    EXPECT_ERROR(run_it(), "model.safetensors", "cut short");
    write_bytes(weights, cut + "\xFF\xFF\xFF\x7F");
    EXPECT_ERROR(run_it(), "model.safetensors", "NaN");
    write_bytes(weights, cut.substr(0, cut.size() - 400) + std::string(404, '\0'));
    EXPECT_ERROR(run_it(), "model.safetensors", "checksum");
  }
}

TEST_F(ModelFolder, EachMissingFileIsNamed) {
  for (const char* name : {"model.safetensors", "target.spm", "source.spm"}) {
    const std::filesystem::path path = run / "model" / name;
    std::filesystem::rename(path, run / "aside");
    EXPECT_ERROR(load(), name);
    std::filesystem::rename(run / "aside", path);
  }
}

TEST_F(ModelFolder, SaysWhyAPathIsNoModel) {
  EXPECT_ERROR(load_model(run / "absent", architectures()), "absent", "does not exist");
  EXPECT_ERROR(load_model(run / "model/model.safetensors", architectures()), "is a file");
  std::filesystem::remove_all(run / "model");
  EXPECT_ERROR(load(), "no config.yaml");
  run.write("recipe.yaml", "");
  EXPECT_ERROR(load(), "no model yet");
}

TEST(Decoding, TheLimitFollowsFromTheSourceAndIsCapped) {
  const Decoding decoding = {.max_length = 100};
  EXPECT_EQ(decoding.limit(2), 16);
  EXPECT_EQ(decoding.limit(1'000'000'000), 100);
}

}  // namespace
}  // namespace tolk
