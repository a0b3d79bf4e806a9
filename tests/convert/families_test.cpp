// Imports the tiny models of tools/bench/record_transformers.py, and compares with what transformers
// computed.
#include "convert/families/families.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "convert/export.h"
#include "models/architectures.h"
#include "support/errors.h"
#include "support/file_size_limit.h"
#include "support/files.h"
#include "translate/translator.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

fs::path recorded(const std::string& name) { return source_path("tests/samples/transformers") / name; }

void import_folder(const fs::path& from, const fs::path& to, const ImportOptions& options = {}) {
  import_model(open_model_source(from), options, architectures(), to);
}

testing::AssertionResult agree(std::span<const float> ours, std::span<const float> theirs) {
  if (ours.size() != theirs.size())
    return testing::AssertionFailure() << ours.size() << " values, not " << theirs.size();
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (std::abs(ours[i] - theirs[i]) <= 2e-4 * (1 + std::abs(theirs[i]))) continue;
    return testing::AssertionFailure() << "value " << i << " is " << ours[i] << ", not " << theirs[i];
  }
  return testing::AssertionSuccess();
}

void append_rows(std::vector<float>& values, Matrix matrix) {
  for (int row = 0; row < matrix.rows; ++row)
    values.insert(values.end(), matrix[row], matrix[row] + matrix.cols);
}

class RecordedModel : public testing::TestWithParam<std::string> {
 protected:
  RecordedModel() { import_folder(original, folder / "model", options); }

  std::vector<Settings> cases() const {
    std::vector<Settings> all;
    for (const std::string& key : facts.section("cases").keys())
      all.push_back(facts.section("cases").section(key));
    return all;
  }

  // Overwrites the parameters with the gradient, so that the table lays it out as PyTorch does.
  void expect_loss_and_gradients(Parameters& parameters, const WeightTable& table,
                                 const std::function<double(Context&)>& loss) {
    std::vector<float> gradient(parameters.values().size());
    parameters.pack(Parameters::Use::training);
    Context::Recording recording(ctx, gradient, Random(1));
    EXPECT_NEAR(loss(ctx), expected.at("loss").values().at(0), 1e-3);
    recording.backward();

    std::ranges::copy(gradient, parameters.values().begin());
    std::vector<NamedMatrix> views = table.views(parameters);
    std::ranges::sort(views, {}, &NamedMatrix::name);
    std::vector<float> flat;
    for (const NamedMatrix& view : views) append_rows(flat, view.values);
    EXPECT_TRUE(agree(flat, expected.at("gradients").values()));
  }

  void export_and_import_again() const {
    export_model(folder / "model", ExportFormat::transformers, architectures(), folder / "exported");
    import_folder(folder / "exported", folder / "again", options);
  }

  // Expects the export to hold each of `tensors` under the same name, with or without `body` before it.
  void expect_exported_tensors(const TensorTable& tensors, const std::string& body = "") const {
    const TensorTable exported = open_model_tensors(open_model_source(folder / "exported"));
    for (const auto& [name, tensor] : tensors) {
      const ForeignTensor& copy = exported.at(exported.contains(name) ? name : body + name);
      EXPECT_EQ(copy.shape, tensor.shape) << name;
      EXPECT_EQ(copy.values(), tensor.values()) << name;
    }
  }

  const fs::path original = recorded(GetParam());
  const Settings config = Settings::read(original / "config.json");
  const Settings facts = Settings::read(original / "expected.json");
  const TensorTable expected = open_safetensors_table(original / "expected.safetensors");
  const ImportOptions options{
      .prefix = facts.text("prefix", ""),
      .languages = {facts.section("languages").text("0", ""), facts.section("languages").text("1", "")}};
  const TemporaryFolder folder;
  Context ctx;
};

class RecordedTranslator : public RecordedModel {
 protected:
  ImportedTranslator read() const {
    const Family& family = **std::ranges::find(families, config.text("model_type", ""), &Family::model_type);
    return std::get<TranslatorConverter>(family.converter).read(open_model_source(original), config, options);
  }

