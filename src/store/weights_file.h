#pragma once

#include <optional>
#include <vector>

#include "nn/parameters.h"
#include "store/safetensors.h"

// A model's weights in its model.safetensors. An fp32 weight is stored under its name as [out, in]. An int8
// weight is NAME.panels, NAME.scales and NAME.balance. These are in the kernel's own layout, so that the file
// can be mapped and used without a copy.
namespace tolk {

// For a model that will only be run. It then holds each weight once, in the form that its operators read.
struct InferenceOptions {
  std::optional<Precision> precision;  // by default, that of the file
  int threads = 1;                     // for preparing the weights
};

// The tensors that save a model as it is held: in fp32, or in int8. One that was loaded for inference in fp32
// or bf16 cannot be saved, since its layout depends on the CPU.
std::vector<NamedMatrix> held_weights(const Parameters& parameters);

Precision stored_precision(const SafetensorsReader& file);

// Without `inference`, every weight gets its fp32 values, for export or fine-tuning. Such a model can run
// too, but slowly until its parameters are packed.
void load_weights(const SafetensorsReader& file, Parameters& parameters,
                  const std::optional<InferenceOptions>& inference);

}  // namespace tolk
