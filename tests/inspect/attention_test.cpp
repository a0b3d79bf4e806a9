#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "inspect/attention/attention_output.h"
#include "inspect/plain_attention.h"
#include "inspect/random_models.h"
#include "support/errors.h"
#include "support/files.h"
#include "translate/translator.h"

namespace tolk {
namespace {

using Texts = std::vector<std::string>;

const std::string attending_transformer = "{type: transformer, layers: 2, heads: 2, dim: 8}";
const std::string attending_rnn = "{type: rnn, cell: rnn, layers: 1, dim: 8}";

std::string rnn_decoder_with(const std::string& attention) {
  return "{type: rnn, cell: rnn, layers: 1, dim: 8, attention: " + attention + "}";
}

std::vector<int> as_source(std::string_view text) {
  return attended_pieces().with_special_tokens(attended_pieces().encode(text));
}

std::vector<int> as_read(std::string_view text) {
  std::vector<int> ids = attended_pieces().encode(text);
  ids.insert(ids.begin(), attended_pieces().bos_id());
  return ids;
}

Texts texts_of(const std::vector<PieceGroup>& groups) {
  Texts texts;
  for (const PieceGroup& group : groups) texts.push_back(group.text);
  return texts;
}

void expect_weights(const plain::Rows& drawn, const plain::Rows& expected) {
  ASSERT_EQ(drawn.size(), expected.size());
  for (std::size_t row = 0; row < drawn.size(); ++row) {
    ASSERT_EQ(drawn[row].size(), expected[row].size());
    EXPECT_NEAR(std::accumulate(drawn[row].begin(), drawn[row].end(), 0.0), 1, 2e-5);
    for (std::size_t column = 0; column < drawn[row].size(); ++column) {
      ASSERT_NEAR(drawn[row][column], expected[row][column], 2e-5) << row << " " << column;
    }
  }
}

// Through the JSON, which is also what the page draws from.
void expect_maps(const AttentionView& view, const plain::Maps& expected) {
  const nlohmann::json panels = nlohmann::json::parse(attention_json(view))["attention"];
  ASSERT_EQ(panels.size(), expected.size());
  for (const nlohmann::json& panel : panels) {
    const std::vector<plain::Rows>& maps = expected.at(panel["kind"]);
    ASSERT_EQ(panel["maps"].size(), maps.size());
    for (std::size_t index = 0; index < maps.size(); ++index) {
      SCOPED_TRACE(panel["kind"].dump() + " map " + std::to_string(index));
      expect_weights(panel["maps"][index]["weights"], maps[index]);
    }
  }
}

const std::string attended_source = "the dog sleeps and the cat waits.";
const std::string attended_target = "the cat and the dog";

plain::Maps plain_transformer_maps(const StoredModel& stored, std::string_view source = attended_source) {
  plain::Network network(stored.model->parameters());
  network.transformer(as_source(source), as_read(attended_target));
  return network.maps;
}

TEST(AttentionView, OfATransformerEqualsThePlainEquations) {
  const StoredModel stored = stored_at_random(attending_transformer, attending_transformer);
  expect_maps(view_attention(stored, attended_source, attended_target, {}), plain_transformer_maps(stored));
}

TEST(AttentionView, OfARecurrentDecoderEqualsThePlainEquations) {
  for (const std::string kind : {"additive", "multiplicative"}) {
    const StoredModel stored = stored_at_random(attending_rnn, rnn_decoder_with(kind));
    plain::Network network(stored.model->parameters());
    network.recurrent(as_source(attended_source), as_read(attended_target), kind == "additive");
    expect_maps(view_attention(stored, attended_source, attended_target, {}), network.maps);
  }
}

TEST(AttentionView, OfBertOnAPairEqualsThePlainEquations) {
  const StoredEncoder stored = stored_bert_at_random();
  plain::Network network(stored.model->parameters());
  network.bert({2, 5, 6, 3, 7, 8, 3}, {0, 0, 0, 0, 1, 1, 1});
  const AttentionView view = view_attention(stored, "dogs\t长江", {});
  expect_maps(view, network.maps);
  EXPECT_EQ(texts_of(view.panels.at(0).rows), (Texts{"[CLS]", "dog", "s", "[SEP]", "长", "江", "[SEP]"}));
  EXPECT_ERROR(view_attention(stored, "dogs dogs dogs dogs dogs", {}), "12 tokens", "10");
}

TEST(AttentionView, FollowsTheModelsOwnTranslationUnlessGivenOne) {
  const StoredModel stored = load_model(source_path("tests/samples/models/format-1/lstm"), architectures());
  const AttentionView own = view_attention(stored, "A bear runs.", {}, {});
  EXPECT_EQ(own.target, "Ein Bär läuft.");
  EXPECT_EQ(attention_json(own), attention_json(view_attention(stored, "A bear runs.", own.target, {})));
}

TEST(AttentionView, ChoosesAndAveragesMaps) {
  const StoredModel stored = stored_at_random(attending_transformer, attending_transformer);
  const std::vector<plain::Rows> cross = plain_transformer_maps(stored).at("cross");
  const auto chosen = [&](const AttentionChoice& choice) {
    return view_attention(stored, attended_source, attended_target, choice);
  };
  expect_maps(chosen({.role = AttentionRole::cross, .layer = 2, .head = 1}), {{"cross", {cross[2]}}});

  plain::Rows mean = plain::sum(cross[1], cross[3]);
  for (plain::Vector& row : mean) {
    for (double& weight : row) weight /= 2;
  }
  const AttentionView averaged = chosen({.role = AttentionRole::cross, .head = 2, .mean = true});
  expect_maps(averaged, {{"cross", {mean}}});
  EXPECT_TRUE(mentions(attention_json(averaged), {R"("layer":"mean","head":2)"}));
  EXPECT_ERROR(chosen({.layer = 3}), "--kind cross", "--layer up to 2");
}

TEST(AttentionView, ShowsTheBytesOfACharacterAsOne) {
  const StoredModel stored = stored_at_random(attending_transformer, attending_transformer);
  const AttentionView view =
      view_attention(stored, "猫é", attended_target, {.role = AttentionRole::encoder_self});
  const AttentionPanel& panel = view.panels.at(0);
  ASSERT_EQ(texts_of(panel.rows), (Texts{"猫", "é", "</s>"}));

  // The pieces are a space, three bytes, two bytes and EOS.
  const plain::Rows pieces = plain_transformer_maps(stored, "猫é").at("encoder")[0];
  double expected = 0;
  for (const int row : {4, 5})
    expected += (pieces[row][0] + pieces[row][1] + pieces[row][2] + pieces[row][3]) / 2;
  EXPECT_NEAR(panel.maps[0].weights[1][0], expected, 1e-5);
}

TEST(AttentionView, RowsOfWordsSumToOne) {
  const StoredModel stored = stored_at_random(attending_transformer, attending_transformer);
  const AttentionView view = view_attention(stored, "Łódź  dogs\u00A0猫狗。", "a 🐕s", {.words = true});
  EXPECT_EQ(texts_of(view.panels.at(0).rows), (Texts{"Łódź", "dogs", "猫", "狗", "。", "</s>"}));
  for (const AttentionPanel& panel : view.panels) {
    for (const std::vector<float>& row : panel.maps.back().weights) {
      EXPECT_NEAR(std::accumulate(row.begin(), row.end(), 0.0), 1, 1e-5);
    }
  }
}

TEST(AttentionView, WithoutAttentionGivesEachWordsPullOnTheContextVector) {
  const StoredModel stored = stored_at_random(attending_rnn, rnn_decoder_with("none"));
  const plain::Network network(stored.model->parameters());
  const AttentionView view = view_attention(stored, "the dogs wait", attended_target, {});
  EXPECT_TRUE(view.panels.empty());
  const plain::Vector whole = network.recurrent_encoder(as_source("the dogs wait")).back();
  const Texts rests = {"dogs wait", "the wait", "the dogs"};
  ASSERT_EQ(view.context.size(), rests.size());
  for (std::size_t word = 0; word < rests.size(); ++word) {
    plain::Vector moved = network.recurrent_encoder(as_source(rests[word])).back();
    for (std::size_t i = 0; i < moved.size(); ++i) moved[i] -= whole[i];
    EXPECT_NEAR(
        view.context[word].shift,
        std::sqrt(plain::dot(moved.data(), moved.data(), 8) / plain::dot(whole.data(), whole.data(), 8)),
        1e-5);
  }
  for (const auto render : {attention_json, attention_page, attention_svg, attention_text}) {
    EXPECT_TRUE(mentions(render(view), {"no attention", "dogs"}));
  }
}

TEST(Translator, FitsPartsToTheEncodersPositions) {
  const StoredModel stored =
      stored_at_random("{type: bert, layers: 1, heads: 2, dim: 8, max_positions: 8}", attending_transformer);
  Translator translator(*stored.model, stored.vocabularies, {.decoding = {.beam = 1, .max_length = 2}});
  const Flags flags = translator.translate(Texts{attended_source + " " + attended_source}).at(0).best().flags;
  EXPECT_NE(std::ranges::find(flags, Flag::Kind::too_long, &Flag::kind), flags.end());
}

AttentionView drawn_by_hand() {
  const std::vector<PieceGroup> columns = {{.text = "长江"},
                                           {.text = "<b", .spaced = true},
                                           {.text = "e\u0301\x1B"},
                                           {.text = "</s>", .is_special = true}};
  const AttentionMap map = {1, 2, {{0.8F, 0.12F, 0.08F, 0}, {0, 0.3F, 0.02F, 0.68F}}};
  return {.source = "长江 <b",
          .panels = {
              {AttentionRole::cross, {{.text = "江"}, {.text = "river", .spaced = true}}, columns, {map}}}};
}

TEST(AttentionText, KeepsColumnsStraightUnderWideCharactersAndAccents) {
  EXPECT_TRUE(mentions(attention_text(drawn_by_hand()), {"layer 1, head 2",
                                                         "\n             <\n"
                                                         "           · /\n"
                                                         "      长 < e\u0301 s\n"
                                                         "      江 b ␛ >\n"
                                                         "   江 ██▒▒░░    长江 80%  <b 12%\n"
                                                         "river   ▓▓ .██  <b 30%  ·e\u0301␛ 2%\n"}));
}

TEST(AttentionSvg, ShadesEachCellByItsWeight) {
  EXPECT_TRUE(mentions(
      attention_svg(drawn_by_hand()),
      {"darkest cell is 80%", ">长江 &lt;b<", R"(x="0" y="0" width="16" height="16" fill-opacity="1.00")",
       R"(x="16" y="0" width="16" height="16" fill-opacity="0.15")",
       R"(x="48" y="16" width="16" height="16" fill-opacity="0.85")"}));
}

TEST(AttentionJson, StillHoldsAllThatFormat1Held) {
  const StoredModel stored =
      load_model(source_path("tests/samples/models/format-1/transformer"), architectures());
  const nlohmann::json now =
      nlohmann::json::parse(attention_json(view_attention(stored, "Thanks.", {}, {}))).flatten();
  nlohmann::json sample =
      nlohmann::json::parse(read_bytes(source_path("tests/samples/attention/format-1.json")));
  sample.erase("model");
  sample = sample.flatten();
  for (const auto& [path, value] : sample.items()) {
    if (value.is_number_float()) {
      EXPECT_NEAR(now.at(path), value, 1e-4) << path;
    } else {
      EXPECT_EQ(now.at(path), value) << path;
    }
  }
}

TEST(AttentionView, ADecoderOnlyRowSumsToOneOverBothPanelsAndSaysSo) {
  const StoredModel stored = stored_at_random("none", attending_transformer);
  const AttentionView view =
      view_attention(stored, attended_source, attended_target, {.layer = 2, .head = 1});
  const nlohmann::json panels = nlohmann::json::parse(attention_json(view))["attention"];
  ASSERT_EQ(panels.size(), 3);
  EXPECT_FALSE(panels[0].contains("partial"));
  const auto sum = [&](int panel, std::size_t row) {
    const std::vector<float>& weights = view.panels[panel].maps[0].weights[row];
    return std::accumulate(weights.begin(), weights.end(), 0.0);
  };
  for (std::size_t row = 0; row < view.panels[1].rows.size(); ++row)
    EXPECT_NEAR(sum(1, row) + sum(2, row), 1, 2e-5);
  EXPECT_EQ(panels[1]["partial"], true);
  EXPECT_EQ(panels[2]["partial"], true);
  for (const std::string& drawing : {attention_text(view), attention_svg(view)})
    EXPECT_TRUE(mentions(drawing, {"Target on source", "only over both maps"}));
}

TEST(AttentionView, AHybridNamesTheLayersThatAttend) {
  const StoredModel stored = stored_at_random(
      "none", "{type: transformer, layers: 3, heads: 2, dim: 8, mixer: [attention, ssru, attention]}");
  const AttentionView view = view_attention(stored, attended_source, attended_target, {.head = 1});
  ASSERT_EQ(view.panels[1].maps.size(), 2);
  EXPECT_EQ(view.panels[1].maps[1].layer, 3);
  EXPECT_ERROR(view_attention(stored, attended_source, attended_target, {.layer = 2}), "--layer 1 or 3");
}

}  // namespace
}  // namespace tolk
