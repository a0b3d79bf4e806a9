#include <algorithm>
#include <array>

#include "arguments.h"
#include "base/error.h"
#include "base/log.h"
#include "encode/encoder_runner.h"
#include "store/model_folder.h"
#include "text/unicode.h"
#include "tolk/tolk.h"

namespace tolk {

struct EmbeddingModel::Loaded {
  StoredEncoder stored;
  int threads;
};

EmbeddingModel::EmbeddingModel(const std::filesystem::path& path, const LoadOptions& options) {
  const InferenceOptions inference = inference_options(options);
  loaded_ = std::make_shared<const Loaded>(
      Loaded{load_encoder_model(path, known_architectures(), inference), inference.threads});
}

int EmbeddingModel::dim() const { return loaded_->stored.model->dim(); }

std::vector<float> EmbeddingModel::embed(const std::vector<std::string>& texts,
                                         const EmbedOptions& options) const {
  constexpr std::array<std::string_view, 2> poolings = {"cls", "mean"};  // in the order of the enum
  check_text(texts, "texts");
  const StoredEncoder& stored = loaded_->stored;
  const Pooling pooling = options.pooling.empty()
                              ? stored.config.pooling
                              : static_cast<Pooling>(place_of_choice(options.pooling, poolings, "pooling"));
  const int longest = stored.model->max_tokens();
  std::vector<EncoderInput> inputs(texts.size());
  std::size_t cuts = 0;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    InterruptCheck::poll();
    if (is_blank(texts[index])) continue;
    inputs[index] = encoder_input(stored.vocabulary, texts[index], std::nullopt);
    if (inputs[index].size() <= longest) continue;
    if (!options.truncate) {
      throw Error(
          "texts[{}] has {} tokens, special tokens included, but the model has only {} positions. Split the "
          "text, or let `truncate` drop its end",
          index, inputs[index].size(), longest);
    }
    truncate(inputs[index], longest);
    ++cuts;
  }
  if (cuts > 0) log::warn("{} of {} texts were cut to the model's {} tokens.", cuts, texts.size(), longest);

  const EncoderRunner::Rows rows =
      EncoderRunner(*stored.model, loaded_->threads)
          .text_vectors(inputs, pooling, options.normalize.value_or(stored.config.normalize));
  std::vector<float> matrix(texts.size() * dim());
  for (std::size_t index = 0; index < rows.size(); ++index)
    std::ranges::copy(rows[index], &matrix[index * dim()]);
  return matrix;
}

}  // namespace tolk
