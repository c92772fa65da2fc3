#include "gateway/http/server.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <future>
#include <thread>

#include "gateway/http/testing/fake_router.h"

namespace freshet {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

// A blocking client on loopback. Its time-out only ends a test that hangs.
class LoopbackClient {
 public:
  explicit LoopbackClient(uint16_t port) {
    const timeval patience{.tv_sec = 60};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  LoopbackClient(const LoopbackClient&) = delete;
  ~LoopbackClient() { close(socket_); }

  void send(std::string_view bytes) const {
    EXPECT_EQ(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  }

  void request(std::string_view line, std::string_view body = "") const {
    send(fmt::format("{} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{}", line,
                     body.size(), body));
  }

  // Reads until `mark` has come or, with none, until the server closes.
  std::string receive(std::string_view mark = "") const {
    std::string text;
    std::array<char, 4096> bytes{};
    while (mark.empty() || text.find(mark) == std::string::npos) {
      const ssize_t size = recv(socket_, bytes.data(), bytes.size(), 0);
      EXPECT_GE(size, 0);
      if (size <= 0) break;
      text.append(bytes.data(), static_cast<size_t>(size));
    }
    return text;
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

class Serving : public testing::Test {
 protected:
  static constexpr std::string_view kWrite = "POST /v1/spaces/s/actions";
  static constexpr std::string_view kBatch = R"({"actions": []})";
  static constexpr std::string_view kFeed = "GET /v1/spaces/s/changes";

  void start(const HttpLimits& limits = {}) {
    server_ = *HttpServer::listen({"127.0.0.1", 0}, limits);
    port_ = server_->address().port;
    thread_ = std::thread([this] { server_->run(router_, nullptr); });
  }

  void end_server() {
    if (!server_) return;
    server_->stop();
    thread_.join();
    server_.reset();
  }

  void TearDown() override { end_server(); }

  // Sends a write, and gives the reply that the router then owes.
  Reply<WriteAnswer> unanswered_write(const LoopbackClient& client) {
    client.request(kWrite, kBatch);
    return owed_.get_future().get();
  }

  void SetUp() override {
    router_.on_write = [this](Reply<WriteAnswer> reply) { owed_.set_value(std::move(reply)); };
  }

  void wait_until_others_are_closed() const {
    const LoopbackClient client(port_);
    for (int tries = 0; tries < 6000; ++tries) {
      client.request("GET /metrics");
      const std::string metrics = client.receive("# TYPE freshet_http_requests_total");
      if (metrics.find("\nfreshet_http_connections 1\n") != std::string::npos) return;
      std::this_thread::sleep_for(10ms);
    }
    FAIL() << "a connection is still open";
  }

  FakeRouter router_;
  std::promise<Reply<WriteAnswer>> owed_;
  std::unique_ptr<HttpServer> server_;
  uint16_t port_ = 0;
  std::thread thread_;
};

TEST_F(Serving, ATakenPortIsAnError) {
  start();
  EXPECT_THAT(HttpServer::listen(server_->address()).error().message, HasSubstr("in use"));
}

TEST_F(Serving, ALargeBatchDoesNotHoldUpOtherConnections) {
  std::promise<void> entered;
  std::promise<void> released;
  router_.on_write = [&](const Reply<WriteAnswer>& reply) {
    entered.set_value();
    released.get_future().wait();
    reply(WriteAnswer{});
  };
  start();
  const LoopbackClient large(port_);
  const LoopbackClient small(port_);
  large.request(kWrite, std::string(kBatch) + std::string(1 << 20, ' '));
  entered.get_future().wait();
  small.request("GET /v1/health");
  EXPECT_THAT(small.receive("}"), StartsWith("HTTP/1.1 200"));
  released.set_value();
  EXPECT_THAT(large.receive("}}"), StartsWith("HTTP/1.1 200"));
}

TEST_F(Serving, StopAnswersWhatIsInProgressAndClosesTheRest) {
  start();
  const LoopbackClient idle(port_);
  const LoopbackClient writer(port_);
  const Reply<WriteAnswer> reply = unanswered_write(writer);
  server_->stop();
  EXPECT_EQ(idle.receive(), "");
  reply(WriteAnswer{});
  EXPECT_THAT(writer.receive(), AllOf(StartsWith("HTTP/1.1 200"), HasSubstr("Connection: close")));
}

TEST_F(Serving, AReplyMayComeAfterTheServerHasEnded) {
  start({.stall = 100ms, .grace = 0s});
  const LoopbackClient writer(port_);
  const Reply<WriteAnswer> reply = unanswered_write(writer);
  end_server();
  reply(WriteAnswer{});
  EXPECT_EQ(writer.receive(), "");
}

TEST_F(Serving, IdleConnectionsAreClosed) {
  start({.idle = 10ms, .stall = 100ms});
  EXPECT_EQ(LoopbackClient(port_).receive(), "");
}

TEST_F(Serving, AStalledRequestIsTimedOut) {
  start({.stall = 100ms});
  const LoopbackClient client(port_);
  client.send("GET / HTTP/1.1\r\nHo");
  EXPECT_THAT(client.receive(), StartsWith("HTTP/1.1 408"));
}

TEST_F(Serving, ConnectionsPastTheLimitAreToldToRetry) {
  start({.connections = 1});
  const LoopbackClient first(port_);
  EXPECT_THAT(LoopbackClient(port_).receive(),
              AllOf(StartsWith("HTTP/1.1 503"), HasSubstr("Retry-After: 1")));
  first.request("GET /v1/health");
  EXPECT_THAT(first.receive("}"), StartsWith("HTTP/1.1 200"));
}

TEST_F(Serving, AQuietFeedNoticesAClientThatLeftAndEndsWholeOnStop) {
  router_.on_feed = [this](const Reply<FeedAnswer>& reply) {
    if (std::get<FeedQuery>(router_.last).wait == Duration()) reply(FeedAnswer{});
  };
  start();
  {
    const LoopbackClient leaver(port_);
    leaver.request(kFeed);
    EXPECT_THAT(leaver.receive("\n\n\r\n"), EndsWith("\r\n\r\na\r\n: from 0\n\n\r\n"));
  }
  wait_until_others_are_closed();
  const LoopbackClient stayer(port_);
  stayer.request(kFeed);
  stayer.receive("\n\n\r\n");
  server_->stop();
  EXPECT_EQ(stayer.receive(), "0\r\n\r\n");
}

TEST_F(Serving, AFeedThatIsNotReadIsDropped) {
  const FeedAnswer page{{{.what = ChangeEvent{.id = std::string(1 << 20, 'x')}}}};
  router_.on_feed = [page](const Reply<FeedAnswer>& reply) { reply(page); };
  start({.stall = 500ms});
  const LoopbackClient client(port_);
  client.request(kFeed);
  client.receive("event: change");
  wait_until_others_are_closed();
}

}  // namespace
}  // namespace freshet
