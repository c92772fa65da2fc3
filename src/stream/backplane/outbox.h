#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/network.h"
#include "stream/backplane/cluster_key.h"
#include "stream/backplane/health.h"
#include "stream/backplane/options.h"
#include "stream/backplane/outflow.h"
#include "stream/backplane/wire.h"

namespace freshet {

// Numbers and seals datagrams, and hands them to the network many at a time.
class DatagramOutbox {
 public:
  DatagramOutbox(const BackplaneOptions& options, const ClusterKey& key, Network& network,
                 BackplaneCounters& counters);

  void put_report(const NetAddress& to, const PeerReport& report);
  void put_beacon(const NetAddress& group);
  // Does nothing unless the link has jumbo frames.
  void put_jumbo_beacon(const NetAddress& to);
  void put_refusal(const NetAddress& to);

  // Cuts `size` bytes of `source` into datagrams, which are sealed once and go to each address.
  // The first place is that in `source`. Moves the places past the bytes.
  void put_data(std::span<const NetAddress> to, Traffic traffic, std::span<FlowPlace> places,
                const Outflow& source, uint64_t size);

  // Chooses the size of data datagrams from now on.
  void use_jumbo(bool jumbo) { datagram_bytes_ = jumbo ? jumbo_bytes_ : usual_bytes_; }
  size_t usual_bytes() const { return usual_bytes_; }

  // How much of a flow one datagram holds.
  size_t body_bytes(size_t places) const {
    return datagram_bytes_ - data_clear_bytes(places) - kTagBytes;
  }

  uint64_t last_number() const { return header_.number; }

  void send();

 private:
  struct Queued {
    NetAddress to;
    FlowRange place;  // in the buffer
    size_t datagram_bytes = 0;
  };

  // Makes room for the next datagram, and writes its header.
  std::span<char> begin(DatagramKind kind, size_t size);
  void put_sealed(const NetAddress& to, DatagramKind kind, std::string_view body);
  // Addresses the datagrams from `start` on.
  void queue(std::span<const NetAddress> to, size_t start, size_t datagram_bytes);

  Network& network_;
  BackplaneCounters& counters_;
  size_t usual_bytes_;
  size_t jumbo_bytes_;
  size_t datagram_bytes_;
  std::unique_ptr<Cipher> cipher_;
  DatagramHeader header_;
  std::vector<char> buffer_;  // never shrinks, to save clearing it
  size_t used_ = 0;
  std::vector<Queued> queued_;
  std::vector<Burst> bursts_;
  std::string body_;
};

}  // namespace freshet
