#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <numeric>
#include <sstream>

#include "models/architectures.h"
#include "program.h"
#include "store/model_folder.h"
#include "support/errors.h"

namespace tolk {
namespace {

using Floats = std::vector<float>;

// A stored BERT with random weights and 12 positions. Its pieces are
// [PAD] [UNK] [CLS] [SEP] [MASK] the dog ##s run cafe . 狗
class RandomBert {
 public:
  static constexpr int dim = 8;

  explicit RandomBert(EncoderConfig config) {
    const Vocabulary vocabulary =
        load_vocabulary(source_path("tests/samples/vocabularies/format-1/wordpiece"));
    const Section keys = Section::parse(
        "encoder: {type: bert, layers: 1, dim: 8, ffn: 16, heads: 2, max_positions: 12}", "test");
    const ModelPlan plan = read_encoder_model_plan(keys, architectures());
    config.model = keys.resolved_tree();
    config.heads.classes = static_cast<int>(config.labels.size());
    model_ = std::make_unique<EncoderModel>(plan, vocabulary.size(), config.heads);
    Parameters& parameters = model_->parameters();
    const std::vector<NamedMatrix> weights = held_weights(parameters);
    // Larger than at the start of training, so that every token matters.
    const Random random(1);
    int drawn = 0;
    for (const Weight& weight : parameters.weights()) {
      for (int row = 0; row < weight.values.rows; ++row) {
        for (float& value : weight.values.row(row)) value = 0.6F * random.normal(drawn++);
      }
    }
    save_encoder_model(path(), config, vocabulary, weights);
    parameters.pack(Parameters::Use::inference);
  }

  std::string path() const { return folder_ / "bert"; }

  Outcome run(const std::string& command, std::vector<std::string> words,
              const std::string& input = "") const {
    words.insert(words.begin(), {command, path(), "--threads", "2"});
    return run_tolk(words, {.input = input});
  }

  // The model itself, on one sentence of ids. The second text starts at ids[second].
  Encoded encode(const std::vector<int>& ids, std::size_t second = 0) {
    Tokens tokens;
    tokens.add_pair(ids, second == 0 ? ids.size() : second);
    return model_->encode(ctx_, tokens);
  }
  Floats words(const Encoded& text, int row) { return softmax(model_->words(ctx_, text, {&row, 1})); }
  Floats classes(const Encoded& text) { return softmax(model_->classes(ctx_, text)); }
  Floats next_sentence(const Encoded& text) { return softmax(model_->next_sentence(ctx_, text)); }

 private:
  Floats softmax(const EncoderModel::Prediction& prediction) {
    Floats values;
    for (const float logit : prediction.logits(ctx_).row(0)) values.push_back(std::exp(logit));
    const float sum = std::accumulate(values.begin(), values.end(), 0.0F);
    for (float& value : values) value /= sum;
    return values;
  }

  TemporaryFolder folder_;
  std::unique_ptr<EncoderModel> model_;
  Context ctx_;
};

std::vector<nlohmann::json> answers_in(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  std::vector<nlohmann::json> answers;
  std::istringstream lines(outcome.out);
  for (std::string line; std::getline(lines, line);) answers.push_back(nlohmann::json::parse(line));
  return answers;
}

void expect_same_floats(const Floats& found, std::span<const float> wanted) {
  ASSERT_EQ(found.size(), wanted.size());
  for (std::size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i], wanted[i], 1e-4);
}

void expect_failure(const Outcome& outcome, const std::vector<std::string>& parts) {
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, parts));
}

TEST(FillMask, RanksThePiecesOfEachMask) {
  RandomBert bert({.heads = {.masked_words = true}});
  const Vocabulary vocabulary = load_vocabulary(bert.path());
  const auto masks = answers_in(bert.run("fill-mask", {"The [MASK] runs[MASK]", "--json"})).at(0);
  ASSERT_EQ(masks.size(), 2);
  for (const int mask : {0, 1}) {
    const Floats wanted = bert.words(bert.encode({2, 5, 4, 8, 7, 4, 3}), mask == 0 ? 2 : 5);
    Floats ranked = wanted;
    std::ranges::sort(ranked, std::greater());
    ASSERT_EQ(masks[mask].size(), 5);
    for (int rank = 0; rank < 5; ++rank) {
      EXPECT_NEAR(masks[mask][rank]["probability"].get<float>(), ranked[rank], 1e-5);
      EXPECT_EQ(wanted[*vocabulary.find(masks[mask][rank]["token"].get<std::string>())], ranked[rank]);
    }
  }

  std::string alone = bert.run("fill-mask", {"[MASK] dog [MASK]", "--top", "99"}).out;
  alone.at(alone.find('\n')) = '\t';
  const Outcome lines = bert.run("fill-mask", {"--top", "99"}, "\n[MASK] dog [MASK]\nthe [mask]\n");
  EXPECT_EQ(lines.out, "\n" + alone);
  expect_failure(lines, {"standard input, line 3", "no [MASK]"});
}

