#include "stream/backplane/outbox.h"

#include <algorithm>
#include <cstring>

namespace freshet {
namespace {

// Enough to spread the cost of a system call, and little enough to stay in the processor's cache.
constexpr size_t kSendAtBytes = 128 << 10;

}  // namespace

DatagramOutbox::DatagramOutbox(const BackplaneOptions& options, const ClusterKey& key,
                               Network& network, BackplaneCounters& counters)
    : network_(network),
      counters_(counters),
      datagram_bytes_(options.datagram_bytes),
      cipher_(key.cipher(options.self, options.run)),
      header_{.fingerprint = key.fingerprint(), .sender = options.self, .run = options.run} {}

void DatagramOutbox::put_report(const NetAddress& to, const PeerReport& report) {
  body_.clear();
  freshet::put_report(body_, report);
  const size_t start = used_;
  const auto datagram = begin(DatagramKind::kReport, sizeof header_ + body_.size() + kTagBytes);
  FRESHET_CHECK(datagram.size() <= datagram_bytes_);
  body_.copy(datagram.data() + sizeof header_, body_.size());
  cipher_->seal(last_number(), datagram, sizeof header_);
  queue({&to, 1}, start);
}

void DatagramOutbox::put_beacon(const NetAddress& group) {
  const size_t start = used_;
  const auto datagram = begin(DatagramKind::kBeacon, sizeof header_ + kTagBytes);
  cipher_->seal(last_number(), datagram, sizeof header_);
  queue({&group, 1}, start);
}

void DatagramOutbox::put_refusal(const NetAddress& to) {
  const size_t start = used_;
  begin(DatagramKind::kRefusal, sizeof header_);
  queue({&to, 1}, start);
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
  queue(to, start);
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

void DatagramOutbox::queue(std::span<const NetAddress> to, size_t start) {
  const size_t datagrams = (used_ - start + datagram_bytes_ - 1) / datagram_bytes_;
  for (const NetAddress& address : to) {
    queued_.push_back({address, {start, used_}});
    counters_.datagrams_sent += datagrams;
    if (address == network_.group()) counters_.datagrams_multicast += datagrams;
  }
  if (used_ >= kSendAtBytes) send();
}

void DatagramOutbox::send() {
  if (queued_.empty()) return;
  bursts_.clear();
  for (const auto& [to, place] : queued_) {
    bursts_.push_back({to, {buffer_.data() + place.begin, place.size()}, datagram_bytes_});
  }
  network_.send(bursts_);
  queued_.clear();
  used_ = 0;
}

}  // namespace freshet
