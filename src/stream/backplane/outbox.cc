#include "stream/backplane/outbox.h"

#include <algorithm>
#include <cstring>

namespace freshet {
namespace {

// Enough to spread the cost of a system call, and little enough to stay in the processor's cache.
constexpr size_t kSendAtBytes = 128 << 10;

constexpr size_t kEthernetBytes = 1500;
// Fits a jumbo frame inside a tunnel. Larger ones, as on loopback, save little and lose more.
constexpr size_t kJumboBytes = 8800;

}  // namespace

DatagramOutbox::DatagramOutbox(const BackplaneOptions& options, const ClusterKey& key,
                               Network& network, BackplaneCounters& counters)
    : network_(network),
      counters_(counters),
      usual_bytes_(
          std::clamp(network.datagram_room(), kLeastDatagramBytes, options.datagram_bytes)),
      jumbo_bytes_(network.datagram_room() > kEthernetBytes
                       ? std::min(network.datagram_room(), kJumboBytes)
                       : usual_bytes_),
      datagram_bytes_(usual_bytes_),
      cipher_(key.cipher(options.self, options.run)),
      header_{.fingerprint = key.fingerprint(), .sender = options.self, .run = options.run} {}

void DatagramOutbox::put_report(const NetAddress& to, const PeerReport& report) {
  body_.clear();
  freshet::put_report(body_, report);
  FRESHET_CHECK(sizeof header_ + body_.size() + kTagBytes <= usual_bytes_);
  put_sealed(to, DatagramKind::kReport, body_);
}

void DatagramOutbox::put_beacon(const NetAddress& group) {
  put_sealed(group, DatagramKind::kBeacon, "");
}

void DatagramOutbox::put_jumbo_beacon(const NetAddress& to) {
  if (jumbo_bytes_ == usual_bytes_) return;
  body_.assign(jumbo_bytes_ - sizeof header_ - kTagBytes, 0);
  put_sealed(to, DatagramKind::kJumboBeacon, body_);
}

void DatagramOutbox::put_refusal(const NetAddress& to) {
  const size_t start = used_;
  begin(DatagramKind::kRefusal, sizeof header_);
  queue({&to, 1}, start, sizeof header_);
}

void DatagramOutbox::put_sealed(const NetAddress& to, DatagramKind kind, std::string_view body) {
  const size_t start = used_;
  const auto datagram = begin(kind, sizeof header_ + body.size() + kTagBytes);
  body.copy(datagram.data() + sizeof header_, body.size());
  cipher_->seal(last_number(), datagram, sizeof header_);
  queue({&to, 1}, start, datagram.size());
}

void DatagramOutbox::put_data(std::span<const NetAddress> to, Traffic traffic,
                              std::span<FlowPlace> places, const Outflow& source, uint64_t size) {
  const size_t start = used_;
  const size_t clear_bytes = data_clear_bytes(places.size());
  while (size > 0) {
    const uint64_t body = std::min<uint64_t>(size, body_bytes(places.size()));
    const auto datagram = begin(DatagramKind::kData, clear_bytes + body + kTagBytes);
    write_places(datagram.data() + sizeof header_, traffic, places);
    source.copy({places[0].offset, places[0].offset + body}, datagram.data() + clear_bytes);
    cipher_->seal(last_number(), datagram, clear_bytes);
    for (FlowPlace& place : places) place.offset += body;
    size -= body;
  }
  queue(to, start, datagram_bytes_);
}

std::span<char> DatagramOutbox::begin(DatagramKind kind, size_t size) {
  if (used_ + size > buffer_.size()) buffer_.resize(used_ + size);
  const std::span<char> datagram(buffer_.data() + used_, size);
  used_ += size;
  header_.kind = kind;
  ++header_.number;
  std::memcpy(datagram.data(), &header_, sizeof header_);
  return datagram;
}

void DatagramOutbox::queue(std::span<const NetAddress> to, size_t start, size_t datagram_bytes) {
  const size_t datagrams = (used_ - start + datagram_bytes - 1) / datagram_bytes;
  for (const NetAddress& address : to) {
    queued_.push_back({address, {start, used_}, datagram_bytes});
    counters_.datagrams_sent += datagrams;
    if (address == network_.group()) counters_.datagrams_multicast += datagrams;
  }
  if (used_ >= kSendAtBytes) send();
}

void DatagramOutbox::send() {
  if (queued_.empty()) return;
  bursts_.clear();
  for (const auto& [to, place, datagram_bytes] : queued_) {
    bursts_.push_back({to, {buffer_.data() + place.begin, place.size()}, datagram_bytes});
  }
  network_.send(bursts_);
  queued_.clear();
  used_ = 0;
}

}  // namespace freshet
