#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ops/attention_record.h"
#include "store/model_folder.h"
#include "translate/alignment/piece_groups.h"

// This folder is `tolk attention`. Start here: view_attention() runs a model on one text and collects its
// attention weights. attention_output.h draws them.
namespace tolk {

// Which attention maps to collect. An empty member selects all.
struct AttentionChoice {
  std::optional<AttentionRole> role;
  std::optional<int> layer;  // layers and heads count from 1
  std::optional<int> head;
  bool mean = false;   // one map for each role, averaged over the chosen layers and heads
  bool words = false;  // whole words in place of pieces
};

struct AttentionMap {
  std::optional<int> layer;  // layer and head count from 1, and are empty for a mean over several
  std::optional<int> head;
  std::vector<std::vector<float>> weights;  // [row][column]; each row sums to 1, unless its panel is partial
};

// All chosen maps of one role. The rows attend to the columns.
struct AttentionPanel {
  AttentionRole role = AttentionRole::cross;
  std::vector<PieceGroup> rows;
  std::vector<PieceGroup> columns;
  std::vector<AttentionMap> maps;  // by layer, then head
  bool decoder_only = false;

  // Without an encoder, one softmax spans source and target. A row then sums to 1 only over two panels.
  bool partial() const { return decoder_only && role != AttentionRole::encoder_self; }
};

// How far the context vector moves when a word is left out, as a share of the vector's length.
struct ContextShift {
  PieceGroup word;
  float shift = 0;
};

struct AttentionView {
  std::string model;
  std::string source;
  std::optional<std::string> target;  // none for a model without a decoder
  std::vector<AttentionPanel> panels;
  std::vector<ContextShift> context;  // only for a decoder that does not attend to the source

  std::size_t weight_count() const;
};

// Forces the decoder through `target`, or else through the model's own translation. Both overloads warn of
// characters that the model cannot read.
AttentionView view_attention(const StoredModel& stored, std::string_view text,
                             const std::optional<std::string>& target, const AttentionChoice& choice);
// For an encoder model such as BERT. A tab in `text` separates the two sentences of a pair.
AttentionView view_attention(const StoredEncoder& stored, std::string_view text,
                             const AttentionChoice& choice);

}  // namespace tolk
