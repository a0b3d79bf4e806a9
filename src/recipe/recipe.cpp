#include "recipe/recipe.h"

#include <fmt/core.h>

#include <algorithm>

#include "nn/encoder_model.h"
#include "nn/model_keys.h"
#include "recipe/layers.h"
#include "store/model_folder.h"

namespace tolk {
namespace {

// Whether the model that vocabulary.from names has one vocabulary for both sides.
bool lends_shared_vocabulary(Section& keys, const std::filesystem::path& model, const InitialModel& initial) {
  if (initial.whole) keys.refuse("from", "model.from already brings a vocabulary. Remove one of the two.");
  if (std::error_code unreadable; !std::filesystem::exists(model, unreadable)) {
    // A run's own recipe has all keys, and does without the model.
    if (keys.has("shared")) return true;
    keys.refuse("from", fmt::format("there is no model {}. Train or import it first.", model.string()));
  }
  const Vocabularies vocabularies = load_vocabularies(find_model_folder(model));
  if (vocabularies.target.wordpieces() != nullptr)
    keys.refuse("from", fmt::format("{} is an encoder. Name a translation model.", model.string()));
  return vocabularies.shared();
}

VocabularyRecipe read_vocabulary_recipe(Section keys, TaskKind task, const InitialModel& initial) {
  VocabularyRecipe vocabulary;
  VocabularyOptions& options = vocabulary.options;
  if (task == TaskKind::translate) {
    options.type = keys.choice("type", {"bpe", "unigram"}, options.type);
  } else {
    keys.choice("type", {"wordpiece"}, 0);
    options.type = VocabularyType::wordpiece;
    options.lowercase = keys.flag("lowercase", true);
  }
  options.size = keys.integer("size", options.size, {VocabularyOptions::min_size, 1'000'000});
  options.coverage = keys.number("coverage", options.coverage, {0.9, 1});
  if (task != TaskKind::translate) return vocabulary;

  // A stored encoder brings the source's vocabulary, so only the target's is learned.
  const bool target_alone = !initial.none() && !initial.whole;
  if (keys.has("from")) vocabulary.from = keys.path("from");
  if (keys.has("extend")) vocabulary.extend = keys.flag("extend", false);
  if (vocabulary.extend && !initial.whole && (vocabulary.from.empty() || target_alone)) {
    keys.refuse("extend",
                "vocabulary.extend adds to the vocabulary of model.from or vocabulary.from, and not to "
                "a new one or that of model.encoder.from. Remove it.");
  }
  const bool can_share = vocabulary.from.empty() || lends_shared_vocabulary(keys, vocabulary.from, initial);
  vocabulary.shared = keys.flag("shared", can_share && !target_alone);
  if (vocabulary.shared && !can_share) {
    keys.refuse("shared", fmt::format("{} has a vocabulary for each side. Set vocabulary.shared to false.",
                                      vocabulary.from.string()));
  }
  if (target_alone && vocabulary.shared) {
    keys.refuse("shared", "model.encoder.from brings its own vocabulary. Set vocabulary.shared to false.");
  }
  return vocabulary;
}

// The sizes are keys, so that a run's own recipe has them when the pretrained model is gone.
std::map<std::string, int> read_first_added_rows(Section keys, const InitialModel& initial) {
  std::optional<Vocabularies> before;
  if (std::error_code unreadable; std::filesystem::exists(initial.path, unreadable))
    before = load_vocabularies(find_model_folder(initial.path));
  Section sizes = keys.section("pretrained_size");
  const int source = sizes.integer("source", before ? before->source.size() : 1, {.min = 1});
  const int target = sizes.integer("target", before ? before->target.size() : 1, {.min = 1});
  return {{"source_embedding", source}, {"target_embedding", target}, {"output", target}};
}

// Puts encoder-only architectures first, so that the first of them is the default when there is no decoder.
Architectures encoder_only_first(Architectures architectures) {
  std::stable_partition(architectures.begin(), architectures.end(),
                        [](const Architecture& architecture) { return !architecture.read_decoder; });
  return architectures;
}

TaskKind read_task_kind(Section& keys) {
  return keys.choice("task", {"translate", "pretrain", "classify"}, TaskKind::translate);
}

std::optional<SplitSentences> read_split_or_auto(Section decoding, bool knows_paragraphs) {
  if (decoding.is_word("split_sentences", "auto", !knows_paragraphs)) return std::nullopt;
  return decoding.flag("split_sentences", false) ? SplitSentences::always : SplitSentences::never;
}

std::optional<int> read_shortlist_size(Section decoding) {
  if (decoding.is_word("shortlist", "none", true)) return std::nullopt;
  return decoding.integer("shortlist", 1, {1, 1000});
}

Recipe read_recipe(const Section& layers, const yaml::Node& defaults, const Architectures& architectures) {
  // `task` and `from` decide what is inherited, so they are read before the merged tree exists. They are read
  // again from the merged tree, which would otherwise refuse them as unknown and not write them out.
  Section written = Section(defaults).overlaid(layers);
  const bool translating = read_task_kind(written) == TaskKind::translate;
  const InitialModel initial = read_initial_model(written.section("model"), translating);
  const Inheritance inheritance(initial, written.section("model"), architectures);
  const ModelConfig& inherited = inheritance.config();

  Section keys = inheritance.overridden_by(written);
  keys.has("extends");  // so that a misspelt `extends` gets a suggestion
  Recipe recipe{.task = read_task_kind(keys)};
  const Section data = keys.section("data");
  const bool learns_vocabulary = initial.none() || (translating && !initial.whole);
  if (learns_vocabulary || keys.has("vocabulary")) {
    recipe.vocabulary = read_vocabulary_recipe(keys.section("vocabulary"), recipe.task, initial);
  }
  const Section model = keys.section("model");
  recipe.model = translating
                     ? read_model_plan(model, architectures, initial.whole || recipe.vocabulary.shared)
                     : read_encoder_model_plan(model, encoder_only_first(architectures));
  inheritance.check(model);
  recipe.model_keys = model.resolved_tree();  // before `from` is read, which a stored model must not have
  recipe.initial_model = read_initial_model(model, translating);

  recipe.data =
      read_data_recipe(data, recipe.task, inherited, recipe.model.encoder.max_tokens, architectures);
  recipe.training = read_training_recipe(keys.section("training"), recipe.task, initial);
  if (recipe.vocabulary.extend && initial.whole) {
    recipe.training.optimizer.added_rows = {read_first_added_rows(keys.section("vocabulary"), initial),
                                            recipe.training.schedule.learning_rate};
  }
  if (translating) {
    const Section decoding = keys.section("decoding");
    recipe.decoding = read_decoding(decoding, inherited.decoding);
    // A model that has learned paragraphs does not forget them by being fine-tuned on sentences.
    recipe.split_sentences =
        read_split_or_auto(decoding, initial.whole && inherited.split_sentences == SplitSentences::never);
    recipe.shortlist = read_shortlist_size(decoding);
    recipe.protect = read_protect(decoding, false);
  }
  keys.refuse_unread();
  recipe.keys = keys.resolved_tree();
  recipe.written = layers.flattened();
  recipe.layers = layers;
  return recipe;
}

// Whether a model's "encoder" or "decoder" can take RoPE by default. A post-norm Transformer keeps its
// sinusoids, since it could not be exported as a Marian model otherwise.
bool suits_rope(const yaml::Node& model_keys, const std::string& side) {
  const yaml::Node& keys = *model_keys.find(side);
  return keys.text_at("type") == "transformer" && keys.text_at("mixer") == "attention" &&
         keys.text_at("norm") == "pre" && keys.find("sinusoids") == nullptr &&
         head_dim_of(model_keys, side) % 2 == 0;
}

}  // namespace

bool Recipe::gives_shape() const {
  return std::ranges::any_of(written, [](const auto& entry) {
    return entry.first.starts_with("model.encoder") || entry.first.starts_with("model.decoder");
  });
}

bool Recipe::gives_budget() const {
  const Budget& budget = training.budget;
  return written.contains("training.epochs") || budget.updates || budget.minutes || budget.cpu_minutes;
}

Recipe load_recipe(const std::filesystem::path& file, const std::vector<std::string>& assignments,
                   const Architectures& architectures) {
  Recipe recipe = read_recipe(layered_keys(file, assignments, architectures.front().name), {}, architectures);
  if (!recipe.trains_new_translation_model() || (recipe.gives_budget() && recipe.gives_shape()))
    recipe.corpus_defaults.emplace();
  return recipe;
}

Recipe with_corpus_defaults(const Recipe& recipe, const yaml::Node& defaults,
                            const Architectures& architectures) {
  if (!recipe.trains_new_translation_model()) return recipe;
  yaml::Node layer = defaults;
  // The first limit ends a run, so the epochs that were chosen must not cut a budget that is given later.
  if (yaml::Node* training = layer.find("training"); training != nullptr && recipe.gives_budget())
    training->erase("epochs");
  // One comparison gives the same defaults to several shapes, so only here is it known which take RoPE.
  for (const char* side : {"encoder", "decoder"}) {
    if (yaml::Node* model = layer.find("model"); model != nullptr && !suits_rope(recipe.model_keys, side))
      model->erase(side);
  }
  Recipe settled = read_recipe(recipe.layers.value(), layer, architectures);
  settled.corpus_defaults = defaults;
  return settled;
}

std::string data_keys_of(const Recipe& recipe) {
  std::string keys;
  for (const auto& [key, value] : yaml::flatten(recipe.keys)) {
    if (key.starts_with("data.")) keys += key + '=' + value + '\n';
  }
  return keys;
}

}  // namespace tolk
