#include <gmock/gmock.h>

#include "serve/client.h"

namespace tolk {
namespace {

const std::string dog_form = "q=The+dog+waits.&target=de";

// Many seconds of work.
std::string long_request() {
  std::string form = "target=de&q=";
  for (int line = 0; line < 40'000; ++line) form += fmt::format("The+dog+{}+waits.+A+bear+runs.%0A", line);
  return request_bytes("POST /translate", form);
}

void expect_dog(const Received& answer) { EXPECT_EQ(answer.json()["translatedText"], "Der Hund wartet."); }

TEST(Connections, AnswerPipelinedRequestsInOrder) {
  const TestServer server;
  Client client(server.port());
  client.send(request_bytes("POST /translate", dog_form) + request_bytes("GET /health"));
  expect_dog(client.receive());
  EXPECT_EQ(client.receive().json()["status"], "ok");
}

TEST(Connections, TakeABodyInChunksOrAfterContinue) {
  const TestServer server;
  Client client(server.port());
  client.send("POST /translate HTTP/1.1\r\nTransfer-Encoding: chunked\r\nExpect: 100-continue\r\n\r\n");
  EXPECT_EQ(client.receive().status, 100);
  for (const char byte : dog_form) client.send(fmt::format("1\r\n{}\r\n", byte));
  client.send("0\r\n\r\n");
  expect_dog(client.receive());
}

TEST(Connections, RefuseWhatIsTooLargeOrNoHttpWithoutWaitingForItsEnd) {
  const TestServer server({.limits = {.body_bytes = 100}});
  const std::vector<std::pair<std::string, int>> requests = {
      {"POST /translate HTTP/1.1\r\nContent-Length: 101\r\n\r\n", 413},
      {"POST /translate HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n65\r\n", 413},
      {request_bytes("POST /translate", std::string(5 << 20, 'a')), 413},
      {"GET /" + std::string(70'000, 'a'), 431},
      {"GET / HTTP/1.1\r\nCookie: " + std::string(70'000, 'a'), 431},
      {"\x16\x03\x01 hello\r\n\r\n", 400},
      {"POST /translate HTTP/1.1\r\nContent-Length: -1\r\n\r\n", 400},
  };
  for (const auto& [bytes, status] : requests) {
    Client client(server.port());
    client.send(bytes);
    EXPECT_EQ(client.receive().status, status) << bytes.substr(0, 70);
    EXPECT_EQ(client.receive().status, 0);
  }
  expect_dog(server.ask("POST /translate", dog_form + std::string(100 - dog_form.size(), '&')));
}

TEST(Connections, EndWhenIdleOrSlow) {
  const TestServer server({.limits = {.idle_seconds = 0.5}});
  Client idle(server.port());
  Client slow(server.port());
  slow.send("POST /translate HTTP/1.1\r\nContent-Length: 9\r\n\r\nq=");
  EXPECT_EQ(slow.receive().status, 408);
  EXPECT_EQ(idle.receive().status, 0);
}

TEST(Connections, AClientThatLeavesCancelsItsWork) {
  TestServer server;
  {
    const Client client(server.port());
    client.send(long_request());
    expect_dog(server.ask("POST /translate", dog_form));
  }
  expect_dog(server.ask("POST /translate", dog_form));
  server.await_log("/translate cancelled");
}

TEST(Connections, StoppingFinishesWhatHasBegunToArrive) {
  TestServer server;
  Client idle(server.port());
  Client client(server.port());
  const std::string request = request_bytes("POST /translate", dog_form);
  client.send(request_bytes("GET /health") + request.substr(0, 20));
  EXPECT_EQ(client.receive().status, 200);
  server.ask_to_stop();
  EXPECT_EQ(idle.receive().status, 0);
  EXPECT_THROW(Client{server.port()}, std::runtime_error);
  client.send(request.substr(20));
  const Received answer = client.receive();
  expect_dog(answer);
  EXPECT_THAT(answer.head, testing::HasSubstr("Connection: close"));
}

}  // namespace
}  // namespace tolk
