// What a model computes on its way through one sentence, for `tolk inspect`. While Context::trace is set, the
// operators copy their values into it, and the models say which layer those belong to. While it is null, each
// hook costs one test of that pointer.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ops/context.h"

namespace tolk {

using Vectors = std::vector<std::vector<float>>;  // one for each token

// Appends a copy of each row.
void append_rows(Vectors& to, Matrix rows);

// The tokens' vectors at one stage of the model, such as "word", "position" or "layer 2".
struct TracedStage {
  std::string name;
  std::optional<int> layer;  // if a layer made them
  Vectors vectors;
};

// One head. A query's row of scores or weights has an entry for each key that the mask lets it see.
struct TracedHead {
  Vectors q, k, v;
  Vectors scaled, bias;  // scale · q kᵀ and what is added to it. Both are empty if there is no bias
  Vectors scores;        // what the softmax reads
  Vectors weights;
  Vectors output;
};

struct TracedAttention {
  float scale = 1;
  int group = 1;              // how many consecutive heads share their keys and values
  bool rotary = false;        // whether q and k have been turned by their positions
  std::vector<float> scorer;  // only in additive attention, whose score is scorer · tanh(q + k)
  std::vector<TracedHead> heads;
};

// One direction of a recurrent layer, or a gated convolution. Rows are in the order of reading.
struct TracedGates {
  std::string kind;  // a cell's name, "forget_scan", "update_scan" or "glu"
  int layer = 0;
  bool backwards = false;
  std::vector<float> initial;  // the state before the first step, if it has one
  // Gates and states under their letters in the equations.
  std::vector<std::pair<std::string, Vectors>> values;

  void append(std::string_view letter, Matrix rows);
};

// All that was computed for the tokens of one side, the source or the target. The batch must be one sentence.
class Trace {
 public:
  std::vector<TracedStage> stages;
  std::map<AttentionPlace, TracedAttention> attention;
  std::vector<TracedGates> gates;

  // What the model is working on, which the operators cannot know.
  int layer = 0;
  bool backwards = false;
  bool rotary = false;

  void add_stage(std::string name, Matrix vectors, std::optional<int> of_layer = {});

  // Starts an entry of `gates` for the current layer, and returns its index.
  std::size_t add_gates(std::string_view kind, bool reads_backwards, Matrix initial);
};

// The hooks that models call.

inline void trace_stage(Context& ctx, const char* name, Matrix vectors) {
  if (ctx.trace) ctx.trace->add_stage(name, vectors);
}

inline void trace_layer(Context& ctx, int layer) {
  if (ctx.trace) ctx.trace->layer = layer;
}

// Whether the next Recurrence reads its sentence from the end.
inline void trace_direction(Context& ctx, bool backwards) {
  if (ctx.trace) ctx.trace->backwards = backwards;
}

// `remark` is added to the stage's name.
inline void trace_layer_output(Context& ctx, Matrix vectors, const char* remark = "") {
  if (Trace* trace = ctx.trace)
    trace->add_stage("layer " + std::to_string(trace->layer + 1) + remark, vectors, trace->layer);
}

}  // namespace tolk
