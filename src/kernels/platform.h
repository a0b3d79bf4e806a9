#pragma once

#include <string>

namespace tolk::kernel {

// What the arithmetic runs on, here and now.
struct Platform {
  std::string instruction_set;  // of tolk's own kernels
  std::string onednn_version;
  std::string onednn_instruction_set;
};

Platform platform();

}  // namespace tolk::kernel