  PairBatch batch() const {
    PairBatch pairs;
    for (const Settings& one : cases())
      pairs.add(one.integers("ids", {}), one.integers("labels", {}), stored.vocabularies.target.bos_id());
    return pairs;
  }

  void expect_greedy_texts(const StoredModel& model) const {
    TranslatorOptions settings = translator_options(model.config, 1);
    settings.protect = false;  // as in transformers
    settings.decoding.beam = 1;
    settings.decoding.max_length = facts.integer("longest", 0);
    Translator translator(*model.model, model.vocabularies, settings);
    for (const Settings& one : cases()) {
      EXPECT_EQ(translator.translate(std::vector{one.text("source", "")}).at(0).candidates.at(0).text,
                one.text("text", ""));
    }
  }

  const StoredModel stored = load_model(folder / "model", architectures());
};

INSTANTIATE_TEST_SUITE_P(, RecordedTranslator,
                         testing::Values("marian", "marian-separate", "m2m-100", "nllb", "t5", "t5-gated"));

TEST_P(RecordedTranslator, HasTheSameIds) {
  const auto& [source, target] = stored.vocabularies;
  for (const Settings& one : cases()) {
    EXPECT_EQ(source.with_special_tokens(source.encode(one.text("source", ""))), one.integers("ids", {}));
    EXPECT_EQ(target.with_special_tokens(target.encode(one.text("target", ""))), one.integers("labels", {}));
  }
}

TEST_P(RecordedTranslator, HasTheSameLogitsAndGreedyOutput) {
  const PairBatch pairs = batch();
  const Matrix logits =
      stored.model->logits(ctx, stored.model->start(ctx, pairs.source)->advance(ctx, pairs.target_input));
  std::vector<float> last;
  const Sentences& targets = pairs.target_input.sentences;
  for (int one = 0; one < targets.count(); ++one)
    append_rows(last, logits.slice_rows(targets.end(one) - 1, 1));
  EXPECT_TRUE(agree(last, expected.at("logits").values()));
  expect_greedy_texts(stored);
}

TEST_P(RecordedTranslator, HasTheSameLossAndGradients) {
  expect_loss_and_gradients(stored.model->parameters(), read().table,
                            [&](Context& ctx) { return stored.model->loss(ctx, batch(), 0, 1).nats; });
}

TEST_P(RecordedTranslator, ComesBackFromExport) {
  export_and_import_again();
  const StoredModel again = load_model(folder / "again", architectures());
  expect_greedy_texts(again);
  EXPECT_EQ(again.config.target_language, stored.config.target_language);
  EXPECT_EQ(again.config.decoding, stored.config.decoding);
  // Two vocabularies are joined, which renumbers their tables.
  TensorTable tensors = read().tensors;
  if (!stored.vocabularies.shared()) {
    std::erase_if(tensors,
                  [](const auto& entry) { return entry.first.find(".layers.") == std::string::npos; });
  }
  expect_exported_tensors(tensors);
}

class RecordedEncoder : public RecordedModel {
 protected:
  ImportedEncoder read() const {
    return std::get<EncoderConverter>(bert_family.converter)
        .read(open_model_source(original), config, options);
  }

  Tokens batch() const {
    Tokens tokens;
    for (const Settings& one : cases()) {
      const std::vector<int> ids = one.integers("ids", {});
      tokens.add_pair(ids, std::ranges::find(ids, stored.vocabulary.eos_id()) - ids.begin() + 1);
    }
    return tokens;
  }

  EncoderModel::Prediction decision(const Encoded& text) {
    return stored.config.labels.empty() ? stored.model->next_sentence(ctx, text)
                                        : stored.model->classes(ctx, text);
  }

  const StoredEncoder stored = load_encoder_model(folder / "model", architectures());
};

INSTANTIATE_TEST_SUITE_P(, RecordedEncoder, testing::Values("bert", "classifier"));

