#include "serve/http/listener.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <chrono>
#include <set>
#include <vector>

#include "base/log.h"

namespace tolk {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using SteadyClock = std::chrono::steady_clock;

// How often deadlines and the wish to stop are checked.
constexpr std::chrono::milliseconds tick(50);

// Beast throws on a header field of 64 KiB, so it never gets that much at once.
constexpr std::size_t buffer_bytes = 65'000;

std::string response_bytes(const HttpResponse& response, bool with_body, bool keep_alive) {
  std::string bytes =
      fmt::format("HTTP/1.1 {} {}\r\nContent-Length: {}\r\nConnection: {}\r\n", response.status,
                  std::string(http::obsolete_reason(http::int_to_status(response.status))),
                  response.body.size(), keep_alive ? "keep-alive" : "close");
  for (const auto& [name, value] : response.headers) bytes += fmt::format("{}: {}\r\n", name, value);
  bytes += "\r\n";
  if (with_body) bytes += response.body;
  return bytes;
}

HttpError refusal_for(ErrorCode failure, const HttpLimits& limits) {
  if (failure == http::error::body_limit) {
    return {
        413,
        "the body is larger than {} bytes. Send it in parts, or start the server with a larger --max-body",
        limits.body_bytes};
  }
  if (failure == http::error::header_limit) {
    return {431, "the URL and headers are larger than {} bytes. Send the text in the body",
            HttpLimits::header_bytes};
  }
  return {400, "this is no HTTP/1.1 request: {}", failure.message()};
}

}  // namespace

struct HttpListener::State {
  asio::io_context io{1};
  Tcp::acceptor acceptor{io};
  Tcp::endpoint address;
  HttpLimits limits;
  const Handler* handler = nullptr;
  std::set<std::shared_ptr<Connection>> connections;
  bool is_accepting = false;
  bool is_stopping = false;

  void accept();
};

// One client's requests, one at a time. It reads a request, waits for the answer, writes it, and starts
// again. While it waits it goes on reading, to learn whether the client has left.
class HttpListener::Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(State& server, Tcp::socket socket) : server_(server), socket_(std::move(socket)) {
    ErrorCode ignored;
    socket_.set_option(Tcp::no_delay(true), ignored);
  }

  void await_request() {
    enter(Phase::idle);
    parser_.emplace();
    parser_->header_limit(HttpLimits::header_bytes);
    parser_->body_limit(server_.limits.body_bytes);
    parse();
  }

  void refuse(HttpError refusal) { hand_over(std::move(refusal)); }

  void check_time(SteadyClock::time_point now) {
    ErrorCode ignored;
    const bool is_unused = phase_ == Phase::idle && server_.is_stopping && socket_.available(ignored) == 0;
    if (phase_ == Phase::reading && now > deadline_) {
      refuse({408, "the request did not arrive whole within {} seconds", server_.limits.idle_seconds});
    } else if (is_unused || (phase_ != Phase::waiting && now > deadline_)) {
      close();
    }
  }

 private:
  enum class Phase { idle, reading, waiting, writing, draining, closed };

  void enter(Phase phase) {
    constexpr double draining_seconds = 2;
    phase_ = phase;
    const std::chrono::duration<double> allowed(phase == Phase::draining ? draining_seconds
                                                                         : server_.limits.idle_seconds);
    deadline_ = SteadyClock::now() + std::chrono::duration_cast<SteadyClock::duration>(allowed);
  }

  // At most one read is under way, whatever the phase. A full buffer is read on when it has room again.
  void read() {
    if (is_reading_ || buffer_.size() == buffer_bytes) return;
    is_reading_ = true;
    socket_.async_read_some(
        asio::buffer(block_.data(), std::min(block_.size(), buffer_bytes - buffer_.size())),
        [self = shared_from_this()](ErrorCode failure, std::size_t size) {
          self->is_reading_ = false;
          self->on_read(failure, size);
        });
  }

  void on_read(ErrorCode failure, std::size_t size) {
    // A client that has only stopped sending still gets an answer that is on its way.
    if (failure && phase_ == Phase::writing) return;
    if (failure || phase_ == Phase::closed) return close();
    if (phase_ != Phase::draining)
      buffer_.commit(asio::buffer_copy(buffer_.prepare(size), asio::buffer(block_.data(), size)));
    if (phase_ == Phase::idle || phase_ == Phase::reading) return parse();
    read();
  }

  void parse() {
    if (phase_ == Phase::idle && buffer_.size() > 0) enter(Phase::reading);
    while (buffer_.size() > 0 && !parser_->is_done()) {
      const bool had_header = parser_->is_header_done();
      ErrorCode failure;
      buffer_.consume(parser_->put(buffer_.data(), failure));
      if (failure == http::error::need_more && buffer_.size() < buffer_bytes) break;
      if (failure) return refuse(refusal_for(failure, server_.limits));
      if (!had_header && !parser_->is_done() &&
          boost::beast::iequals(parser_->get()["Expect"], "100-continue"))
        invite_body();
    }
    if (parser_->is_done()) return hand_over(std::nullopt);
    read();
  }

  // If the socket has no room for these few bytes, the client sends its body after a moment all the same.
  void invite_body() {
    ErrorCode ignored;
    socket_.non_blocking(true, ignored);
    socket_.write_some(asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")), ignored);
  }

  void hand_over(std::optional<HttpError> refusal) {
    HttpRequest request = {.refusal = std::move(refusal)};
    keep_alive_ = false;
    if (parser_) {
      http::request<http::string_body>& message = parser_->get();
      const std::string target(message.target());
      const std::size_t question_mark = target.find('?');
      request.method = std::string(message.method_string());
      request.path = target.substr(0, question_mark);
      if (question_mark != std::string::npos) request.query = target.substr(question_mark + 1);
      for (const auto& field : message)
        request.headers[boost::to_lower_copy(std::string(field.name_string()))] = std::string(field.value());
      request.body = std::move(message.body());
      keep_alive_ = !request.refusal && message.keep_alive();
      parser_.reset();
    }
    with_body_ = request.method != "HEAD";
    enter(Phase::waiting);
    const auto send = [&io = server_.io, weak = weak_from_this()](HttpResponse response) {
      asio::post(io, [weak, response = std::move(response)] {
        if (const std::shared_ptr<Connection> self = weak.lock()) self->write(response);
      });
    };
    (*server_.handler)(request, {send, has_left_});
    read();
  }

  void write(const HttpResponse& response) {
    if (phase_ != Phase::waiting) return;
    enter(Phase::writing);
    keep_alive_ = keep_alive_ && !server_.is_stopping;
    output_ = response_bytes(response, with_body_, keep_alive_);
    asio::async_write(
        socket_, asio::buffer(output_),
        [self = shared_from_this()](ErrorCode failure, std::size_t) { self->on_written(failure); });
  }

  void on_written(ErrorCode failure) {
    std::string().swap(output_);
    if (failure || phase_ == Phase::closed) return close();
    if (keep_alive_) return await_request();
    // Closing with unread bytes would reset the connection, and a client that is still sending would lose
    // the answer.
    enter(Phase::draining);
    socket_.shutdown(Tcp::socket::shutdown_send, failure);
    buffer_.consume(buffer_.size());
    read();
  }

  void close() {
    phase_ = Phase::closed;
    *has_left_ = true;
    ErrorCode ignored;
    socket_.close(ignored);
    server_.connections.erase(shared_from_this());
  }

  State& server_;
  Tcp::socket socket_;
  Phase phase_ = Phase::idle;
  SteadyClock::time_point deadline_;
  std::array<char, 16 << 10> block_;  // what the read that is under way fills
  bool is_reading_ = false;
  boost::beast::flat_buffer buffer_;  // what is read, but not yet parsed
  std::optional<http::request_parser<http::string_body>> parser_;
  std::string output_;
  bool keep_alive_ = false;
  bool with_body_ = true;
  std::shared_ptr<std::atomic<bool>> has_left_ = std::make_shared<std::atomic<bool>>(false);
};

