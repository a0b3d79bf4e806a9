#include "store/weights_file.h"

#include <algorithm>

#include "base/jobs.h"

namespace tolk {
namespace {

void add_tensors(std::vector<NamedMatrix>& tensors, const Weight& weight, const WeightForm& form) {
  for (const WeightForm::Array& array : form.arrays)
    tensors.push_back({.name = weight.name + array.suffix, .values = array.values, .is_u32 = array.is_u32});
}

}  // namespace

std::vector<NamedMatrix> held_weights(const Parameters& parameters) {
  std::vector<NamedMatrix> named;
  for (const Weight& weight : parameters.weights()) add_tensors(named, weight, *weight.storage);
  // The int8 panels go to the front of the file, where each starts on a cache line.
  std::stable_partition(named.begin(), named.end(), [](const NamedMatrix& tensor) { return tensor.is_u32; });
  return named;
}

Precision stored_precision(const SafetensorsReader& file) {
  const auto is_panels = [](const auto& entry) { return entry.first.ends_with(".panels"); };
  return std::ranges::any_of(file.entries(), is_panels) ? Precision::int8 : Precision::fp32;
}

void load_weights(const SafetensorsReader& file, Parameters& parameters,
                  const std::optional<InferenceOptions>& inference) {
  const Precision precision = stored_precision(file);
  const auto stored_form = [&](const Weight& weight) {
    const bool quantised = precision == Precision::int8 && weight.has_form_in(precision);
    return quantised ? make_form(precision, weight.values) : plain_form(weight.values);
  };
  std::vector<NamedMatrix> tensors;
  for (const Weight& weight : parameters.weights()) add_tensors(tensors, weight, *stored_form(weight));
  const std::shared_ptr<const MappedFile> pages = file.map(tensors);

  std::optional<Precision> wanted;
  if (inference) wanted = inference->precision.value_or(precision);
  if (wanted == Precision::int8 && precision == Precision::int8) parameters.keep_alive(pages);

  // With the largest first, the file's pages also never add to the peak of memory.
  const std::vector<Weight*> weights = parameters.largest_first();
  run_jobs(inference ? inference->threads : 1, weights.size(), [&](int /*worker*/, std::size_t index) {
    Weight& weight = *weights[index];
    const std::shared_ptr<WeightForm> stored = stored_form(weight);
    for (WeightForm::Array& array : stored->arrays) array.values = file.mapped(weight.name + array.suffix);
    parameters.load(weight, stored, wanted);
    if (weight.storage == stored) return;
    for (const WeightForm::Array& array : stored->arrays)
      pages->forget(array.values.data, sizeof(float) * array.values.rows * array.values.cols);
  });
}

}  // namespace tolk
