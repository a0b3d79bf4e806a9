#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <thread>

#include "serve/serve.h"

namespace tolk {

struct Received {
  int status = 0;  // 0 if the server closed the connection without an answer
  std::string head;
  std::string body;

  nlohmann::json json() const { return nlohmann::json::parse(body); }
  std::string error() const { return json().at("error"); }
};

// One connection to a port on loopback, which sends bytes as they are. A wait of over a minute throws.
class Client {
 public:
  explicit Client(int port);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  void send(std::string_view bytes) const;
  Received receive();

 private:
  bool read_more();

  int socket_;
  std::string unread_;
};

// `headers` each end in CRLF.
std::string request_bytes(std::string_view method_and_path, std::string_view body = "",
                          std::string_view headers = "");

// serve() on a thread of its own and a free port. Without models in `options`, it has the sample Transformer.
class TestServer {
 public:
  explicit TestServer(ServerOptions options = {});
  ~TestServer();

  int port() const { return port_; }
  void ask_to_stop() { stops_ = true; }
  // Stops the server, and returns all that it logged.
  std::string finish();
  // Waits until the log holds `text`, and throws after a minute.
  void await_log(std::string_view text);

  Received ask(std::string_view method_and_path, std::string_view body = "",
               std::string_view headers = "") const;
  Received translate(const nlohmann::json& fields, std::string_view headers = "") const;

 private:
  int port_ = 0;
  std::atomic<bool> stops_ = false;
  std::mutex log_mutex_;
  std::condition_variable logged_;
  std::string log_;
  std::thread thread_;
};

std::filesystem::path sample_model(std::string_view name = "format-1/transformer");

}  // namespace tolk