TEST(FillMask, TogetherEachMaskSeesTheChoicesBeforeIt) {
  RandomBert bert({.heads = {.masked_words = true}});
  const Vocabulary vocabulary = load_vocabulary(bert.path());
  // A beam of 12 holds the whole vocabulary, so the search must equal trying every pair.
  constexpr int mask = 4;
  std::vector<std::tuple<float, std::string, std::string>> pairs;
  const Floats firsts = bert.words(bert.encode({2, mask, 6, mask, 3}), 1);
  for (int first = 0; first < vocabulary.size(); ++first) {
    const Floats seconds = bert.words(bert.encode({2, first, 6, mask, 3}), 3);
    for (int second = 0; second < vocabulary.size(); ++second) {
      if (first != mask && second != mask)
        pairs.emplace_back(firsts[first] * seconds[second], vocabulary.piece(first),
                           vocabulary.piece(second));
    }
  }
  std::ranges::sort(pairs, std::greater());
  const auto fillings =
      answers_in(bert.run("fill-mask", {"[MASK] dog [MASK]", "--together", "--top", "12", "--json"})).at(0);
  ASSERT_EQ(fillings.size(), 12);
  for (int rank = 0; rank < 12; ++rank) {
    const auto& [probability, first, second] = pairs[rank];
    EXPECT_EQ(fillings[rank]["tokens"], nlohmann::json::array({first, second}));
    EXPECT_NEAR(fillings[rank]["probability"].get<float>(), probability, 1e-5);
  }

  std::string alone = bert.run("fill-mask", {"[MASK] dog [MASK]", "--together", "--top", "2"}).out;
  alone.at(alone.find('\n')) = '\t';
  EXPECT_EQ(bert.run("fill-mask", {"--together", "--top", "2"}, "\n[MASK] dog [MASK]\n").out, "\n" + alone);
}

TEST(Classify, LabelsTextsAndPairsInOrder) {
  RandomBert bert({.labels = {"a\tb", "\"no\"", "狗"}});
  std::string input;
  for (int i = 0; i < 200; ++i) input += "dog\n \nthe dogs\trun .\n";
  const auto answers = answers_in(bert.run("classify", {"--format", "jsonl"}, input));
  ASSERT_EQ(answers.size(), 600);
  const Floats single = bert.classes(bert.encode({2, 6, 3}));
  const Floats pair = bert.classes(bert.encode({2, 5, 6, 7, 3, 8, 10, 3}, 5));
  for (std::size_t line = 0; line < answers.size(); ++line) {
    const nlohmann::json& all = answers[line]["probabilities"];
    if (line % 3 == 1) {
      EXPECT_TRUE(answers[line]["label"].is_null());
      continue;
    }
    const Floats& wanted = line % 3 == 0 ? single : pair;
    expect_same_floats({all["a\tb"], all["\"no\""], all["狗"]}, wanted);
    EXPECT_NEAR(all[answers[line]["label"].get<std::string>()].get<float>(), std::ranges::max(wanted), 1e-4);
  }

  const std::string text = bert.run("classify", {"--top", "3"}, "dog\n\n").out;
  EXPECT_EQ(std::ranges::count(text, '\t'), 5);
  EXPECT_TRUE(text.ends_with("\n\n") && mentions(text, {"a b\t0."}));
  expect_failure(bert.run("classify", {}, "a\tb\tc\n"), {"line 1", "2 tabs"});
}

