#pragma once

#include <filesystem>
#include <map>
#include <string>

// A `token` goes to the host that the URL names, and to no other that a redirect leads to.
namespace tolk {

// Fetches an http, https or file URL to `path`, making its folder. The file appears only if it is whole
// and has the given SHA-256, and a download that was cut off goes on where it stopped. With an empty
// checksum, neither is done.
void download(const std::string& url, const std::string& expected_sha256, const std::filesystem::path& path,
              const std::string& token = "");

struct Headers {
  std::string failure;  // why no answer came, if none did
  long status = 0;      // of the last answer
  // Under lower-case names. Where several answers along the redirects have a field, the first wins.
  std::map<std::string, std::string> fields;
};

// Asks about a URL without fetching it.
Headers request_headers(const std::string& url, const std::string& token = "");

}  // namespace tolk
