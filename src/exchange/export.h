#pragma once

#include <filesystem>

#include "nn/architecture.h"

namespace tolk {

enum class ExportFormat { tolk, transformers };

// `model` is a model folder or a run. `out` appears whole or not at all. A model that transformers has no
// class for is an Error that says what does not fit.
void export_model(const std::filesystem::path& model, ExportFormat format, const Architectures& architectures,
                  const std::filesystem::path& out);

}  // namespace tolk