TEST_P(RecordedEncoder, HasTheSameIdsStatesAndLogits) {
  const Vocabulary& vocabulary = stored.vocabulary;
  for (const Settings& one : cases()) {
    EXPECT_EQ(vocabulary.with_special_tokens(
                  vocabulary.encode(one.text("first", "") + " [SEP] " + one.text("second", ""))),
              one.integers("ids", {}));
  }
  const Encoded text = stored.model->encode(ctx, batch());
  std::vector<float> states;
  append_rows(states, text.states);
  EXPECT_TRUE(agree(states, expected.at("states").values()));
  std::vector<float> logits;
  append_rows(logits, decision(text).logits(ctx));
  EXPECT_TRUE(agree(logits, expected.at("logits").values()));
}

TEST_P(RecordedEncoder, HasTheSameLossAndGradients) {
  const Tokens tokens = batch();
  std::vector<int> rows;
  for (const int first : tokens.sentences.first_rows()) rows.push_back(first + 2);
  const std::vector<int> words = pick(tokens.ids, rows);
  const std::vector<int> labels = {0, 1, 0};
  expect_loss_and_gradients(stored.model->parameters(), read().table, [&](Context& ctx) {
    const auto loss = [&](const EncoderModel::Prediction& prediction, std::span<const int> truth) {
      return projected_loss(ctx, prediction.hidden, prediction.output, truth, 0, 1).nats;
    };
    const Encoded text = stored.model->encode(ctx, tokens);
    const double whole = loss(decision(text), labels);
    return stored.config.heads.masked_words ? whole + loss(stored.model->words(ctx, text, rows), words)
                                            : whole;
  });
}

TEST_P(RecordedEncoder, ComesBackFromExport) {
  export_and_import_again();
  expect_exported_tensors(read().tensors, "bert.");
  for (const fs::directory_entry& file : fs::directory_iterator(folder / "model")) {
    EXPECT_EQ(read_bytes(folder / "again" / file.path().filename()), read_bytes(file)) << file;
  }
}

// A copy of a recorded model, to be changed.
class EditedModel {
 public:
  explicit EditedModel(const std::string& name) { fs::copy(recorded(name), folder_ / "from"); }

  void set(const std::string& file, const std::string& key, std::string_view json) const {
    const fs::path path = from() / file;
    nlohmann::json settings = nlohmann::json::parse(fs::exists(path) ? read_bytes(path) : "{}");
    settings[key] = nlohmann::json::parse(json);
    write_bytes(path, settings.dump());
  }

  fs::path from() const { return folder_ / "from"; }
  fs::path out() const { return folder_ / "out"; }

  fs::path import(const ImportOptions& options = {}) const {
    import_folder(from(), out(), options);
    return out();
  }

  bool left_nothing() const { return std::distance(fs::directory_iterator(folder_.path()), {}) == 1; }

 private:
  TemporaryFolder folder_;
};

