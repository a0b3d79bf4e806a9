#include "serve/access.h"

#include <boost/algorithm/string/case_conv.hpp>

#include "base/sha256.h"
#include "formats/io/lines.h"
#include "serve/http/listener.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// "localhost" of "localhost:5000", and "::1" of "[::1]:5000".
std::string name_in_host_header(const std::string& host) {
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
}

// As a browser sends it: in lower case, and without a path.
std::string normal_origin(const std::string& given) {
  std::string origin = boost::to_lower_copy(given);
  if (origin.ends_with('/')) origin.pop_back();
  const std::size_t scheme_end = origin.find("://");
  if (origin == "*" ||
      (scheme_end != std::string::npos && origin.find_first_of("/*, ", scheme_end + 3) == std::string::npos))
    return origin;
  throw UsageError(
      "--allow-origin takes '*' or one origin, such as https://example.org, and '{}' is neither.", given);
}

}  // namespace

Access::Access(const std::filesystem::path& key_file, const std::vector<std::string>& origins,
               const std::string& host)
    : own_names_{"localhost", boost::to_lower_copy(host), boost::to_lower_copy(machine_name())} {
  for (const std::string& origin : origins) origins_.insert(normal_origin(origin));
  if (key_file.empty()) return;
  for (const std::string& line : read_lines(key_file, "", LineEnds::lf_or_cr)) {
    const std::string_view key = trim(line);
    if (!key.empty() && !key.starts_with('#')) key_hashes_.insert(sha256(key));
  }
  if (key_hashes_.empty())
    throw Error("{} holds no key. Write one on each line, or leave --api-keys out", key_file.string());
}

void Access::check_key(const std::optional<std::string>& key) const {
  if (!needs_key()) return;
  if (!key) throw HttpError(403, "this server needs a key. Send it as api_key");
  if (!key_hashes_.contains(sha256(*key))) throw HttpError(403, "api_key is not one of this server's keys");
}

bool Access::is_from_listed_origin(const HttpRequest& request) const {
  return request.headers.contains("origin") &&
         (origins_.contains("*") || origins_.contains(request.header("origin")));
}

void Access::check_origin(const HttpRequest& request) const {
  if (!request.headers.contains("origin") || is_from_listed_origin(request)) return;
  // Another site can point its own name at this address (DNS rebinding), so the name must be one of ours.
  const std::string host = request.header("host");
  const std::string name = name_in_host_header(host);
  const std::string origin = request.header("origin");
  if (origin == "http://" + host && (is_ip_address(name) || own_names_.contains(name))) return;
  throw HttpError(403, "pages from {0} may not use this server. Start it with --allow-origin {0}",
                  excerpt(origin));
}

}  // namespace tolk
