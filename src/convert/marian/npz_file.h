#pragma once

#include <filesystem>

#include "convert/tensor_table.h"

namespace tolk {

// Opens NumPy's .npz, a zip file with a .npy file for each array. Only their headers are read.
TensorTable open_npz_table(const std::filesystem::path& path);

// A matrix of floats with rows and columns swapped, which is done when its bytes are read.
ForeignTensor transposed(ForeignTensor matrix);

}  // namespace tolk