TEST(Import, RefusesWhatItCannotHonourByNameAndLeavesNothing) {
  const std::vector<std::array<std::string, 5>> edits = {
      {"bert", "config.json", "model_type", R"("roberta")",
       "model_type is \"roberta\", but tolk imports only bert, marian, m2m_100 and t5"},
      {"bert", "config.json", "position_embedding_type", R"("relative_key")", "position_embedding_type"},
      {"bert", "config.json", "hidden_act", R"("mish")", "hidden_act"},
      {"bert", "config.json", "hidden_size", R"("6")", "hidden_size"},
      {"bert", "config.json", "vocab_size", "2000000000", "vocab_size"},
      {"bert", "config.json", "vocab_size", "10", "vocab_size"},
      {"bert", "config.json", "num_attention_heads", "4", "num_attention_heads"},
      {"bert", "config.json", "num_hidden_layers", "3",
       "'encoder.layer.2.attention.self.query.weight' is missing"},
      {"bert", "config.json", "num_hidden_layers", "1", "no place for the tensor 'bert.encoder.layer.1."},
      {"bert", "config.json", "intermediate_size", "60000", "has the shape [7, 6], not [60000, 6]"},
      {"bert", "tokenizer_config.json", "tokenizer_class", R"("BertJapaneseTokenizer")", "tokenizer_class"},
      {"bert", "tokenizer_config.json", "never_split", R"(["a.b"])", "never_split"},
      {"bert", "added_tokens.json", "covid", "50", "covid"},
      {"classifier", "config.json", "architectures", R"(["BertForTokenClassification"])", "architectures"},
      {"classifier", "config.json", "problem_type", R"("multi_label_classification")", "problem_type"},
      {"classifier", "config.json", "id2label", R"({"0": "score"})", "id2label"},
      {"classifier", "model.safetensors.index.json", "weight_map", R"({"a": "../x"})", "no file of its own"},
      {"marian", "config.json", "normalize_before", "true", "normalize_before"},
      {"marian", "generation_config.json", "bad_words_ids", "[[3, 4]]", "bad_words_ids"},
      {"marian", "generation_config.json", "decoder_start_token_id", "999", "decoder_start_token_id"},
      {"marian", "vocab.json", "extra", "3", "also the id"},
      {"m2m-100", "config.json", "pad_token_id", "0", "pad_token_id"},
      {"m2m-100", "generation_config.json", "forced_bos_token_id", "5", "no language's code"},
      {"m2m-100", "tokenizer_config.json", "language_codes", R"("wmt21")", "language_codes"},
      {"nllb", "tokenizer_config.json", "legacy_behaviour", "true", "legacy_behaviour"},
      {"nllb", "added_tokens.json", "fra_Latn", "7", "gives the id 7 to both"},
      {"t5", "config.json", "quantization_config", R"({"bits": 4})", "quantization_config"},
      {"t5", "generation_config.json", "eos_token_id", "[1, 5]", "eos_token_id"},
      {"t5", "generation_config.json", "do_sample", "true", "--without do_sample"},
      {"t5", "tokenizer_config.json", "additional_special_tokens", R"(["<sep>"])", "<sep>"},
  };
  for (const auto& [name, file, key, json, message] : edits) {
    const EditedModel model(name);
    model.set(file, key, json);
    EXPECT_ERROR(model.import(), message) << key;
    EXPECT_TRUE(model.left_nothing()) << key;
  }
}

TEST(Import, RefusesAHeadThatItLacksBeforeItAsksForTheWeights) {
  const EditedModel model("classifier");
  model.set("config.json", "id2label", R"({"0": "LABEL_0"})");
  const ModelSource folder = open_model_source(model.from());
  const ModelSource watched{folder.name, [&](const std::string& file) {
                              EXPECT_FALSE(file.starts_with("model") || file.starts_with("pytorch")) << file;
                              return folder.locate(file);
                            }};
  EXPECT_ERROR(import_model(watched, {}, architectures(), model.out()), "id2label", "single score");
}

std::string log_of_import(const EditedModel& model) {
  testing::internal::CaptureStderr();
  model.import();
  return testing::internal::GetCapturedStderr();
}

TEST(Import, DropsAStaleOutputLayerOfTiedMarianEmbeddings) {
  const EditedModel sound("marian");
  EXPECT_THAT(log_of_import(sound), testing::Not(testing::HasSubstr("lm_head")));

  const EditedModel stale("marian");
  TensorTable stored = open_model_tensors(open_model_source(stale.from()));
  stored["lm_head.weight"] = stored.at("model.shared.weight");
  std::vector<std::vector<float>> buffers;
  std::vector<NamedMatrix> tensors;
  for (const auto& [name, tensor] : stored) {
    std::vector<float>& values = buffers.emplace_back(tensor.values());
    if (name == "lm_head.weight") std::ranges::reverse(values);
    const int cols = static_cast<int>(tensor.shape.back());
    tensors.push_back({name, Matrix::dense(values.data(), static_cast<int>(values.size()) / cols, cols),
                       tensor.shape.size() == 1});
  }
  write_safetensors(stale.from() / "model.safetensors", tensors);
  EXPECT_TRUE(mentions(log_of_import(stale), {"warning", "'lm_head.weight'", "dropped"}));
  EXPECT_EQ(read_bytes(stale.out() / "model.safetensors"), read_bytes(sound.out() / "model.safetensors"));

  fs::remove_all(stale.out());
  stale.set("config.json", "tie_word_embeddings", "false");
  EXPECT_TRUE(mentions(read_bytes(stale.import() / "config.yaml"), {"tie_embeddings: inputs"}));
}

