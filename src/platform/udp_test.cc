#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <thread>

#include "platform/name_cache.h"
#include "platform/socket_address.h"
#include "platform/system_clock.h"
#include "platform/udp_network.h"
#include "platform/udp_sender.h"
#include "platform/udp_socket.h"
#include "stream/backplane/backplane.h"

namespace freshet {
namespace {

using std::chrono::milliseconds;
using testing::HasSubstr;

constexpr const char* kAnyLoopbackPort = "127.0.0.1:0";

std::unique_ptr<UdpNetwork> open_udp(const UdpOptions& options) {
  auto opened = UdpNetwork::open(options);
  EXPECT_TRUE(opened.ok()) << opened.error().message;
  return *std::move(opened);
}

std::string why_not_opened(const UdpOptions& options) {
  const auto opened = UdpNetwork::open(options);
  return opened.ok() ? "opened" : opened.error().message;
}

// Joined on loopback only. The port is one that `holder` keeps from other tests.
std::string loopback_group(const UdpNetwork& holder) {
  return fmt::format("239.7.4.0:{}", holder.address().port);
}

template <typename Done>
bool eventually(Done done) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!done()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return true;
}

std::vector<std::string> read_datagrams(UdpNetwork& network, size_t count, const NetAddress& from) {
  std::vector<std::string> read;
  eventually([&] {
    network.receive([&](const NetAddress& source, std::string_view datagram) {
      EXPECT_EQ(source, from);
      read.emplace_back(datagram);
    });
    return read.size() >= count;
  });
  return read;
}

// 70 datagrams of 500 bytes and a short one: more than the kernel takes in one piece.
struct SampleBurst {
  SampleBurst() {
    for (char fill = 0; fill <= 70; ++fill)
      bytes += datagrams.emplace_back(fill < 70 ? 500 : 9, fill);
  }
  std::array<Burst, 1> to(const NetAddress& address) const { return {{{address, bytes, 500}}}; }

  std::vector<std::string> datagrams;
  std::string bytes;
};

TEST(Udp, ABurstArrivesAsItsDatagramsWithOrWithoutOffload) {
  const SampleBurst sample;
  for (const int offloads : {0, 1, 2, 3}) {
    const auto from = open_udp({.listen = kAnyLoopbackPort, .offload = (offloads & 1) != 0});
    const auto to = open_udp({.listen = kAnyLoopbackPort, .offload = (offloads & 2) != 0});
    from->send(sample.to(to->address()));
    EXPECT_EQ(read_datagrams(*to, 71, from->address()), sample.datagrams) << offloads;
  }
}

TEST(Udp, FallsBackWhereTheKernelRefusesToSegment) {
  const SampleBurst sample;
  const auto to = open_udp({.listen = kAnyLoopbackPort});
  const Descriptor socket = *open_udp_socket(*to->resolve(kAnyLoopbackPort), true);
  // The kernel segments only what has a checksum.
  const int on = 1;
  ASSERT_EQ(setsockopt(socket.get(), SOL_SOCKET, SO_NO_CHECK, &on, sizeof on), 0);
  UdpSender sender(socket, true);
  for (int round = 0; round < 2; ++round) {
    sender.send(sample.to(to->address()));
    EXPECT_EQ(read_datagrams(*to, 71, bound_address(socket)), sample.datagrams);
  }
}

TEST(Udp, ABurstThatCannotBeSentDoesNotHoldUpTheNext) {
  const auto network = open_udp({.listen = kAnyLoopbackPort});
  const NetAddress port_zero = *network->resolve(kAnyLoopbackPort);
  network->send(std::array<Burst, 2>{{{port_zero, "lost", 2}, {network->address(), "kept", 9}}});
  EXPECT_THAT(read_datagrams(*network, 1, network->address()), testing::ElementsAre("kept"));
}

TEST(Udp, WorksOverIpv6) {
  const auto opened = UdpNetwork::open({.listen = "[::1]:0"});
  if (!opened.ok()) GTEST_SKIP() << opened.error().message;
  UdpNetwork& network = **opened;
  const SampleBurst sample;
  const std::string name = network.describe(network.address());
  EXPECT_THAT(name, testing::StartsWith("[::1]:"));
  EXPECT_EQ(network.datagram_room() + 20, open_udp({.listen = kAnyLoopbackPort})->datagram_room());
  network.send(sample.to(*network.resolve(name)));
  EXPECT_EQ(read_datagrams(network, 71, network.address()), sample.datagrams);
  EXPECT_THAT(network.resolve("127.0.0.1:1").error().message, HasSubstr("the IPv6 address of"));
}

TEST(Udp, MulticastReachesTheOthersAndNotItsSender) {
  const auto holder = open_udp({.listen = kAnyLoopbackPort});
  const UdpOptions options{.listen = kAnyLoopbackPort, .multicast = loopback_group(*holder)};
  const std::array networks{open_udp(options), open_udp(options), open_udp(options)};
  const SampleBurst sample;
  networks[0]->send(sample.to(*networks[0]->group()));
  EXPECT_EQ(read_datagrams(*networks[1], 71, networks[0]->address()), sample.datagrams);
  EXPECT_EQ(read_datagrams(*networks[2], 71, networks[0]->address()), sample.datagrams);
  EXPECT_EQ(networks[0]->receive([](const NetAddress&, std::string_view) {}), 0);
  EXPECT_FALSE(holder->group());
}

TEST(Udp, BadAddressesAreExplained) {
  for (const char* name : {"", "7400", "127.0.0.1", "127.0.0.1:", ":7400", "127.0.0.1:65536",
                           "127.0.0.1:-1", "127.0.0.1:7x", "::1:7400", "[::1]", "[]:7400"}) {
    EXPECT_THAT(why_not_opened({.listen = name}), HasSubstr("write HOST:PORT")) << name;
  }
  const auto first = open_udp({.listen = kAnyLoopbackPort});
  EXPECT_THAT(why_not_opened({.listen = first->describe(first->address())}),
              HasSubstr("already running"));
  EXPECT_THAT(why_not_opened({.listen = kAnyLoopbackPort, .multicast = "127.0.0.1:7500"}),
              HasSubstr("not a multicast group"));
}

TEST(Udp, WaitEndsAtAWakeOrADatagram) {
  const auto network = open_udp({.listen = kAnyLoopbackPort});
  const auto start = std::chrono::steady_clock::now();
  std::jthread([&] { network->wake(); }).join();
  network->wait(std::chrono::minutes(1));
  const auto woken = std::chrono::steady_clock::now();
  network->wait(milliseconds(20));
  EXPECT_GE(std::chrono::steady_clock::now() - woken, milliseconds(20));
  network->send(SampleBurst().to(network->address()));
  network->wait(std::chrono::minutes(1));
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::minutes(1));
}

