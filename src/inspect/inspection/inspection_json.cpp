#include <openssl/evp.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "inspect/attention/attention_labels.h"
#include "inspect/inspection/inspection_output.h"
#include "inspect/inspection/tokens.h"

namespace tolk {
namespace {

constexpr int inspection_json_format = 1;

// Its numbers are floats, so each is printed with the fewest digits that give the model's value back.
using FloatJson = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t,
                                       std::uint64_t, float>;

FloatJson packed_vectors(const Vectors& vectors) {
  static_assert(std::endian::native == std::endian::little);
  std::vector<std::size_t> lengths;
  std::vector<float> all;
  for (const std::vector<float>& vector : vectors) {
    lengths.push_back(vector.size());
    all.insert(all.end(), vector.begin(), vector.end());
  }
  const std::size_t bytes = all.size() * sizeof(float);
  std::string text((bytes + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(all.data()), static_cast<int>(bytes)));
  return {{"lengths", lengths}, {"float32", std::move(text)}};
}

FloatJson list_of(const auto& items, const auto& convert) {
  FloatJson list = FloatJson::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

FloatJson token_json(int id, const Vocabulary& vocabulary) {
  return {{"id", id},
          {"piece", vocabulary.piece(id)},
          {"label", token_label(id, vocabulary)},
          {"special", vocabulary.is_special(id) && id != vocabulary.unknown_id()}};
}

class InspectionWriter {
 public:
  InspectionWriter(const Inspection& inspection, bool packed) : inspection_(inspection), packed_(packed) {}

  std::string file() const {
    const FloatJson root = {
        {"format", inspection_json_format},
        {"model", inspection_.model},
        {"sentences", list_of(inspection_.sentences, [&](const auto& each) { return sentence(each); })},
        {"repeated", list_of(repeated_tokens(inspection_), repeated)}};
    // A model's path need not be UTF-8.
    return root.dump(-1, ' ', false, FloatJson::error_handler_t::replace) + '\n';
  }

 private:
  FloatJson vectors(const Vectors& rows) const { return packed_ ? packed_vectors(rows) : FloatJson(rows); }

  FloatJson sentence(const InspectedSentence& sentence) const {
    FloatJson json = {{"text", sentence.text},
                      {"source", side(sentence.source, inspection_.vocabularies.source)}};
    if (!sentence.translation) return json;
    const InspectedTranslation& translation = *sentence.translation;
    json["target"] = side(translation.target, inspection_.vocabularies.target);
    if (!translation.context.empty()) json["context"] = translation.context;
    json["translation"] = {{"text", translation.text},
                           {"given", translation.given},
                           {"cross_entropy", translation.cross_entropy()},
                           {"steps", list_of(translation.steps, [&](const ForcedStep& step) {
                              FloatJson written = scored_token(step.written.id, step.written.log_probability);
                              written["rivals"] = rivals(step.rivals);
                              return written;
                            })}};
    json["search"] = search(translation);
    return json;
  }

  FloatJson side(const InspectedSide& side, const Vocabulary& vocabulary) const {
    const Trace& trace = side.trace;
    return {{"tokens", list_of(side.ids, [&](int id) { return token_json(id, vocabulary); })},
            {"stages", list_of(trace.stages,
                               [&](const TracedStage& stage) -> FloatJson {
                                 return {{"name", stage.name}, {"vectors", vectors(stage.vectors)}};
                               })},
            {"attention",
             list_of(trace.attention, [&](const auto& each) { return attention(each.first, each.second); })},
            {"gates", list_of(trace.gates, [&](const TracedGates& each) { return gates(each); })}};
  }

  FloatJson attention(AttentionPlace place, const TracedAttention& traced) const {
    FloatJson json = {{"kind", attention_kind(place.role).name},
                      {"layer", place.layer + 1},
                      {"scale", traced.scale},
                      {"group", traced.group},
                      {"rotary", traced.rotary}};
    if (!traced.scorer.empty()) json["scorer"] = traced.scorer;
    for (int index = 0; index < std::ssize(traced.heads); ++index) {
      const TracedHead& head = traced.heads[index];
      if (head.weights.empty()) continue;
      FloatJson parts = {{"head", index + 1}};
      for (const auto& [name, part] : {std::pair{"q", &head.q},
                                       {"k", &head.k},
                                       {"v", &head.v},
                                       {"scaled", &head.scaled},
                                       {"bias", &head.bias},
                                       {"scores", &head.scores},
                                       {"weights", &head.weights},
                                       {"output", &head.output}}) {
        if (!part->empty()) parts[name] = vectors(*part);
      }
      json["heads"].push_back(std::move(parts));
    }
    return json;
  }

  FloatJson gates(const TracedGates& traced) const {
    FloatJson json = {{"kind", traced.kind}, {"layer", traced.layer + 1}, {"backwards", traced.backwards}};
    if (!traced.initial.empty()) json["initial"] = traced.initial;
    for (const auto& [letter, rows] : traced.values) json["values"][letter] = vectors(rows);
    return json;
  }

  FloatJson scored_token(int id, double log_probability) const {
    FloatJson json = token_json(id, inspection_.vocabularies.target);
    json["log_probability"] = log_probability;
    return json;
  }

  FloatJson rivals(std::span<const RivalToken> tokens) const {
    return list_of(tokens, [&](const RivalToken& token) {
      FloatJson json = scored_token(token.id, token.log_probability);
      if (!token.allowed) json["ruled_out"] = true;
      return json;
    });
  }

  FloatJson search(const InspectedTranslation& translation) const {
    const SearchRecord& record = translation.search;
    const Vocabulary& vocabulary = inspection_.vocabularies.target;
    const auto node = [&](const SearchRecord::Node& each) {
      FloatJson json = scored_token(each.id, each.log_probability);
      json["parent"] = each.parent < 0 ? FloatJson() : FloatJson(each.parent);
      json["rivals"] = rivals(each.next);
      return json;
    };
    const auto ending = [&](const SearchRecord::Ending& each) {
      FloatJson json = scored_token(vocabulary.eos_id(), each.log_probability);
      json["parent"] = each.parent;
      json["rank_score"] = each.rank_score;
      json["text"] = vocabulary.decode(ids_of(record, each));
      return json;
    };
    return {{"beam", translation.beam},
            {"length_penalty", translation.length_penalty},
            {"nodes", list_of(record.nodes, node)},
            {"endings", list_of(record.endings, ending)}};
  }

  static FloatJson repeated(const RepeatedToken& pair) {
    const auto place = [](TokenPlace at) -> FloatJson {
      return {{"sentence", at.sentence}, {"position", at.position}};
    };
    FloatJson json = {{"first", place(pair.first)}, {"second", place(pair.second)}};
    for (const auto& [stage, value] : pair.cosines) json["cosines"][stage] = value;
    return json;
  }

  const Inspection& inspection_;
  bool packed_;
};

}  // namespace

std::string inspection_json(const Inspection& inspection) {
  return InspectionWriter(inspection, false).file();
}

std::string packed_inspection_json(const Inspection& inspection) {
  return InspectionWriter(inspection, true).file();
}

}  // namespace tolk
