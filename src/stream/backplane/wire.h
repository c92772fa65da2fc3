#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/ids.h"
#include "stream/backplane/options.h"

// The datagram format, which docs/backplane.md lays out.
namespace freshet {

inline constexpr uint16_t kWireMagic = 0xf5e7;
inline constexpr uint8_t kWireVersion = 1;

enum class DatagramKind : uint8_t {
  kReport = 1,
  kData = 2,
  kBeacon = 3,
  kJumboBeacon = 4,
  kRefusal = 5,
};

// Starts every datagram, in the clear. Later versions must keep its first three fields.
struct [[gnu::packed]] DatagramHeader {
  uint16_t magic = kWireMagic;
  uint8_t version = kWireVersion;
  DatagramKind kind = DatagramKind::kReport;
  uint32_t fingerprint = 0;
  MemberId sender = 0;
  uint64_t run = 0;
  uint64_t number = 0;  // counts the run's datagrams from 1, and is the nonce
};

// A flow is the bytes of one kind of traffic from one member to another, numbered by offset. In it,
// this comes before each message.
struct [[gnu::packed]] MessagePrefix {
  uint32_t size = 0;
  uint64_t stream = 0;
};

// Says where a data datagram's body belongs in the flow to one subscriber.
struct [[gnu::packed]] FlowPlace {
  MemberId subscriber = 0;
  uint64_t offset = 0;
};
inline constexpr size_t kMaxPlaces = 8;

constexpr size_t data_clear_bytes(size_t places) {
  return sizeof(DatagramHeader) + 2 + places * sizeof(FlowPlace);
}

// Writes the clear part of a data datagram that follows the header.
void write_places(char* out, Traffic traffic, std::span<const FlowPlace> places);

struct DataAddress {
  Traffic traffic = Traffic::kUrgent;
  std::optional<uint64_t> offset;  // none if it is only for others
  size_t clear_bytes = 0;
};

// None if the datagram is malformed.
std::optional<DataAddress> read_places(std::string_view datagram, MemberId self);

struct FlowRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t size() const { return end - begin; }
};

// What a receiver has of a flow.
struct FlowReceipt {
  uint64_t received = 0;           // all before this
  uint64_t highest = 0;            // the most that it knows to have been sent
  std::vector<FlowRange> missing;  // the first holes between the two, in order
};

// What a member says to a peer, as its heartbeat and whenever the peer needs to know.
struct PeerReport {
  enum Flag : uint8_t {
    kAsks = 1,            // wants a report back at once
    kAnswer = 2,          // to a run that is not accepted; only the handshake's fields count
    kNumberTaken = 4,     // with kAnswer: another running node has the receiver's number
    kHearsMulticast = 8,  // the receiver's beacons arrive
    kHearsJumbo = 16,     // and so do its jumbo beacons
    kHasReceipts = 32,
  };

  MemberId to = 0;
  uint8_t flags = 0;
  uint64_t challenge = 0;
  uint64_t challenge_echo = 0;
  uint64_t your_run = 0;
  Time stamp;
  Time stamp_echo;
  Duration stamp_held{};  // since the echoed stamp arrived
  uint64_t seen = 0;      // the highest number of a datagram from the receiver
  uint64_t window = 0;
  // Of the flows to the receiver: from where the sender last gave up, to the end of what it sent.
  std::array<FlowRange, kTrafficKinds> offers;
  std::array<FlowReceipt, kTrafficKinds> receipts;

  bool has(Flag flag) const { return (flags & flag) != 0; }
};

// How many holes a receipt may list, for the report to fit a datagram.
size_t max_holes(size_t datagram_bytes);

void put_report(std::string& out, const PeerReport& report);
std::optional<PeerReport> read_report(std::string_view body);

}  // namespace freshet
