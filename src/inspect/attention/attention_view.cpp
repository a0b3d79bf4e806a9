#include "inspect/attention/attention_view.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/log.h"
#include "encode/encoder_input.h"
#include "inspect/attention/attention_labels.h"
#include "text/unicode.h"
#include "translate/alignment/forced.h"
#include "translate/segmenter.h"
#include "translate/translator.h"

namespace tolk {
namespace {

// The recorded weights grow with the square of the number of tokens.
constexpr int most_tokens_drawn = 512;

void check_drawable(std::string_view name, std::string_view text, std::span<const int> ids,
                    const Vocabulary& vocabulary, int positions = most_tokens_drawn) {
  if (std::ssize(ids) > std::min(positions, most_tokens_drawn)) {
    throw Error("the {} has {} tokens, but at most {} can be {}. Give a sentence or two", name, ids.size(),
                std::min(positions, most_tokens_drawn),
                positions < most_tokens_drawn ? "read by this model" : "drawn");
  }
  const std::vector<std::string> unreadable = unreadable_in(text, ids, vocabulary);
  if (!unreadable.empty()) log::warn("in the {}, {}", name, describe_unreadable(unreadable));
}

std::vector<PieceGroup> groups_drawn(std::span<const int> ids, const Vocabulary& vocabulary,
                                     const AttentionChoice& choice) {
  return choice.words ? group_words(ids, vocabulary) : group_characters(ids, vocabulary);
}

AttentionMap mean_of_maps(const std::vector<AttentionMap>& maps) {
  AttentionMap mean = {maps.front().layer, maps.front().head};
  AttentionWeights all;
  for (const AttentionMap& map : maps) {
    if (map.layer != mean.layer) mean.layer.reset();
    if (map.head != mean.head) mean.head.reset();
    all.push_back(map.weights);
  }
  mean.weights = mean_of_heads(all);
  return mean;
}

// Fills the maps of `panel`, and adds it to the view if it has any.
void add_panel(AttentionView& view, AttentionPanel panel, const AttentionRecord& record,
               const AttentionChoice& choice) {
  if (choice.role.value_or(panel.role) != panel.role) return;
  for (const auto& [place, heads] : record) {
    const int layer = place.layer + 1;
    if (place.role != panel.role || choice.layer.value_or(layer) != layer) continue;
    for (int head = 1; head <= std::ssize(heads); ++head) {
      if (choice.head.value_or(head) != head) continue;
      panel.maps.push_back({layer, head, pool_weights(heads[head - 1], panel.rows, panel.columns)});
    }
  }
  if (panel.maps.empty()) return;
  if (choice.mean) panel.maps = {mean_of_maps(panel.maps)};
  view.panels.push_back(std::move(panel));
}

[[noreturn]] void refuse_attention_choice(const AttentionRecord& record) {
  if (record.empty()) throw Error("the model has no attention of any kind. tolk inspect shows its gates");
  std::string offered;
  for (const auto& [place, heads] : record) {
    std::vector<int> layers = layers_of(record, place.role);
    if (place.layer != layers.back()) continue;
    for (int& layer : layers) ++layer;
    // A hybrid has attention in some layers only.
    const std::string which = std::ssize(layers) == layers.back()
                                  ? fmt::format("up to {}", layers.back())
                                  : fmt::format("{}", fmt::join(layers, " or "));
    offered += fmt::format("\n  --kind {}, with --layer {} and --head up to {}",
                           attention_kind(place.role).name, which, heads.size());
  }
  throw Error("the model has no such attention. It has:{}", offered);
}

// The model's own translation, without EOS.
std::vector<int> translated_ids(const StoredModel& stored, std::string_view text) {
  TranslatorOptions options = translator_options(stored.config, 1);
  options.protect = false;  // the page shows what the model does with the text itself
  options.longest_source = most_tokens_drawn;
  options.split_sentences = SplitSentences::never;
  options.tokens = true;
  const std::string line(text);
  const Translation translation =
      Translator(*stored.model, stored.vocabularies, options).translate({&line, 1}).front();
  if (translation.parts == 0) throw Error("the text holds nothing that the model can read");
  if (!translation.best().complete) log::warn("the translation was stopped by its length limit.");
  std::vector<int> ids;
  for (const ChosenToken& token : translation.tokens) ids.push_back(token.id);
  ids.pop_back();  // EOS
  return ids;
}

// The one vector that a decoder without attention gets of the source. Empty for other decoders.
std::vector<float> context_vector(Context& ctx, const Model& model, std::span<const int> ids) {
  Tokens source;
  source.add(ids);
  const Arena::Scope scope(ctx);
  const Tensor context = model.start(ctx, source)->context();
  if (context.empty()) return {};
  return {context[0], context[0] + context.cols};
}

std::vector<ContextShift> context_shifts(Context& ctx, const StoredModel& stored,
                                         const std::vector<int>& source) {
  const std::vector<float> whole = context_vector(ctx, *stored.model, source);
  if (whole.empty()) return {};
  std::vector<ContextShift> shifts;
  for (const PieceGroup& word : group_words(source, stored.vocabularies.source)) {
    if (word.is_special) continue;
    std::vector<int> rest = source;
    rest.erase(rest.begin() + word.begin, rest.begin() + word.end);
    const std::vector<float> without = context_vector(ctx, *stored.model, rest);
    double moved = 0;
    double length = 0;
    for (std::size_t i = 0; i < whole.size(); ++i) {
      moved += std::pow(whole[i] - without[i], 2);
      length += std::pow(whole[i], 2);
    }
    shifts.push_back({word, static_cast<float>(length == 0 ? 0 : std::sqrt(moved / length))});
  }
  return shifts;
}

}  // namespace

std::size_t AttentionView::weight_count() const {
  std::size_t count = 0;
  for (const AttentionPanel& panel : panels)
    count += panel.maps.size() * panel.rows.size() * panel.columns.size();
  return count;
}

AttentionView view_attention(const StoredModel& stored, std::string_view text,
                             const std::optional<std::string>& target, const AttentionChoice& choice) {
  const auto& [from, to] = stored.vocabularies;
  const std::vector<int> source = from.with_special_tokens(from.encode(normalised_sentence(text)));
  check_drawable("text", text, source, from, stored.model->max_source_tokens());
  const std::vector<int> pieces =
      target ? to.encode(normalised_sentence(*target)) : translated_ids(stored, text);
  check_drawable("translation", target.value_or(""), pieces, to);

  Context ctx;
  AttentionRecord record;
  force_translation(ctx, *stored.model, to, source, pieces, &record);

  // At each step the decoder reads the piece before the one that it writes.
  std::vector<int> read = {to.bos_id()};
  read.insert(read.end(), pieces.begin(), pieces.end());
  std::vector<int> written = pieces;
  written.push_back(to.eos_id());
  const std::vector<PieceGroup> sources = groups_drawn(source, from, choice);
  const std::vector<PieceGroup> steps = groups_drawn(written, to, choice);

  AttentionView view{.model = stored.folder.string(),
                     .source = std::string(text),
                     .target = target.value_or(to.decode(pieces))};
  add_panel(view, {AttentionRole::encoder_self, sources, sources}, record, choice);
  add_panel(view, {AttentionRole::cross, steps, sources}, record, choice);
  add_panel(view, {AttentionRole::decoder_self, steps, groups_drawn(read, to, choice)}, record, choice);
  for (AttentionPanel& panel : view.panels) panel.decoder_only = stored.model->is_decoder_only();
  if (layers_of(record, AttentionRole::cross).empty() &&
      choice.role.value_or(AttentionRole::cross) == AttentionRole::cross) {
    view.context = context_shifts(ctx, stored, source);
  }
  const bool no_such_layer_or_head = (choice.layer || choice.head) && !record.empty();
  if (view.panels.empty() && (view.context.empty() || no_such_layer_or_head)) refuse_attention_choice(record);
  return view;
}

AttentionView view_attention(const StoredEncoder& stored, std::string_view text,
                             const AttentionChoice& choice) {
  const EncoderInput input = encoder_input(stored.vocabulary, text);
  check_drawable("text", text, input.ids, stored.vocabulary, stored.model->max_tokens());
  Tokens tokens;
  add_input(tokens, input);

  AttentionRecord record;
  Context ctx;
  ctx.attention_record = &record;
  stored.model->encode(ctx, tokens);

  AttentionView view{.model = stored.folder.string(), .source = std::string(text)};
  const std::vector<PieceGroup> groups = groups_drawn(input.ids, stored.vocabulary, choice);
  add_panel(view, {AttentionRole::encoder_self, groups, groups}, record, choice);
  if (view.panels.empty()) refuse_attention_choice(record);
  return view;
}

}  // namespace tolk
