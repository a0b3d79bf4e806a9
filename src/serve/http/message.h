#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"

// This folder speaks HTTP, and knows nothing of translation. listener.h has the connections, and fields.h
// reads what a request's query, form or JSON says.
namespace tolk {

// A request that is refused. The message goes to its client, and never into the log.
class HttpError : public Error {
 public:
  template <class... Args>
  HttpError(int status, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

struct HttpRequest {
  std::string method;
  std::string path;                            // as it was sent, with its percent signs
  std::string query;                           // what follows the ?
  std::map<std::string, std::string> headers;  // by their names in lower case
  std::string body;
  std::optional<HttpError> refusal;  // set if it could not be read whole; the rest may then be empty

  std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

struct HttpResponse {
  int status = 200;
  std::map<std::string, std::string> headers;
  std::string body;
};

// The way back to the client of one request. Any thread may use it.
struct HttpReply {
  std::function<void(HttpResponse)> send;             // call it once, unless the client has left
  std::shared_ptr<const std::atomic<bool>> has_left;  // becomes true when the connection closes
};

}  // namespace tolk
