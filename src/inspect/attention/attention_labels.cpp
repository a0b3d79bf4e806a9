#include "inspect/attention/attention_labels.h"

#include <fmt/core.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>

#include "render/display.h"
#include "text/characters.h"
#include "text/sentences.h"
#include "text/unicode.h"

namespace tolk {
namespace {

bool is_part_of_word(const PieceGroup& group) {
  bool letter = false;
  for_each_character(group.text, [&](int code, std::string_view) { letter = letter || u_isalnum(code); });
  return letter && !group.is_special && !has_unspaced_character(group.text);
}

}  // namespace

const AttentionKindText& attention_kind(AttentionRole role) {
  static constexpr std::array<AttentionKindText, 3> by_role = {{
      {"encoder", "Encoder self-attention", "What each piece of the text looks at while it is read."},
      {"decoder", "Decoder self-attention",
       "What the decoder looks at, of its own output, to write each piece."},
      {"cross", "Cross-attention", "What the decoder looks at in the source to write each piece."},
  }};
  return by_role.at(static_cast<int>(role));
}

const AttentionKindText& attention_kind(const AttentionPanel& panel) {
  static constexpr std::array<AttentionKindText, 3> without_encoder = {{
      {"encoder", "Source on source", "What each piece of the text looks at while it is read."},
      {"decoder", "Target on target", "What the model looks at, of its own output, to write each piece."},
      {"cross", "Target on source", "What the model looks at in the source to write each piece."},
  }};
  return panel.decoder_only ? without_encoder.at(static_cast<int>(panel.role)) : attention_kind(panel.role);
}

std::string attention_map_title(const AttentionMap& map) {
  if (!map.layer && !map.head) return "mean of all layers and heads";
  if (!map.layer) return fmt::format("head {}, mean of the layers", *map.head);
  if (!map.head) return fmt::format("layer {}, mean of the heads", *map.layer);
  return fmt::format("layer {}, head {}", *map.layer, *map.head);
}

std::vector<std::string> attention_labels(std::span<const PieceGroup> groups) {
  std::vector<std::string> labels;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const PieceGroup& group = groups[index];
    const bool continues_word =
        index > 0 && !group.spaced && is_part_of_word(groups[index - 1]) && is_part_of_word(group);
    const std::string text = printable(group.text);
    labels.push_back(is_blank(text) ? "␣" : (continues_word ? "·" : "") + text);
  }
  return labels;
}

std::vector<std::string> attention_labels(std::span<const ContextShift> shifts) {
  std::vector<PieceGroup> words;
  for (const ContextShift& shift : shifts) words.push_back(shift.word);
  return attention_labels(words);
}

int widest_label(std::span<const std::string> labels) {
  int widest = 0;
  for (const std::string& label : labels) widest = std::max(widest, display_width(label));
  return widest;
}

float longest_bar(std::span<const ContextShift> shifts) {
  float longest = 1;
  for (const ContextShift& shift : shifts) longest = std::max(longest, shift.shift);
  return longest;
}

}  // namespace tolk
