#pragma once

#include <string>
#include <vector>

#include "convert/tensor_table.h"
#include "nn/parameters.h"
#include "store/safetensors.h"

namespace tolk {

// Maps transformers' tensors ("theirs") to tolk's weights ("ours"), for both import and export.
class WeightTable {
 public:
  // Consecutive calls with the same `ours` stack their tensors in that weight.
  void add(const std::string& ours, const std::string& theirs, const std::vector<int>& shape);

  // Adds NAME.weight and NAME.bias. Several of `theirs` are stacked, each with `out` rows.
  void add_linear(const std::string& ours, const std::vector<std::string>& theirs, int in, int out,
                  bool bias = true);
  void add_norm(const std::string& ours, const std::string& theirs, int dim, bool bias = true);

  // Refuses missing, surplus and wrong-shaped tensors. It reads none, so it can come before any allocation.
  // `settings` names the file that the table was made from.
  void check(const TensorTable& tensors, std::string_view settings = "config.json") const;
  // The tensors must have passed check().
  void fill(Parameters& parameters, const TensorTable& tensors) const;
  // transformers' tensors, as views of tolk's weights.
  std::vector<NamedMatrix> views(const Parameters& parameters) const;

 private:
  struct Row {
    std::string ours;
    std::string theirs;
    Shape shape;             // of `theirs`
    std::size_t offset = 0;  // within `ours`
  };

  std::vector<Row> rows_;
};

}  // namespace tolk
