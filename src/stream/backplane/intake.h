#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stream/backplane/peer_link.h"
#include "stream/backplane/wire.h"

namespace freshet {

using PeerLinks = std::map<MemberId, PeerLink>;

// Checks each datagram that arrives, and gives it to its sender's link or counts why not.
class DatagramIntake {
 public:
  DatagramIntake(const LinkSurroundings& around, PeerLinks& links)
      : around_(around), links_(links), fingerprint_(around.key.fingerprint()) {}

  void take(Time now, const NetAddress& from, std::string_view datagram);

  // Tells callers with another key or version so. They would otherwise see only silence.
  void send_refusals();

 private:
  struct Arrival {
    Time now;
    const NetAddress& from;
    DatagramHeader header;
    std::string_view datagram;
  };
  // The counter of a dropped datagram, or null.
  using Fault = uint64_t BackplaneCounters::*;

  Fault sort(const Arrival& arrival);
  Fault take_report(const Arrival& arrival);
  Fault take_data(const Arrival& arrival);
  Fault take_beacon(const Arrival& arrival);
  void refuse(const Arrival& arrival, Symptom symptom, uint64_t detail);
  void note(const Arrival& arrival, Symptom symptom, uint64_t detail);

  // Null unless the datagram claims to be of a run that is accepted.
  PeerLink* accepted_link(const DatagramHeader& header);
  std::optional<std::string_view> open(const Arrival& arrival, Cipher& cipher, size_t clear_bytes);

  LinkSurroundings around_;
  PeerLinks& links_;
  uint32_t fingerprint_;
  std::vector<NetAddress> refused_;
  std::string body_;
};

}  // namespace freshet
