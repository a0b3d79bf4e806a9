#include "recipe/model_size.h"

#include "nn/encoder_model.h"
#include "store/model_folder.h"
#include "store/vocabulary_files.h"

namespace tolk {
namespace {

ModelSize size_of(const Parameters& parameters, bool decoder_only) {
  ModelSize size{.parameters = static_cast<std::int64_t>(parameters.count())};
  for (const Weight& weight : parameters.weights()) {
    const bool in_layers = weight.name.starts_with("encoder.") || weight.name.starts_with("decoder.");
    const auto count = static_cast<std::int64_t>(weight.size());
    if (!in_layers) size.in_word_tables += count;
    // Without an encoder, the source's token passes through the decoder's layers too.
    if (weight.used_in_matmul) size.operations += (decoder_only && in_layers ? 4 : 2) * count;
  }
  return size;
}

}  // namespace

VocabularySizes planned_vocabularies(const Recipe& recipe) {
  const auto stored = [](const std::filesystem::path& model) {
    const Vocabularies vocabularies = load_vocabularies(find_model_folder(model));
    return VocabularySizes{vocabularies.source.size(), vocabularies.target.size()};
  };
  const int wanted = recipe.vocabulary.options.size;
  if (!recipe.vocabulary.from.empty()) return stored(recipe.vocabulary.from);
  if (recipe.initial_model.none()) return {wanted, wanted};
  const VocabularySizes initial = stored(recipe.initial_model.path);
  return {initial.source, recipe.initial_model.whole ? initial.target : wanted};
}

ModelSize model_size(const Recipe& recipe, VocabularySizes vocabularies) {
  if (recipe.task != TaskKind::translate)
    return size_of(EncoderModel(recipe.model, vocabularies.source, {}).parameters(), false);
  return size_of(Model(recipe.model, vocabularies.source, vocabularies.target).parameters(),
                 recipe.model.decoder_only);
}

}  // namespace tolk
