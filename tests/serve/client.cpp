#include "serve/client.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <future>
#include <stdexcept>

#include "base/log.h"
#include "models/architectures.h"
#include "support/files.h"

namespace tolk {

Client::Client(int port) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
  const timeval minute = {.tv_sec = 60};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &minute, sizeof minute);
  const sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return;
  close(socket_);
  throw std::runtime_error("cannot connect");
}

Client::~Client() { close(socket_); }

void Client::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) throw std::runtime_error("cannot send");
    bytes.remove_prefix(sent);
  }
}

bool Client::read_more() {
  std::array<char, 4096> block{};
  ssize_t size = 0;
  while ((size = recv(socket_, block.data(), block.size(), 0)) < 0) {
    if (errno != EINTR) throw std::runtime_error("no answer came");
  }
  unread_.append(block.data(), size);
  return size > 0;
}

Received Client::receive() {
  while (unread_.find("\r\n\r\n") == std::string::npos) {
    if (!read_more()) return {};
  }
  Received received = {.head = unread_.substr(0, unread_.find("\r\n\r\n") + 4)};
  received.status = std::stoi(received.head.substr(9, 3));
  const std::size_t length_at = received.head.find("Content-Length: ");
  const std::size_t length =
      length_at == std::string::npos ? 0 : std::stoul(received.head.substr(length_at + 16));
  while (unread_.size() < received.head.size() + length && read_more()) continue;
  received.body = unread_.substr(received.head.size(), length);
  unread_.erase(0, received.head.size() + length);
  return received;
}

std::string request_bytes(std::string_view method_and_path, std::string_view body, std::string_view headers) {
  return fmt::format("{} HTTP/1.1\r\n{}{}Content-Length: {}\r\n\r\n{}", method_and_path,
                     headers.find("Host:") == std::string_view::npos ? "Host: 127.0.0.1:5000\r\n" : "",
                     headers, body.size(), body);
}

TestServer::TestServer(ServerOptions options) {
  if (options.models.empty()) options.models = {sample_model()};
  const auto ready = std::make_shared<std::promise<int>>();
  std::future<int> port = ready->get_future();
  options.port = 0;
  options.on_ready = [ready](const std::string& url) {
    ready->set_value(std::stoi(url.substr(url.rfind(':') + 1)));
  };
  options.should_stop = [this] { return stops_.load(); };
  log::redirect([this](std::string_view line) {
    const std::scoped_lock lock(log_mutex_);
    log_ += std::string(line) + '\n';
    logged_.notify_all();
  });
  thread_ = std::thread([options = std::move(options), ready] {
    try {
      serve(options, architectures());
    } catch (...) {
      ready->set_exception(std::current_exception());
    }
  });
  try {
    port_ = port.get();
  } catch (...) {
    finish();
    throw;
  }
}

TestServer::~TestServer() { finish(); }

std::string TestServer::finish() {
  ask_to_stop();
  if (thread_.joinable()) thread_.join();
  log::redirect({});
  return log_;
}

void TestServer::await_log(std::string_view text) {
  std::unique_lock lock(log_mutex_);
  if (!logged_.wait_for(lock, std::chrono::minutes(1), [&] { return log_.find(text) != std::string::npos; }))
    throw std::runtime_error("the log holds only: " + log_);
}

Received TestServer::ask(std::string_view method_and_path, std::string_view body,
                         std::string_view headers) const {
  Client client(port_);
  client.send(request_bytes(method_and_path, body, headers));
  return client.receive();
}

Received TestServer::translate(const nlohmann::json& fields, std::string_view headers) const {
  return ask("POST /translate", fields.dump(), "Content-Type: application/json\r\n" + std::string(headers));
}

std::filesystem::path sample_model(std::string_view name) {
  return source_path("tests/samples/models") / name;
}

}  // namespace tolk
