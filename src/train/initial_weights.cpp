#include "train/initial_weights.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/log.h"
#include "kernels/elementwise.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// The prefixes of weight names that a part in training.freeze stands for.
std::vector<std::string> weights_of_part(const std::string& part) {
  if (part == "encoder") return {"encoder", "source_embedding"};
  if (part == "embeddings") return {"source_embedding", "target_embedding", "output"};
  return {part};
}

bool freeze(Parameters& parameters, const std::string& part) {
  bool found = false;
  for (const std::string& name : weights_of_part(part)) found |= parameters.freeze(name);
  return found;
}

bool is_of_encoder(const std::string& name) {
  return name == "source_embedding" || name.starts_with("encoder.");
}

// The ids that stood for an added piece until now: UNK or bytes, with any pieces around them. A tag had none.
std::vector<int> former_ids(int id, const Vocabulary& before, const Vocabulary& after) {
  if (after.is_special(id)) return {};
  std::vector<int> ids = before.encode(trim(after.spelling(id)));
  std::erase_if(ids, [&](int other) { return before.spelling(other) == " "; });
  return ids;
}

// Gives each added piece the mean row of its former ids, or of all ids if it had none. T5 has learned to
// write UNK where a letter is missing, so such a letter starts out likely in just those places.
void fill_added_rows(Matrix table, const Vocabulary& before, const Vocabulary& after) {
  std::vector<int> all(before.size());
  std::iota(all.begin(), all.end(), 0);
  for (int id = before.size(); id < after.size(); ++id) {
    const std::vector<int> former = former_ids(id, before, after);
    const std::vector<int>& sources = former.empty() ? all : former;
    std::ranges::fill(table.row(id), 0.0F);
    for (const int other : sources)
      kernel::add(table.slice_rows(id, 1), table.slice_rows(other, 1),
                  1.0F / static_cast<float>(sources.size()));
  }
}

void copy_and_extend(const Weight& weight, const Weight& original, const Vocabulary& before,
                     const Vocabulary& after) {
  if (weight.frozen()) {
    throw Error(
        "vocabulary.extend adds rows to {}, which training.freeze would keep from learning. Take that part "
        "off the list.",
        weight.name);
  }
  std::copy_n(original.values.data, original.size(), weight.values.data);
  // The output's bias is a single row, with a value for each piece.
  fill_added_rows(weight.rows() == 1 ? Matrix::dense(weight.values.data, weight.cols(), 1) : weight.values,
                  before, after);
}

}  // namespace

void prepare_parameters(Parameters& parameters, const Recipe& recipe) {
  parameters.initialise(Random(recipe.training.seed).fork(0));  // updates use the forks from 1 on
  for (const std::string& name : weights_of_part("encoder"))
    parameters.set_learning_rate_scale(name, static_cast<float>(recipe.training.encoder_rate_share));
  for (const std::string& part : recipe.training.freeze) {
    if (freeze(parameters, part)) continue;
    throw Error(
        "training.freeze names \"{}\", but the model has no such part. Name encoder, decoder, embeddings, or "
        "the start of a weight's name, such as encoder.layer.0.",
        part);
  }
  if (std::ranges::all_of(parameters.weights(), &Weight::frozen)) {
    throw Error("training.freeze leaves nothing to train. Take a part off the list.");
  }
}

WarmStart::WarmStart(const InitialModel& initial, const Architectures& architectures) : initial_(initial) {
  if (initial.pretrained && model_precision(initial.path) == Precision::int8) {
    log::warn("{} is stored in int8, so training starts from rounded weights. Its fp32 original is better.",
              initial.path.string());
  }
  if (is_encoder_model(initial.path)) {
    encoder_ = load_encoder_model(initial.path, architectures);
  } else {
    translator_ = load_model(initial.path, architectures);
  }
}

Vocabularies WarmStart::vocabularies() const {
  if (encoder_) return {encoder_->vocabulary, encoder_->vocabulary};
  return translator_.value().vocabularies;
}

void WarmStart::copy_into(Parameters& parameters, const Vocabularies& vocabularies) const {
  if (!initial_.pretrained) return;
  const Parameters& stored =
      encoder_ ? encoder_->model->parameters() : translator_.value().model->parameters();
  std::size_t copied = 0;
  for (const Weight& weight : parameters.weights()) {
    const bool inherited =
        initial_.whole || is_of_encoder(weight.name) || (encoder_ && !weight.name.starts_with("classifier."));
    const Weight* original = stored.find(weight.name);
    // Where both sides share one table, it has the target's name.
    if (!original && weight.name == "source_embedding") original = stored.find("target_embedding");
    if (!inherited || !original) continue;
    if (weight.size() == original->size()) {
      kernel::copy(weight.values, original->values);
    } else {
      const auto side = weight.name == "source_embedding" ? &Vocabularies::source : &Vocabularies::target;
      copy_and_extend(weight, *original, this->vocabularies().*side, vocabularies.*side);
    }
    copied += original->size();
  }
  log::info("Starting from {}, with its vocabulary and {} of the {} parameters.", initial_.path.string(),
            copied, parameters.count());
}

}  // namespace tolk