TEST(Udp, ResolvesAHostName) {
  const auto network = open_udp({.listen = "localhost:0"});
  ASSERT_TRUE(eventually([&] { return network->resolve("localhost:7").ok(); }));
  EXPECT_EQ(network->describe(*network->resolve("localhost:7")), "127.0.0.1:7");
}

TEST(NameCache, NeverWaitsAndFollowsANameThatMoves) {
  std::promise<void> answer;
  const auto port = std::make_shared<std::atomic<uint16_t>>(1);
  NameCache names(
      [port, answered = answer.get_future().share()](const std::string&) -> Result<NetAddress> {
        answered.wait();
        return NetAddress{.port = *port};
      },
      milliseconds(1));
  EXPECT_EQ(names.get("a").error().kind, ErrorKind::kBusy);
  answer.set_value();
  ASSERT_TRUE(eventually([&] { return names.get("a").ok(); }));
  EXPECT_EQ(names.get("a")->port, 1);
  *port = 2;
  EXPECT_TRUE(eventually([&] { return names.get("a")->port == 2; }));
}

// A backplane with a real socket, cipher and clock.
struct SocketMember final : BackplaneListener {
  SocketMember(MemberId self, const ClusterKey& key, const UdpOptions& options)
      : network(open_udp(options)),
        plane({.self = self, .run = random_run(), .silence = std::chrono::minutes(1)}, key,
              *network, *this) {}

  void on_message(MemberId, uint64_t, std::string_view message) override {
    messages.emplace_back(message);
  }
  void on_gap(MemberId, Traffic, GapCause cause) override { EXPECT_EQ(cause, GapCause::kNewRun); }
  void on_resumed(MemberId, Traffic) override {}
  void on_health(const PeerHealth&) override {}

  void turn(Time now) {
    network->receive([&](const NetAddress& from, std::string_view datagram) {
      if (++arrived % 20 != 0) plane.receive(now, from, datagram);
    });
    plane.flush(now);
  }

  std::unique_ptr<UdpNetwork> network;
  Backplane plane;
  std::vector<std::string> messages;
  uint64_t arrived = 0;
};

void carry_messages_through_loss(const UdpOptions& options) {
  const auto key = *make_cluster_key("a secret of some length");
  std::array<SocketMember, 3> members{{{1, *key, options}, {2, *key, options}, {3, *key, options}}};
  const SystemClock clock;
  const auto run_until = [&](auto done) {
    return eventually([&] {
      for (SocketMember& member : members) member.turn(clock.now());
      return done();
    });
  };
  Backplane& sender = members[0].plane;
  sender.add_peer(2, address_text(members[1].network->address()));
  sender.add_peer(3, fmt::format("localhost:{}", members[2].network->address().port));
  const bool multicast = !options.multicast.empty();
  ASSERT_TRUE(run_until([&] {
    return std::ranges::all_of(sender.health(), [&](const PeerHealth& health) {
      return health.state == PeerState::kUp && health.multicast == multicast;
    });
  }));

  std::vector<std::string> sent;
  for (size_t size = 0; size < (8 << 20); size = 2 * size + 1) {
    sent.emplace_back(size, static_cast<char>(sent.size()));
    sender.publish(Traffic::kLive, 0, std::array<MemberId, 2>{2, 3}, sent.back());
  }
  ASSERT_TRUE(run_until(
      [&] { return sender.backlog(2, Traffic::kLive) + sender.backlog(3, Traffic::kLive) == 0; }));
  EXPECT_TRUE(members[1].messages == sent);
  EXPECT_TRUE(members[2].messages == sent);
  EXPECT_GT(sender.counters().bytes_resent, 0);
  EXPECT_EQ(sender.counters().datagrams_multicast > 50, multicast);
}

TEST(Udp, CarriesTheBackplaneByUnicast) {
  carry_messages_through_loss({.listen = kAnyLoopbackPort});
  carry_messages_through_loss({.listen = kAnyLoopbackPort, .offload = false});
}

TEST(Udp, CarriesTheBackplaneByMulticast) {
  const auto holder = open_udp({.listen = kAnyLoopbackPort});
  carry_messages_through_loss({.listen = kAnyLoopbackPort, .multicast = loopback_group(*holder)});
}

}  // namespace
}  // namespace freshet
