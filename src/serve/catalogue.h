#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "translate/translator_pool.h"

namespace tolk {

struct ServedModel {
  ServedModel(std::string own_name, LoadedModel loaded)
      : name(std::move(own_name)), translators(std::move(loaded)) {}

  std::string name;
  TranslatorPool translators;
  bool aligns = false;  // whether it has attention to read an alignment from
};

// A language pair that a model is offered for. A language is empty if the model does not record it.
struct Direction {
  const ServedModel* model = nullptr;
  Languages languages;
  TranslationSettings settings;

  bool has_languages() const { return !languages.source.empty() && !languages.target.empty(); }
};

// The loaded models, and which of them answers a request.
class Catalogue {
 public:
  // If there are `pairs`, only those are offered.
  Catalogue(std::span<const std::filesystem::path> paths, const Architectures& architectures,
            const InferenceOptions& inference, const TranslationSettings& settings,
            std::span<const Languages> pairs);

  const std::deque<ServedModel>& models() const { return models_; }
  const std::vector<Direction>& directions() const { return directions_; }  // in the models' order

  // The first model with exactly this pair, or else the first with a pair that agrees, as "pt" and "pt-BR"
  // do. Without a source, only one source language may fit. Without a target, `model` must be named. A
  // HttpError lists what is offered.
  const Direction& choose(const Languages& wanted, const std::optional<std::string>& model) const;

  // The source language that all models share, or else a HttpError.
  std::string only_source() const;

 private:
  void add_directions(const ServedModel& model, const TranslationSettings& settings,
                      std::span<const Languages> pairs);
  void check_directions(const TranslationSettings& settings, std::span<const Languages> pairs) const;
  std::string offered() const;

  std::deque<ServedModel> models_;
  std::vector<Direction> directions_;
};

}  // namespace tolk
