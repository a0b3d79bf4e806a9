// These tests read the JSON, so they check the numbers as a user gets them.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "inspect/attention/attention_view.h"
#include "inspect/inspection/inspection_output.h"
#include "inspect/random_models.h"
#include "support/errors.h"
#include "translate/translator.h"

namespace tolk {
namespace {

using Json = nlohmann::json;
using Numbers = std::vector<double>;
using Table = std::vector<Numbers>;

const std::string inspected_text = "the dog sleeps and the cat waits.";
const std::string inspected_reference = "the cat and the dog";

std::string framed(const std::string& keys = "") {
  return "{type: transformer, layers: 2, heads: 4, dim: 16" + (keys.empty() ? "" : ", " + keys) + "}";
}

std::string recurrent(const std::string& cell, const std::string& keys) {
  return "{type: rnn, layers: 2, dim: 8, cell: " + cell + ", " + keys + "}";
}

Json inspected(const auto& stored, const InspectionRequest& request) {
  return Json::parse(inspection_json(inspect(stored, request)));
}

Json inspected_pair(const StoredModel& stored) {
  return inspected(stored, {.texts = {inspected_text}, .target = inspected_reference})["sentences"][0];
}

Table stage_named(const Json& side, const std::string& name) {
  for (const Json& stage : side["stages"]) {
    if (stage["name"] == name) return stage["vectors"];
  }
  throw std::runtime_error("no stage is named " + name);
}

void expect_numbers(const Numbers& shown, const Numbers& expected) {
  ASSERT_EQ(shown.size(), expected.size());
  for (std::size_t i = 0; i < shown.size(); ++i)
    ASSERT_NEAR(shown[i], expected[i], 2e-5 * (1 + std::abs(expected[i]))) << "at " << i;
}

// Goes from the shown Q, K and V to the scores, the weights and the output.
void expect_head_follows(const Json& layer, const Json& head, std::size_t queries, std::size_t keys) {
  const Table q = head["q"], k = head["k"], v = head["v"];
  const Numbers scorer = layer.value("scorer", Numbers{});
  ASSERT_EQ(q.size(), queries);
  ASSERT_EQ(k.size(), keys);
  for (std::size_t i = 0; i < queries; ++i) {
    Numbers scores(head["scores"][i].size());
    if (layer["kind"] != "encoder") {
      ASSERT_EQ(scores.size(), layer["kind"] == "cross" ? keys : keys - queries + i + 1);
    }
    for (std::size_t j = 0; j < scores.size(); ++j) {
      for (std::size_t n = 0; n < q[i].size(); ++n) {
        scores[j] += scorer.empty() ? q[i][n] * k[j][n] * layer["scale"].get<double>()
                                    : scorer[n] * std::tanh(q[i][n] + k[j][n]);
      }
    }
    if (head.contains("bias")) {
      expect_numbers(head["scaled"][i], scores);
      for (std::size_t j = 0; j < scores.size(); ++j) scores[j] += head["bias"][i][j].get<double>();
    }
    expect_numbers(head["scores"][i], scores);

    Numbers weights;
    for (const double score : scores) weights.push_back(std::exp(score));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    Numbers output(v[0].size());
    for (std::size_t j = 0; j < weights.size(); ++j) {
      weights[j] /= total;
      for (std::size_t n = 0; n < output.size(); ++n) output[n] += weights[j] * v[j][n];
    }
    expect_numbers(head["weights"][i], weights);
    expect_numbers(head["output"][i], output);
  }
}

// Returns how many heads it checked.
int expect_attention_follows(const Json& sentence, bool decoder_only = false) {
  const std::size_t sources = sentence["source"]["tokens"].size();
  int heads = 0;
  for (const char* side : {"source", "target"}) {
    if (!sentence.contains(side)) continue;
    const std::size_t queries = sentence[side]["tokens"].size();
    for (const Json& layer : sentence[side]["attention"]) {
      SCOPED_TRACE(layer["kind"].dump() + layer["layer"].dump());
      const std::size_t keys = layer["kind"] != "decoder" ? sources : queries + (decoder_only ? sources : 0);
      for (const Json& head : layer["heads"]) {
        expect_head_follows(layer, head, queries, keys);
        ++heads;
      }
    }
  }
  return heads;
}

TEST(Inspection, ATransformersAttentionFollowsFromItsQAndK) {
  const Json sentence = inspected_pair(stored_at_random(framed(), framed()));
  EXPECT_EQ(expect_attention_follows(sentence), 24);
  EXPECT_EQ(sentence["source"]["attention"][0]["scale"], 0.5);
}

TEST(Inspection, SoDoesThatWithRopeAndGroupedQueries) {
  const std::string stack = framed("positions: rope, kv_heads: 2");
  const Json sentence = inspected_pair(stored_at_random(stack, stack));
  EXPECT_EQ(expect_attention_follows(sentence), 24);
  for (const Json& layer : sentence["target"]["attention"]) {
    EXPECT_EQ(layer["rotary"], layer["kind"] == "decoder");
    EXPECT_EQ(layer["group"], 2);
    EXPECT_EQ(layer["heads"][0]["k"], layer["heads"][1]["k"]);
    EXPECT_NE(layer["heads"][1]["k"], layer["heads"][2]["k"]);
  }
}

TEST(Inspection, SoDoesT5sWithItsBiasAndNoScaling) {
  const std::string stack = framed("positions: relative, scale_attention: false");
  const Json sentence = inspected_pair(stored_at_random(stack, stack));
  EXPECT_EQ(expect_attention_follows(sentence), 24);
  EXPECT_EQ(sentence["source"]["attention"][1]["scale"], 1);
  EXPECT_TRUE(sentence["source"]["attention"][1]["heads"][0].contains("bias"));
}

TEST(Inspection, SoDoesADecoderOnlyModelsOverSourceAndTarget) {
  for (const std::string source : {"causal", "bidirectional"}) {
    const Json sentence =
        inspected_pair(stored_at_random("none", framed("mixer: [mingru, attention], source: " + source)));
    EXPECT_EQ(expect_attention_follows(sentence, true), 8);
    const Json& layer = sentence["source"]["attention"][0];
    EXPECT_EQ(layer["layer"], 2);
    EXPECT_EQ(layer["heads"][0]["weights"][0].size(),
              source == "causal" ? 1 : sentence["source"]["tokens"].size());
    // The scan, too, goes on from the source into the target.
    EXPECT_EQ(sentence["target"]["gates"][0]["initial"],
              sentence["source"]["gates"][0]["values"]["c"].back());
  }
}

TEST(Inspection, SoDoAdditiveAndMultiplicativeAttention) {
  for (const std::string kind : {"additive", "multiplicative"}) {
    const Json sentence = inspected_pair(
        stored_at_random(recurrent("gru", "bidirectional: true"), recurrent("gru", "attention: " + kind)));
    EXPECT_EQ(expect_attention_follows(sentence), 1);
    const Json& layer = sentence["target"]["attention"][0];
    EXPECT_EQ(layer.contains("scorer"), kind == "additive");
    EXPECT_EQ(layer["heads"][0]["v"].get<Table>(), stage_named(sentence["source"], "layer 2"));
  }
}

TEST(Inspection, ItsWeightsAreThoseOfTheAttentionCommand) {
  const StoredModel stored = stored_at_random(framed(), framed());
  const std::string text = "the dog";
  const Inspection inspection = inspect(stored, {.texts = {text}, .target = text});
  const AttentionView view =
      view_attention(stored, text, text, {.role = AttentionRole::cross, .layer = 2, .head = 3});
  const Trace& trace = inspection.sentences[0].translation->target.trace;
  EXPECT_EQ(trace.attention.at({AttentionRole::cross, 1}).heads[2].weights, view.panels[0].maps[0].weights);
}

// Checks one unit at one step. `h` and `c` come in as the state before it.
void expect_unit_follows(const std::string& kind, const std::function<double(const char*)>& at, double h,
                         double c) {
  const auto expect = [&](const char* letter, double value) {
    EXPECT_NEAR(at(letter), value, 1e-5 * (1 + std::abs(value))) << letter;
  };
  if (kind == "rnn") {
    expect("h", std::tanh(at("a")));
  } else if (kind == "lstm") {
    expect("c", at("f") * c + at("i") * at("g"));
    expect("h", at("o") * std::tanh(at("c")));
  } else if (kind == "gru") {
    expect("h", (1 - at("z")) * at("n") + at("z") * h);
  } else if (kind == "sru" || kind == "forget_scan") {
    expect("c", at("f") * c + (1 - at("f")) * at("u"));
    if (kind == "sru") expect("h", at("r") * at("c") + (1 - at("r")) * at("x"));
  } else if (kind == "update_scan") {
    expect("c", (1 - at("z")) * c + at("z") * at("u"));
  } else {
    expect("y", at("a") * at("g"));
  }
}

// Returns the layers as "1 2" and so on, with "<" after one that reads backwards.
std::string expect_gates_follow(const Json& side, const std::string& kind) {
  std::string layers;
  for (const Json& layer : side["gates"]) {
    layers += layer["layer"].dump() + (layer["backwards"] ? "< " : " ");
    EXPECT_EQ(layer["kind"], kind);
    const std::map<std::string, Table> values = layer["values"];
    const std::size_t dim = values.begin()->second.front().size();
    const Numbers initial = layer.value("initial", Numbers(dim));
    for (const auto& [letter, rows] : values) EXPECT_EQ(rows.size(), side["tokens"].size()) << letter;
    for (std::size_t step = 0; step < side["tokens"].size(); ++step) {
      for (std::size_t unit = 0; unit < dim; ++unit) {
        const auto before = [&](const char* letter, std::size_t first) {
          return step > 0 && values.contains(letter) ? values.at(letter)[step - 1][unit]
                                                     : initial[first + unit];
        };
        expect_unit_follows(
            kind, [&](const char* letter) { return values.at(letter)[step][unit]; }, before("h", 0),
            before("c", initial.size() - dim));
      }
    }
  }
  return layers;
}

TEST(Inspection, GatesSatisfyTheirCellsEquations) {
  for (const std::string cell : {"rnn", "lstm", "gru", "sru"}) {
    for (const std::string attention : {"none", "additive"}) {
      SCOPED_TRACE(cell + ", attention " + attention);
      const Json sentence = inspected_pair(stored_at_random(recurrent(cell, "bidirectional: true"),
                                                            recurrent(cell, "attention: " + attention)));
      EXPECT_EQ(expect_gates_follow(sentence["source"], cell), "1 1< 2 2< ");
      EXPECT_EQ(expect_gates_follow(sentence["target"], cell), "1 2 ");
    }
  }
}

TEST(Inspection, GatesSatisfyTheirMixersEquations) {
  for (const auto& [mixer, kind] : std::map<std::string, std::string>{{"lstm", "lstm"},
                                                                      {"gru", "gru"},
                                                                      {"sru", "sru"},
                                                                      {"ssru", "forget_scan"},
                                                                      {"mingru", "update_scan"},
                                                                      {"conv", "glu"}}) {
    SCOPED_TRACE(mixer);
    const Json sentence =
        inspected_pair(stored_at_random(framed("mixer: " + mixer), framed("mixer: " + mixer)));
    EXPECT_EQ(expect_gates_follow(sentence["source"], kind), mixer == "conv" ? "1 2 " : "1 1< 2 2< ");
    EXPECT_EQ(expect_gates_follow(sentence["target"], kind), "1 2 ");
  }
}

TEST(Inspection, TheContextVectorIsTheEncodersLastStateAndTheDecodersFirst) {
  const Json sentence = inspected_pair(
      stored_at_random(recurrent("gru", "reverse: true"), recurrent("gru", "attention: none")));
  Numbers states;
  for (int layer = 0; layer < 2; ++layer) {
    const Json& read = sentence["source"]["gates"][layer];
    EXPECT_EQ(read["backwards"], true);
    const Numbers last = read["values"]["h"].back();
    EXPECT_EQ(sentence["target"]["gates"][layer]["initial"].get<Numbers>(), last);
    // Read backwards, the last step is the first token.
    EXPECT_EQ(stage_named(sentence["source"], "layer " + std::to_string(layer + 1)).front(), last);
    states.insert(states.end(), last.begin(), last.end());
  }
  EXPECT_EQ(sentence["context"].get<Numbers>(), states);
}

TEST(Inspection, AnInputIsItsWordPlusItsPosition) {
  const Json sentence = inspected_pair(stored_at_random(framed("positions: learned"), framed()));
  for (const char* side : {"source", "target"}) {
    Table sums = stage_named(sentence[side], "word");
    const Table positions = stage_named(sentence[side], "position");
    ASSERT_EQ(positions.size(), sentence[side]["tokens"].size());
    for (std::size_t token = 0; token < sums.size(); ++token) {
      std::ranges::transform(sums[token], positions[token], sums[token].begin(), std::plus());
      expect_numbers(stage_named(sentence[side], "input")[token], sums[token]);
    }
  }
}

TEST(Inspection, BertHasOneStaticVectorAndTwoInContext) {
  const Json all = inspected(stored_bert_at_random(), {.texts = {"长江\t长dogs", "江"}});
  const Json& source = all["sentences"][0]["source"];
  EXPECT_EQ(expect_attention_follows(all["sentences"][0]), 4);
  EXPECT_EQ(source["tokens"][6]["label"], "·s");
  const Table segments = stage_named(source, "segment");
  EXPECT_EQ(segments[0], segments[3]);
  EXPECT_NE(segments[3], segments[4]);

  ASSERT_EQ(all["repeated"].size(), 2);
  const Json& twice = all["repeated"][0];
  EXPECT_EQ(twice["first"]["position"], 1);
  EXPECT_EQ(twice["second"]["position"], 4);
  EXPECT_EQ(twice["cosines"]["word"], 1);
  const Table last = stage_named(source, "layer 2");
  const auto dot = [&](int a, int b) {
    return std::inner_product(last[a].begin(), last[a].end(), last[b].begin(), 0.0);
  };
  EXPECT_NEAR(twice["cosines"]["layer 2"], dot(1, 4) / std::sqrt(dot(1, 1) * dot(4, 4)), 1e-6);
  EXPECT_EQ(all["repeated"][1]["second"], Json({{"sentence", 1}, {"position", 1}}));
}

TEST(Inspection, TheTreesBestPathIsWhatTranslateGives) {
  for (const char* name : {"transformer", "lstm"}) {
    const StoredModel stored =
        load_model(source_path("tests/samples/models/format-4") / name, architectures());
    for (const int beam : {1, 4}) {
      for (const std::string text : {"The dog sleeps in the café.", "here waits dog"}) {
        TranslatorOptions options = translator_options(stored.config, 1);
        options.decoding.beam = beam;
        const Candidate best =
            Translator(*stored.model, stored.vocabularies, options).translate({&text, 1})[0].best();
        const Json sentence = inspected(stored, {.texts = {text}, .beam = beam})["sentences"][0];
        const Json& nodes = sentence["search"]["nodes"];

        // From EOS back to the root, each token adds what its parent's rivals give it.
        std::vector<int> ids;
        for (Json node = sentence["search"]["endings"][0]; !node["parent"].is_null();
             node = nodes[node["parent"].get<int>()]) {
          const Json& parent = nodes[node["parent"].get<int>()];
          const auto rival = std::ranges::find_if(parent["rivals"],
                                                  [&](const Json& each) { return each["id"] == node["id"]; });
          ASSERT_NE(rival, parent["rivals"].end());
          EXPECT_NEAR(node["log_probability"],
                      parent["log_probability"].get<double>() + (*rival)["log_probability"].get<double>(),
                      1e-5);
          ids.insert(ids.begin(), node["id"].get<int>());
        }
        EXPECT_EQ(stored.vocabularies.target.decode(ids), best.text);
        EXPECT_EQ(sentence["translation"]["text"], best.text);
        EXPECT_NEAR(sentence["search"]["endings"][0]["rank_score"], best.rank_score, 1e-5);
        EXPECT_NEAR(sentence["translation"]["cross_entropy"], -best.score / ids.size(), 1e-4);
      }
    }
  }
}

TEST(Inspection, AReferencesCrossEntropyIsItsScore) {
  const StoredModel stored = stored_at_random(framed(), framed());
  const Json translation = inspected_pair(stored)["translation"];
  const double score = Translator(*stored.model, stored.vocabularies, translator_options(stored.config, 1))
                           .score({{inspected_text, inspected_reference}})[0];
  EXPECT_NEAR(translation["cross_entropy"], -score / translation["steps"].size(), 1e-4);
  EXPECT_EQ(translation["given"], true);
}

TEST(Inspection, KeepsOnlyTheChosenLayerAndHead) {
  const StoredModel stored = stored_at_random(framed("mixer: [gru, attention]"), framed("mixer: ssru"));
  InspectionRequest request = {
      .texts = {inspected_text}, .target = inspected_reference, .layer = 2, .head = 3};
  const Json kept = inspected(stored, request)["sentences"][0]["source"];
  EXPECT_EQ(kept["attention"][0]["heads"],
            Json::array({inspected_pair(stored)["source"]["attention"][0]["heads"][2]}));
  EXPECT_TRUE(kept["gates"].empty());
  EXPECT_ANY_THROW(stage_named(kept, "layer 1"));

  request.head = 5;
  EXPECT_ERROR(inspect(stored, request), "no head 5", "--head up to 4");
  request.layer = 3;
  EXPECT_ERROR(inspect(stored, request), "no layer 3", "--layer up to 2");
}

}  // namespace
}  // namespace tolk
