#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "serve/http/message.h"

namespace tolk {

// Who may use the server. Each check throws a HttpError with status 403.
class Access {
 public:
  // `key_file` has a key on each line, and is empty if none is needed. `origins` are those of other web pages
  // that may call the server, or "*". `host` is the name that it listens on.
  Access(const std::filesystem::path& key_file, const std::vector<std::string>& origins,
         const std::string& host);

  bool needs_key() const { return !key_hashes_.empty(); }
  void check_key(const std::optional<std::string>& key) const;

  // A browser lets any page post a form to any address, so a request from another origin is refused, and not
  // merely kept from reading the answer.
  void check_origin(const HttpRequest& request) const;
  // Whether the request comes from one of `origins`, and so needs the headers of CORS.
  bool is_from_listed_origin(const HttpRequest& request) const;

 private:
  std::set<std::string> key_hashes_;  // comparing hashes takes a time that tells nothing of the keys
  std::set<std::string> origins_;
  std::set<std::string> own_names_;
};

}  // namespace tolk
