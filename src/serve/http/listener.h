#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "serve/http/message.h"

namespace tolk {

struct HttpLimits {
  static constexpr std::size_t header_bytes = 60'000;  // with the query, where some clients put the text
  static constexpr std::size_t connections = 1000;

  std::size_t body_bytes = 2 << 20;
  double idle_seconds = 30;  // for a request to begin, then to arrive whole, and for its answer to be taken
};

// An HTTP/1.1 server on one thread, which waits for no client.
class HttpListener {
 public:
  // Gets every request, even one that is refused. It runs on the listener's thread, so it must not block.
  using Handler = std::function<void(const HttpRequest&, HttpReply)>;

  // Port 0 takes any free one.
  HttpListener(const std::string& host, int port, const HttpLimits& limits);
  ~HttpListener();

  std::string url() const;  // such as http://127.0.0.1:5000
  bool is_loopback() const;

  // Serves until `should_stop`, and then until every request that has begun to arrive is answered.
  // This must outlive every use of a HttpReply.
  void run(const Handler& handler, const std::function<bool()>& should_stop);

 private:
  class Connection;
  struct State;
  std::unique_ptr<State> state_;
};

// Whether this is an IPv4 or IPv6 address, and not a name.
bool is_ip_address(const std::string& host);
std::string machine_name();

}  // namespace tolk