// After a failure, such as having no file descriptor left, the next tick tries again.
void HttpListener::State::accept() {
  is_accepting = true;
  acceptor.async_accept([this](ErrorCode failure, Tcp::socket socket) {
    is_accepting = false;
    if (failure) return;
    const auto connection = std::make_shared<Connection>(*this, std::move(socket));
    connections.insert(connection);
    if (connections.size() > HttpLimits::connections) {
      connection->refuse(
          {429, "the server has {} connections open. Try again later", HttpLimits::connections});
    } else {
      connection->await_request();
    }
    if (!is_stopping) accept();
  });
}

HttpListener::HttpListener(const std::string& host, int port, const HttpLimits& limits)
    : state_(std::make_unique<State>()) {
  state_->limits = limits;
  try {
    const Tcp::endpoint wanted = Tcp::resolver(state_->io)
                                     .resolve(host, std::to_string(port), Tcp::resolver::passive)
                                     .begin()
                                     ->endpoint();
    state_->acceptor = Tcp::acceptor(state_->io, wanted);
    state_->address = state_->acceptor.local_endpoint();
  } catch (const boost::system::system_error& failure) {
    throw Error("cannot listen on {}, port {}: {}. Give another --host or --port", host, port,
                failure.code().message());
  }
}

HttpListener::~HttpListener() = default;

std::string HttpListener::url() const {
  const asio::ip::address address = state_->address.address();
  const std::string host = address.is_v6() ? "[" + address.to_string() + "]" : address.to_string();
  return fmt::format("http://{}:{}", host, state_->address.port());
}

bool HttpListener::is_loopback() const { return state_->address.address().is_loopback(); }

void HttpListener::run(const Handler& handler, const std::function<bool()>& should_stop) {
  State& server = *state_;
  server.handler = &handler;
  const auto keeps_running = asio::make_work_guard(server.io);
  while (!server.is_stopping || !server.connections.empty()) {
    if (!server.is_stopping && should_stop()) {
      server.is_stopping = true;
      server.acceptor.close();
      log::info("Stopping, once the requests that have arrived are answered.");
    }
    if (!server.is_stopping && !server.is_accepting) server.accept();
    server.io.run_for(tick);
    const SteadyClock::time_point now = SteadyClock::now();
    for (const auto& connection : std::vector(server.connections.begin(), server.connections.end()))
      connection->check_time(now);
  }
}

bool is_ip_address(const std::string& host) {
  ErrorCode failure;
  asio::ip::make_address(host, failure);
  return !failure;
}

std::string machine_name() { return asio::ip::host_name(); }

}  // namespace tolk
