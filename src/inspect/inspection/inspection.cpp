#include "inspect/inspection/inspection.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/log.h"
#include "encode/encoder_input.h"
#include "search/beam_search.h"
#include "text/unicode.h"
#include "translate/one_line.h"
#include "translate/segmenter.h"

namespace tolk {
namespace {

// The recorded scores grow with the square of the number of tokens.
constexpr int most_tokens_inspected = 256;

void check_inspectable(std::string_view name, std::string_view text, std::span<const int> ids,
                       const Vocabulary& vocabulary, int positions = most_tokens_inspected) {
  if (const int most = std::min(positions, most_tokens_inspected); std::ssize(ids) > most) {
    throw Error("the {} has {} tokens, but at most {} can be {}. Give one short sentence", name, ids.size(),
                most, positions < most_tokens_inspected ? "read by this model" : "inspected");
  }
  const std::vector<std::string> unreadable = unreadable_in(text, ids, vocabulary);
  if (!unreadable.empty()) log::warn("in the {}, {}", name, describe_unreadable(unreadable));
}

// Searches as the Translator does, and returns the best hypothesis.
std::vector<int> record_search(InspectedTranslation& translation, const StoredModel& stored,
                               const Tokens& source, int length_limit) {
  const Vocabulary& vocabulary = stored.vocabularies.target;
  const OneLineConstraint one_line(vocabulary);
  Context ctx;
  const std::vector<Hypothesis> found =
      beam_search(ctx, *stored.model, source, {&length_limit, 1},
                  {.bos_id = vocabulary.bos_id(),
                   .eos_id = vocabulary.eos_id(),
                   .beam = translation.beam,
                   .length_penalty = translation.length_penalty,
                   .constraint = &one_line,
                   .record = &translation.search,
                   .no_repeat_ngram = stored.config.decoding.no_repeat_ngram})
          .front();
  if (found.empty()) throw Error("the search found no translation. Try a wider --beam");
  if (!found.front().complete) log::warn("the translation was stopped by its length limit.");
  std::ranges::stable_sort(translation.search.endings, std::greater(), &SearchRecord::Ending::rank_score);
  return found.front().ids;
}

ForcedStep forced_step(std::span<const float> logits, int written) {
  const float normaliser = kernel::log_sum_exp(logits);
  std::vector<kernel::Scored> best(std::min<std::size_t>(SearchRecord::rivals, logits.size()));
  kernel::top_k(logits, best);
  ForcedStep step = {.written = {written, logits[written] - normaliser}};
  for (const kernel::Scored token : best) step.rivals.push_back({token.index, token.value - normaliser});
  return step;
}

// Forces the decoder through `pieces`, with a trace for each side.
void follow_translation(InspectedSide& source, InspectedTranslation& translation, const StoredModel& stored,
                        std::vector<int> pieces) {
  const Vocabulary& vocabulary = stored.vocabularies.target;
  pieces.push_back(vocabulary.eos_id());
  PairBatch pair;
  pair.add(source.ids, pieces, vocabulary.bos_id());
  translation.target.ids = pair.target_input.ids;

  Context ctx;
  ctx.trace = &source.trace;
  const std::unique_ptr<DecoderState> decoder = stored.model->start(ctx, pair.source);
  if (const Tensor context = decoder->context(); !context.empty())
    translation.context.assign(context[0], context[0] + context.cols);
  ctx.trace = &translation.target.trace;
  const Matrix logits = stored.model->logits(ctx, decoder->advance(ctx, pair.target_input));
  for (int step = 0; step < logits.rows; ++step)
    translation.steps.push_back(forced_step(logits.row(step), pieces[step]));
}

InspectedSentence inspect_translation(const StoredModel& stored, const std::string& text,
                                      const std::optional<std::string>& target, int beam) {
  const auto& [from, to] = stored.vocabularies;
  if (!stored.config.model.text_at("decoder.first_token").empty()) {
    throw Error(
        "this model's decoder reads a token before BOS, as those of M2M-100 and NLLB-200 do, and its steps "
        "cannot be shown. `tolk attention` draws its attention");
  }
  const std::vector<int> pieces = from.encode(normalised_sentence(text));
  if (pieces.empty()) throw Error("the text holds nothing that the model can read. Give a sentence");
  InspectedSide source = {from.with_special_tokens(pieces)};
  check_inspectable("text", text, source.ids, from, stored.model->max_source_tokens());
  Tokens batch;
  batch.add(source.ids);

  const Decoding& decoding = stored.config.decoding;
  InspectedTranslation translation = {.beam = beam, .length_penalty = decoding.length_penalty};
  const int own_pieces = static_cast<int>(source.ids.size() - from.prefix_ids().size()) - 1;
  std::vector<int> followed = record_search(translation, stored, batch, decoding.limit(own_pieces));
  if (target) followed = to.encode(normalised_sentence(*target));
  check_inspectable("translation", target.value_or(""), followed, to);
  translation.text = target.value_or(to.decode(followed));
  translation.given = target.has_value();
  follow_translation(source, translation, stored, followed);
  return {text, std::move(source), std::move(translation)};
}

// Calls use(trace) for each side of each sentence.
void for_each_trace(auto& inspection, const auto& use) {
  for (auto& sentence : inspection.sentences) {
    use(sentence.source.trace);
    if (sentence.translation) use(sentence.translation->target.trace);
  }
}

void keep_layer(Inspection& inspection, int layer) {
  int layers = 0;
  for_each_trace(inspection, [&](Trace& trace) {
    layers = std::max(layers, trace.layer + 1);
    std::erase_if(trace.stages,
                  [&](const TracedStage& stage) { return stage.layer.value_or(layer) != layer; });
    std::erase_if(trace.gates, [&](const TracedGates& gates) { return gates.layer != layer; });
    std::erase_if(trace.attention, [&](const auto& entry) { return entry.first.layer != layer; });
  });
  if (layer >= layers) throw Error("the model has no layer {}. Give a --layer up to {}", layer + 1, layers);
}

void keep_head(Inspection& inspection, int head) {
  int heads = 0;
  for_each_trace(inspection, [&](Trace& trace) {
    for (auto& [place, attention] : trace.attention) {
      heads = std::max(heads, static_cast<int>(attention.heads.size()));
      for (int other = 0; other < std::ssize(attention.heads); ++other) {
        if (other != head) attention.heads[other] = {};
      }
    }
    std::erase_if(trace.attention, [&](const auto& entry) { return head >= std::ssize(entry.second.heads); });
  });
  if (heads == 0) throw Error("the chosen layers have no attention, and so no heads. Leave out --head");
  if (head >= heads) throw Error("the model has no head {}. Give a --head up to {}", head + 1, heads);
}

void keep_chosen(Inspection& inspection, const InspectionRequest& request) {
  if (request.layer) keep_layer(inspection, *request.layer - 1);
  if (request.head) keep_head(inspection, *request.head - 1);
}

void check_finite(const Trace& trace) {
  for (const std::vector<float>& vector : trace.stages.back().vectors) {
    if (std::ranges::all_of(vector, [](float value) { return std::isfinite(value); })) continue;
    throw Error(
        "the model computes values that are no numbers, so its weights are damaged. Import or train it "
        "again");
  }
}

}  // namespace

double InspectedTranslation::cross_entropy() const {
  double nats = 0;
  for (const ForcedStep& step : steps) nats -= step.written.log_probability;
  return nats / static_cast<double>(steps.size());
}

std::size_t Inspection::number_count() const {
  std::size_t count = 0;
  const auto add = [&](const Vectors& vectors) {
    for (const std::vector<float>& vector : vectors) count += vector.size();
  };
  for_each_trace(*this, [&](const Trace& trace) {
    for (const TracedStage& stage : trace.stages) add(stage.vectors);
    for (const TracedGates& gates : trace.gates) {
      for (const auto& [letter, vectors] : gates.values) add(vectors);
    }
    for (const auto& [place, attention] : trace.attention) {
      for (const TracedHead& h : attention.heads) {
        for (const Vectors* part : {&h.q, &h.k, &h.v, &h.scaled, &h.bias, &h.scores, &h.weights, &h.output})
          add(*part);
      }
    }
  });
  return count;
}

Inspection inspect(const StoredModel& stored, const InspectionRequest& request) {
  Inspection inspection = {stored.folder.string(), stored.vocabularies};
  for (const std::string& text : request.texts) {
    inspection.sentences.push_back(
        inspect_translation(stored, text, inspection.sentences.empty() ? request.target : std::nullopt,
                            request.beam.value_or(stored.config.decoding.beam)));
  }
  keep_chosen(inspection, request);
  return inspection;
}

Inspection inspect(const StoredEncoder& stored, const InspectionRequest& request) {
  Inspection inspection = {stored.folder.string(), {stored.vocabulary, stored.vocabulary}};
  for (const std::string& text : request.texts) {
    const EncoderInput input = encoder_input(stored.vocabulary, text);
    check_inspectable("text", text, input.ids, stored.vocabulary, stored.model->max_tokens());
    Tokens tokens;
    add_input(tokens, input);
    InspectedSide source = {input.ids};
    Context ctx;
    ctx.trace = &source.trace;
    stored.model->encode(ctx, tokens);
    check_finite(source.trace);
    inspection.sentences.push_back({text, std::move(source)});
  }
  keep_chosen(inspection, request);
  return inspection;
}

std::vector<int> ids_of(const SearchRecord& search, const SearchRecord::Ending& ending) {
  std::vector<int> ids;
  for (int node = ending.parent; node > 0; node = search.nodes[node].parent)
    ids.push_back(search.nodes[node].id);
  std::ranges::reverse(ids);
  return ids;
}

}  // namespace tolk
