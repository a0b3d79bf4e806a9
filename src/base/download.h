#pragma once

#include <filesystem>
#include <string>

namespace tolk {

// Fetches an http, https or file URL to `path`, making its folder. The file appears only if it is whole
// and has the given SHA-256.
void download(const std::string& url, const std::string& expected_sha256, const std::filesystem::path& path);

}  // namespace tolk