TEST(Classify, TellsOnAnOpenPipeWhetherASentenceFollows) {
  RandomBert bert({.heads = {.next_sentence = true}});
  RunningTolk running({"classify", bert.path(), "--threads", "1"});
  running.write_line("dog\trun");
  EXPECT_NEAR(std::stof(running.read_line()), bert.next_sentence(bert.encode({2, 6, 3, 8, 3}, 3))[0], 1e-5);
  running.write_line("dog");
  expect_failure(running.finish(), {"line 2", "tab between"});
}

TEST(Classify, CutsALongTextOnlyIfAskedTo) {
  const RandomBert bert({.labels = {"a", "b"}});
  const std::string input = "dog\nthe dog . . . . . . . run\trun dogs\nthe dog\t狗狗狗狗狗狗狗.狗\n";
  const Outcome refused = bert.run("classify", {}, input);
  expect_failure(refused, {"line 2", "16 tokens", "12 positions", "--truncate"});
  EXPECT_EQ(std::ranges::count(refused.out, '\n'), 1);

  const Outcome cut = bert.run("classify", {"--truncate"}, input);
  EXPECT_EQ(cut.out,
            bert.run("classify", {}, "dog\nthe dog . . . .\trun dogs\nthe dog\t狗狗狗狗狗狗狗\n").out);
  EXPECT_TRUE(mentions(cut.err, {"line 2: cut", "line 3: cut"}));
}

TEST(Embed, PoolsAsTheModelOrTheUserSays) {
  RandomBert bert({.pooling = Pooling::mean, .normalize = true});
  const Matrix states = bert.encode({2, 6, 7, 3}).states;
  const auto answer = [&](const std::vector<std::string>& flags) {
    return answers_in(bert.run("embed", flags, "Dogs\n")).at(0);
  };
  const nlohmann::json tokens = answer({"--tokens"});
  EXPECT_EQ(tokens["tokens"], nlohmann::json({"[CLS]", "dog", "##s", "[SEP]"}));
  Floats mean(RandomBert::dim);
  for (int token = 0; token < states.rows; ++token) {
    expect_same_floats(tokens["vectors"][token], states.row(token));
    for (int i = 0; i < states.cols; ++i) mean[i] += states[token][i] / 4;
  }
  expect_same_floats(answer({"--pooling", "cls", "--no-normalize"})["vector"], states.row(0));
  expect_same_floats(answer({"--no-normalize"})["vector"], mean);
  const float length = std::sqrt(std::inner_product(mean.begin(), mean.end(), mean.begin(), 0.0F));
  for (float& value : mean) value /= length;
  expect_same_floats(answer({})["vector"], mean);
}

TEST(Embed, WritesAMatrixForNumPy) {
  RandomBert bert({});
  const TemporaryFolder folder;
  const auto row_of = [&](int row) {
    const std::string bytes = read_bytes(folder / "v.npy");
    Floats values(RandomBert::dim);
    std::memcpy(values.data(), &bytes.at(10 + bytes.at(8) + row * RandomBert::dim * 4), RandomBert::dim * 4);
    return values;
  };
  const Matrix states = bert.encode({2, 8, 3}).states;
  EXPECT_EQ(bert.run("embed", {"-o", folder / "v.npy"}, "dogs\n\nrun\n").status, 0);
  EXPECT_TRUE(mentions(read_bytes(folder / "v.npy"), {"\x93NUMPY\x01", "'<f4'", "'shape': (3, 8)"}));
  EXPECT_EQ(row_of(1), Floats(RandomBert::dim));
  expect_same_floats(row_of(2), states.row(0));

  const auto index = answers_in(bert.run("embed", {"--tokens", "-o", folder / "v.npy"}, "dogs\n\nrun\n"));
  EXPECT_TRUE(mentions(read_bytes(folder / "v.npy"), {"'shape': (7, 8)"}));
  expect_same_floats(row_of(index.at(2)["first_row"].get<int>() + 1), states.row(1));
}

TEST(EncoderCommands, TellWhatAModelLacks) {
  const RandomBert bert({});
  expect_failure(bert.run("fill-mask", {"[MASK]"}), {"no head", "task: pretrain"});
  expect_failure(bert.run("classify", {}), {"neither labels", "task: classify"});
  expect_failure(run_tolk({"embed", source_path("tests/samples/models/format-1/lstm")}),
                 {"translation model", "tolk import"});
}

}  // namespace
}  // namespace tolk