TEST(Import, WarnsOfATableOfPiecesThatDoesNotFitItsModel) {
  const EditedModel model("marian-separate");
  EXPECT_THAT(log_of_import(model), testing::Not(testing::HasSubstr("does not fit")));
  fs::copy_file(model.from() / "target.spm", model.from() / "source.spm",
                fs::copy_options::overwrite_existing);
  EXPECT_TRUE(mentions(log_of_import(model), {"warning: vocab.json does not fit", "source.spm"}));
}

TEST(Import, ReadsAListOfPiecesThatAnEditorSaved) {
  const EditedModel model("bert");
  const std::string expected = read_bytes(model.import() / "vocabulary.json");
  std::string saved = "\uFEFF";
  for (const char c : read_bytes(model.from() / "vocab.txt") + "\n")
    saved += c == '\n' ? " \r\n" : std::string(1, c);
  write_bytes(model.from() / "vocab.txt", saved);
  EXPECT_EQ(read_bytes(model.import() / "vocabulary.json"), expected);
}

TEST(Import, TakesSettingsAndLanguagesFromTheTaskOfThePrefix) {
  const EditedModel model("t5");
  const ModelConfig config = load_model(model.import({.prefix = "in German"}), architectures()).config;
  EXPECT_EQ(config.source_language + config.target_language, "ende");
  EXPECT_EQ(config.decoding.beam, 3);
  EXPECT_EQ(config.decoding.max_length, 29);
  EXPECT_EQ(config.split_sentences, SplitSentences::always);

  const auto blocked = [&](const ImportOptions& options) {
    return load_model(model.import(options), architectures()).config.decoding.no_repeat_ngram;
  };
  EXPECT_EQ(blocked({.prefix = "shorter", .without = {"no_repeat_ngram_size"}}), 0);
  EXPECT_EQ(blocked({.prefix = "shorter"}), 3);
  const TemporaryFolder folder;
  export_model(model.out(), ExportFormat::transformers, architectures(), folder / "exported");
  EXPECT_EQ(
      nlohmann::json::parse(read_bytes(folder / "exported/generation_config.json"))["no_repeat_ngram_size"],
      3);
  testing::internal::CaptureStderr();
  model.import();
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), {R"(--prefix "in German ")"}));
}

TEST(Import, NamesTheLanguageTags) {
  const EditedModel model("marian");
  EXPECT_ERROR(model.import({.prefix = ">>fra<<"}), ">>deu<<", ">>nld<<");
  EXPECT_ERROR(model.import({.prefix = "nld"}), ">>deu<<", ">>nld<<");
  testing::internal::CaptureStderr();
  model.import();
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), {">>deu<< >>nld<<"}));
  const ModelConfig config = load_model(model.import({.prefix = ">>nld<<"}), architectures()).config;
  EXPECT_EQ(config.target_language, "nl");
  EXPECT_LT(std::max(config.longest_source, config.decoding.max_length), 40);
}

TEST(Import, TakesLanguagesInPlaceOfAPrefixWhereThereAreCodes) {
  const EditedModel model("m2m-100");
  EXPECT_ERROR(model.import({.prefix = "__de__"}), "--languages");
  EXPECT_ERROR(model.import({.languages = {"en", "eo"}}), "--languages names 'eo'", " el en es ");
  EXPECT_ERROR(EditedModel("t5").import({.languages = {"en", "de"}}), "--languages is for");
  EXPECT_TRUE(mentions(log_of_import(model), {"100 languages", "--from and --to"}));

  const int french = load_vocabularies(model.out()).target.find("__fr__").value();
  model.set("generation_config.json", "forced_bos_token_id", std::to_string(french));
  const StoredModel stored = load_model(model.import(), architectures());
  EXPECT_EQ(stored.config.target_language, "fr");
  EXPECT_EQ(stored.vocabularies.target.bos_id(), french);
}

