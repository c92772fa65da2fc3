#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/ids.h"

namespace freshet {

enum class PeerState : uint8_t {
  kConnecting,  // just added
  kUp,          // each hears the other
  kUnreachable,
  kWrongKey,
  kWrongVersion,
  kDuplicate,  // two running nodes have its number, or it knows another node by ours
};

// "connecting", "up", "unreachable", "wrong key", "wrong version" or "duplicate number".
std::string_view peer_state_name(PeerState state);

struct PeerHealth {
  MemberId member = 0;
  std::string address;  // as it was added, or else where it was heard from
  bool added = false;   // false for a stranger: a node that has the key and made itself heard
  PeerState state = PeerState::kConnecting;
  std::string problem;     // a sentence for the log and for status; empty if connecting or up
  bool reachable = false;  // it is up, or has a duplicate and works all the same
  bool multicast = false;  // our multicast reaches it
  std::optional<Time> last_heard;
  Duration round_trip{};
};

struct BackplaneCounters {
  uint64_t datagrams_sent = 0;
  uint64_t datagrams_multicast = 0;  // of those sent
  uint64_t datagrams_received = 0;
  uint64_t bytes_resent = 0;
  uint64_t gaps = 0;  // that could not be filled

  // Datagrams dropped, of those received.
  uint64_t garbled = 0;
  uint64_t foreign = 0;  // not Freshet's, or meant for a node of another number
  uint64_t wrong_key = 0;
  uint64_t wrong_version = 0;
  uint64_t replayed = 0;  // seen before, overtaken, or from a run not proved to be the present one

  // Each of the above, by its name.
  std::vector<std::pair<std::string_view, uint64_t>> named() const;
};

}  // namespace freshet
