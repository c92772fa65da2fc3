#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/network.h"

namespace freshet {

// A machine on the simulated network. Tests usually give it its member's number.
using SimHost = uint32_t;

enum class SimMulticast : uint8_t {
  kOff,      // hosts have no group
  kOn,       // a send to the group reaches all other hosts, each with faults of its own
  kDropped,  // hosts have a group, and nothing sent to it arrives
};

// Chances are for each datagram and receiver.
struct NetworkFaults {
  double loss = 0;
  double duplication = 0;
  double garbling = 0;    // a bit flips, or the end is cut off
  double reordering = 0;  // held back by up to `reorder_delay`
  Duration delay = std::chrono::microseconds(100);
  Duration reorder_delay = std::chrono::milliseconds(5);
  SimMulticast multicast = SimMulticast::kOff;

  size_t link_bytes = 1400;    // hosts' datagram_room
  size_t path_bytes = 65'000;  // a longer datagram is blocked

  // If not zero, each host's way in carries this much, and drops what overflows its queue.
  uint64_t bytes_per_second = 0;
  size_t queue_bytes = 256 << 10;
};

// How often each fault fired.
struct NetworkFaultCounts {
  uint64_t sent = 0;
  uint64_t multicast = 0;
  uint64_t lost = 0;
  uint64_t duplicated = 0;
  uint64_t garbled = 0;
  uint64_t reordered = 0;
  uint64_t blocked = 0;
  uint64_t overflowed = 0;
};

struct SimDatagram {
  SimHost to = 0;
  NetAddress from;
  std::string bytes;
};

// A network in memory. The same seed and calls give the same arrivals. The driver moves time with
// set_now, and hands each datagram from take() to its host's backplane, or drops it if that is
// down.
class SimNetwork {
 public:
  explicit SimNetwork(uint64_t seed);
  ~SimNetwork();

  // Made at first use, and lasts as long as this, through its member's restarts.
  Network& host(SimHost host);

  // What to give Backplane::add_peer.
  static std::string name(SimHost host);

  // May be changed at any time.
  NetworkFaults& faults() { return faults_; }
  const NetworkFaultCounts& counts() const { return counts_; }

  // Partitions add up, and apply to what is sent from now on.
  void block(SimHost from, SimHost to);       // one way
  void split(std::span<const SimHost> side);  // from all other hosts, both ways
  void ring(std::span<const SimHost> order);  // each of these hears only its two neighbours
  void block_multicast(SimHost to);
  void heal();  // ends partitions, and leaves faults() alone

  // The time at which datagrams are sent. It never goes back.
  void set_now(Time now) { now_ = now; }

  // Time::max() if nothing is on its way.
  Time next_arrival() const;

  // The next datagram that has arrived by now.
  std::optional<SimDatagram> take();

 private:
  class Port;
  struct Flight {
    Time arrival;
    uint64_t order = 0;
    SimDatagram datagram;

    // The heap's top is the earliest.
    bool operator<(const Flight& other) const {
      return std::pair(arrival, order) > std::pair(other.arrival, other.order);
    }
  };

  void send(SimHost from, const NetAddress& to, std::string_view bytes);
  void carry(SimHost from, Port& to, std::string_view bytes);
  void launch(Time arrival, SimDatagram datagram);
  bool chance(double probability);

  std::mt19937_64 random_;
  NetworkFaults faults_;
  NetworkFaultCounts counts_;
  Time now_;
  std::map<SimHost, std::unique_ptr<Port>> ports_;
  std::set<std::pair<SimHost, SimHost>> blocked_;
  std::set<SimHost> deaf_to_multicast_;
  std::vector<Flight> flights_;
  uint64_t launched_ = 0;
};

}  // namespace freshet