TEST(Import, KeepsLabelsAndSentenceModulesThroughExport) {
  const EditedModel model("classifier");
  write_bytes(model.from() / "modules.json",
              R"([{"type": "sentence_transformers.models.Pooling", "path": "p"},
                                                 {"type": "sentence_transformers.models.Normalize"}])");
  write_bytes(model.from() / "p/config.json", R"({"pooling_mode_max_tokens": true})");
  EXPECT_ERROR(model.import(), "pooling_mode_max_tokens");
  write_bytes(model.from() / "p/config.json", R"({"pooling_mode_mean_tokens": true})");

  const TemporaryFolder folder;
  export_model(model.import(), ExportFormat::transformers, architectures(), folder / "exported");
  import_folder(folder / "exported", folder / "again");
  export_model(folder / "again", ExportFormat::tolk, architectures(), folder / "copy");
  const EncoderConfig config = load_encoder_model(folder / "copy", architectures()).config;
  EXPECT_THAT(config.labels, testing::ElementsAre("no", "yes", "can't say: 1"));
  EXPECT_EQ(config.pooling, Pooling::mean);
  EXPECT_TRUE(config.normalize);
}

TEST(Import, NeverReplacesTheUsersFilesOrAnotherModel) {
  const EditedModel model("t5-gated");
  write_bytes(model.out() / "notes.txt", "mine");
  EXPECT_ERROR(model.import(), "holds other files");
  fs::remove(model.out() / "notes.txt");
  model.import();
  EXPECT_ERROR(import_folder(recorded("t5"), model.out()), "holds another model");
  EXPECT_ERROR(import_folder(model.from(), model.from()), "holds other files");
  write_bytes(model.out() / "notes.txt", "mine");
  EXPECT_ERROR(model.import(), "notes.txt");
  EXPECT_EQ(read_bytes(model.out() / "notes.txt"), "mine");
}

TEST(Import, LeavesNothingOnAFullDisk) {
  const EditedModel model("t5-gated");
  const auto import_with_little_room = [&] {
    const FileSizeLimit limit(4000);
    model.import();
  };
  EXPECT_ERROR(import_with_little_room(), "cannot write");
  EXPECT_TRUE(model.left_nothing());
}

