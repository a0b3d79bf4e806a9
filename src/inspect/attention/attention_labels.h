#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "inspect/attention/attention_view.h"

// The titles and token labels that the page, the SVG, the JSON and the terminal output share.
namespace tolk {

struct AttentionKindText {
  std::string_view name;  // as --kind and the JSON have it
  std::string_view title;
  std::string_view explanation;
};

const AttentionKindText& attention_kind(AttentionRole role);
// The same, in the words that suit the panel's model.
const AttentionKindText& attention_kind(const AttentionPanel& panel);

inline constexpr std::string_view partial_rows_note =
    "One softmax spans source and target, so a row sums to 100% only over both maps.";

inline constexpr std::string_view context_title = "The context vector";
inline constexpr std::string_view no_attention_note =
    "This model has no attention on the source: its decoder gets one context vector.";
inline constexpr std::string_view context_explanation =
    "Leaving out a word moves that vector by this share of its length:";

// Such as "layer 2, mean of the heads".
std::string attention_map_title(const AttentionMap& map);

// A label for each token, printable and never blank. A piece that continues a word starts with a middle dot.
std::vector<std::string> attention_labels(std::span<const PieceGroup> groups);
std::vector<std::string> attention_labels(std::span<const ContextShift> shifts);

// The width of the widest label, in a terminal's columns.
int widest_label(std::span<const std::string> labels);

// The shift that a full bar stands for: the largest, but at least 1, the context vector's whole length.
float longest_bar(std::span<const ContextShift> shifts);

}  // namespace tolk
