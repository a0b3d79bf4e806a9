#include <cmath>
#include <nlohmann/json.hpp>

#include "inspect/attention/attention_labels.h"
#include "inspect/attention/attention_output.h"

namespace tolk {
namespace {

constexpr int attention_json_format = 1;

using AttentionJson = nlohmann::ordered_json;

double weight_json(double weight) { return std::round(weight * 1e6) / 1e6; }

AttentionJson groups_json(std::span<const PieceGroup> groups) {
  AttentionJson list = AttentionJson::array();
  for (const std::string& label : attention_labels(groups)) {
    const PieceGroup& group = groups[list.size()];
    list.push_back(
        {{"text", group.text}, {"label", label}, {"space", group.spaced}, {"mark", group.is_special}});
  }
  return list;
}

AttentionJson attention_map_json(const AttentionMap& map) {
  const auto number_or_mean = [](std::optional<int> number) {
    return number ? AttentionJson(*number) : AttentionJson("mean");
  };
  AttentionJson rows = AttentionJson::array();
  for (const std::vector<float>& weights : map.weights) {
    AttentionJson& row = rows.emplace_back(AttentionJson::array());
    for (const float weight : weights) row.push_back(weight_json(weight));
  }
  return {
      {"layer", number_or_mean(map.layer)}, {"head", number_or_mean(map.head)}, {"weights", std::move(rows)}};
}

}  // namespace

std::string attention_json(const AttentionView& view) {
  AttentionJson root = {{"format", attention_json_format}, {"model", view.model}, {"source", view.source}};
  if (view.target) root["translation"] = *view.target;
  root["attention"] = AttentionJson::array();
  for (const AttentionPanel& panel : view.panels) {
    AttentionJson maps = AttentionJson::array();
    for (const AttentionMap& map : panel.maps) maps.push_back(attention_map_json(map));
    root["attention"].push_back({{"kind", attention_kind(panel.role).name},
                                 {"rows", groups_json(panel.rows)},
                                 {"columns", groups_json(panel.columns)},
                                 {"maps", std::move(maps)}});
    if (panel.partial()) root["attention"].back()["partial"] = true;
  }
  if (!view.context.empty()) root["note"] = no_attention_note;
  for (const auto& [word, shift] : view.context) {
    root["context"].push_back({{"word", word.text}, {"shift", weight_json(shift)}});
  }
  // A model's path need not be UTF-8.
  return root.dump(-1, ' ', false, AttentionJson::error_handler_t::replace) + '\n';
}

}  // namespace tolk