TEST(Export, SaysWhatDoesNotFit) {
  const TemporaryFolder folder;
  const auto attempt = [&](const char* name) {
    export_model(source_path("tests/samples/models/format-1") / name, ExportFormat::transformers,
                 architectures(), folder / "out");
  };
  EXPECT_ERROR(attempt("lstm"), "encoder.type is rnn, not transformer");
  EXPECT_ERROR(attempt("transformer"), "norm is pre, not post");
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(Export, TurnsOurPostNormTransformersIntoMarianModels) {
  const TextPairs pairs = {{"The dog 🐕 sleeps.", "Der Hund 🐕 schläft."}, {"A  cat", "Eine Katze"}};
  const auto scores = [&](const fs::path& path) {
    const StoredModel stored = load_model(path, architectures());
    return Translator(*stored.model, stored.vocabularies, translator_options(stored.config, 1)).score(pairs);
  };
  for (const std::string tying : {"all", "inputs", "target", "none"}) {
    const TemporaryFolder folder;
    const bool shared = tying == "all" || tying == "inputs";
    const Vocabularies vocabularies =
        load_vocabularies(source_path("tests/samples/models/format-1") / (shared ? "transformer" : "lstm"));
    const std::string side = "{type: transformer, layers: 1, dim: 8, heads: 2, norm: post";
    const std::string yaml =
        fmt::format("encoder: {0}}}\ndecoder: {0}, zero_start: {1}}}\ntie_embeddings: {2}", side,
                    tying != "target", tying);
    const Section keys = Section::parse(yaml, "test");
    const ModelPlan plan = read_model_plan(keys, architectures(), shared);
    Model model(plan, vocabularies.source.size(), vocabularies.target.size());
    model.parameters().initialise(Random(1));
    save_model(folder / "ours", {.model = keys.resolved_tree()}, vocabularies,
               held_weights(model.parameters()));

    export_model(folder / "ours", ExportFormat::transformers, architectures(), folder / "theirs");
    import_folder(folder / "theirs", folder / "again");
    EXPECT_THAT(scores(folder / "again"),
                testing::Pointwise(testing::DoubleNear(1e-3), scores(folder / "ours")))
        << tying;
    EXPECT_EQ(Settings::read(folder / "theirs/vocab.json").integer("<pad>", 0) + 1,
              Settings::read(folder / "theirs/config.json").integer("vocab_size", 0));
  }
}

// Saves a recorded model's shape with one more piece, and with random weights.
fs::path with_added_piece(const EditedModel& original, const ImportOptions& options, const fs::path& out) {
  const StoredModel stored = load_model(original.import(options), architectures());
  const Vocabulary larger = stored.vocabularies.target.with_pieces(std::vector<std::string>{"Ö"});
  Model model(read_model_plan(Section(stored.config.model), architectures(), true), larger.size(),
              larger.size());
  model.parameters().initialise(Random(1));
  save_model(out, stored.config, {larger, larger}, held_weights(model.parameters()));
  return out;
}

// transformers numbers T5's added pieces before its sentinels, and tolk after them.
TEST(Export, RenumbersAnExtendedVocabularyOrRefusesIt) {
  const TemporaryFolder folder;
  const auto score = [&](const fs::path& path) {
    const StoredModel stored = load_model(path, architectures());
    const Vocabulary& target = stored.vocabularies.target;
    EXPECT_EQ(target.decode(target.encode("Ö")), "Ö");
    return Translator(*stored.model, stored.vocabularies, translator_options(stored.config, 1))
        .score({{"Ö <extra_id_0> cat", "Ö Katze"}})
        .at(0);
  };
  const fs::path ours = with_added_piece(EditedModel("t5-gated"), {}, folder / "t5");
  export_model(ours, ExportFormat::transformers, architectures(), folder / "theirs");
  import_folder(folder / "theirs", folder / "again");
  EXPECT_NEAR(score(folder / "again"), score(ours), 1e-4);

  const fs::path nllb = with_added_piece(EditedModel("nllb"), {.languages = {"en", "de"}}, folder / "nllb");
  EXPECT_ERROR(export_model(nllb, ExportFormat::transformers, architectures(), folder / "refused"),
               "its vocabulary was extended");
}

// These folders are never made again, since they prove that models of their format still open.
TEST(StoredFormat2, StillGivesWhatTransformersGave) {
  const fs::path samples = source_path("tests/samples/models/format-2");
  const StoredModel stored = load_model(samples / "marian", architectures());
  EXPECT_EQ(stored.format, 2);
  const Settings facts = Settings::read(samples / "expected.json");
  Translator translator(*stored.model, stored.vocabularies, translator_options(stored.config, 1));
  EXPECT_NEAR(translator.score({{facts.text("source", ""), facts.text("target", "")}}).at(0),
              facts.number("score", 0), 1e-3);

  const StoredEncoder encoder = load_encoder_model(samples / "classifier", architectures());
  Tokens tokens;
  tokens.add(encoder.vocabulary.with_special_tokens(encoder.vocabulary.encode(facts.text("source", ""))));
  Context ctx;
  const Matrix logits = encoder.model->classes(ctx, encoder.model->encode(ctx, tokens)).logits(ctx);
  ASSERT_EQ(encoder.config.labels.size(), facts.section("logits").keys().size());
  for (int id = 0; id < logits.cols; ++id)
    EXPECT_NEAR(logits[0][id], facts.section("logits").number(encoder.config.labels[id], 0), 1e-4);
}

}  // namespace
}  // namespace tolk
