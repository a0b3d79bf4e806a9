#include "convert/families/weight_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "base/error.h"

namespace tolk {

void WeightTable::add(const std::string& ours, const std::string& theirs, const std::vector<int>& shape) {
  const bool stacked = !rows_.empty() && rows_.back().ours == ours;
  const std::size_t offset = stacked ? rows_.back().offset + element_count(rows_.back().shape) : 0;
  rows_.push_back({ours, theirs, Shape(shape.begin(), shape.end()), offset});
}

void WeightTable::add_linear(const std::string& ours, const std::vector<std::string>& theirs, int in, int out,
                             bool bias) {
  for (const std::string& part : theirs) add(ours + ".weight", part + ".weight", {out, in});
  if (!bias) return;
  for (const std::string& part : theirs) add(ours + ".bias", part + ".bias", {out});
}

void WeightTable::add_norm(const std::string& ours, const std::string& theirs, int dim, bool bias) {
  add(ours + ".gain", theirs + ".weight", {dim});
  if (bias) add(ours + ".bias", theirs + ".bias", {dim});
}

void WeightTable::check(const TensorTable& tensors, std::string_view settings) const {
  const auto mismatch = [&](const std::string& file, const std::string& cause) {
    return Error("{} does not fit {}: {}. Use the files that were saved together.", file, settings, cause);
  };
  std::set<std::string_view> wanted;
  for (const Row& row : rows_) {
    wanted.insert(row.theirs);
    const auto found = tensors.find(row.theirs);
    if (found == tensors.end()) {
      throw mismatch(tensors.empty() ? "the file of weights" : tensors.begin()->second.file,
                     fmt::format("the tensor '{}' is missing", row.theirs));
    }
    if (const ForeignTensor& tensor = found->second; tensor.shape != row.shape) {
      throw mismatch(tensor.file, fmt::format("'{}' has the shape [{}], not [{}]", tensor.name,
                                              fmt::join(tensor.shape, ", "), fmt::join(row.shape, ", ")));
    }
  }
  for (const auto& [name, tensor] : tensors) {
    if (!wanted.contains(name))
      throw mismatch(tensor.file, fmt::format("the model has no place for the tensor '{}'", tensor.name));
  }
}

void WeightTable::fill(Parameters& parameters, const TensorTable& tensors) const {
  for (const NamedMatrix& view : views(parameters))
    std::ranges::copy(tensors.at(view.name).values(), view.values.data);
}

std::vector<NamedMatrix> WeightTable::views(const Parameters& parameters) const {
  std::vector<NamedMatrix> result;
  std::size_t covered = 0;
  for (const Row& row : rows_) {
    const auto weight = std::ranges::find(parameters.weights(), row.ours, &Weight::name);
    const std::size_t count = element_count(row.shape);
    if (weight == parameters.weights().end() || row.offset + count > weight->size()) {
      throw std::logic_error("the model has no room for " + row.theirs + " in " + row.ours);
    }
    const auto cols = static_cast<int>(row.shape.back());
    result.push_back({row.theirs,
                      Matrix::dense(weight->values.data + row.offset, static_cast<int>(count / cols), cols),
                      row.shape.size() == 1});
    covered += count;
  }
  if (covered != parameters.count()) throw std::logic_error("the table of weights leaves some out");
  return result;
}

}  // namespace tolk
