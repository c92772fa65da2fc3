#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/network.h"
#include "stream/backplane/outbox.h"
#include "stream/backplane/outflow.h"

namespace freshet {

// A flow that has something to send, and the way to its subscriber.
struct Outlet {
  Outflow* flow = nullptr;
  MemberId subscriber = 0;
  NetAddress address;
  bool multicast = false;
};

// Sends what the windows allow of one kind of traffic. Flows that stand at the same byte of the
// same message share datagrams. One whose window is shut is left behind, and rejoins when it
// catches up.
class FanOut {
 public:
  explicit FanOut(DatagramOutbox& outbox) : outbox_(outbox) {}

  void send(Traffic traffic, std::span<const Outlet> outlets, std::optional<NetAddress> group);

 private:
  // Where a flow's next byte is among all that was published.
  struct Head {
    uint64_t serial = 0;
    uint64_t within = 0;
    const Outlet* outlet = nullptr;

    bool level_with(const Head& other) const {
      return serial == other.serial && within == other.within;
    }
  };

  // Finds the flows that can send, the furthest behind first.
  void find_heads(std::span<const Outlet> outlets);
  uint64_t allowance(std::span<const Head> party) const;
  static uint64_t common_bytes(std::span<const Head> party, uint64_t most);
  uint64_t bytes_before_meeting(std::span<const Head> party, uint64_t most) const;
  void emit(Traffic traffic, std::span<const Head> party, uint64_t size,
            std::optional<NetAddress> group);

  DatagramOutbox& outbox_;
  std::vector<Head> heads_;
};

}  // namespace freshet
