#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"

namespace freshet {

// Fits Ethernet, with room for a tunnel's headers.
inline constexpr size_t kUsualDatagramRoom = 1400;

// Where a datagram comes from or goes to. Only the Network that made it knows what it means.
struct NetAddress {
  std::array<uint8_t, 16> host{};
  uint32_t scope = 0;
  uint16_t port = 0;

  bool operator==(const NetAddress&) const = default;
};

// Datagrams for one address, laid end to end. All but the last are `datagram_bytes` long.
struct Burst {
  NetAddress to;
  std::string_view bytes;
  size_t datagram_bytes = 0;
};

// One member's way of sending datagrams, which may be lost, repeated, reordered or garbled.
// Whoever owns the network hands what arrives to the backplane. No call waits.
class Network {
 public:
  virtual ~Network() = default;

  // What HOST:PORT stands for now. Fails with kBusy while the first look-up is under way. Asking
  // again from time to time follows a name that moves.
  virtual Result<NetAddress> resolve(std::string_view name) = 0;

  // For a person to read.
  virtual std::string describe(const NetAddress& address) const = 0;

  // The address that may reach every member at once, or none if multicast is off.
  virtual std::optional<NetAddress> group() const = 0;

  // The most UDP payload that this member's own link carries in one piece. A path may carry less.
  virtual size_t datagram_room() const { return kUsualDatagramRoom; }

  // What cannot be sent is lost like any other datagram.
  virtual void send(std::span<const Burst> bursts) = 0;
};

}  // namespace freshet
