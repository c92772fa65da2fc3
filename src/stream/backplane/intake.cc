#include "stream/backplane/intake.h"

namespace freshet {
namespace {

constexpr size_t kMostRefusals = 8;  // in one flush

}  // namespace

void DatagramIntake::take(Time now, const NetAddress& from, std::string_view datagram) {
  ByteReader reader(datagram);
  const auto header = reader.fixed<DatagramHeader>();
  // Our own multicast comes back.
  if (header.run == around_.options.run && header.sender == around_.options.self) return;
  ++around_.counters.datagrams_received;
  const Fault fault =
      reader.ok() ? sort({now, from, header, datagram}) : &BackplaneCounters::garbled;
  if (fault != nullptr) ++(around_.counters.*fault);
}

DatagramIntake::Fault DatagramIntake::sort(const Arrival& arrival) {
  const DatagramHeader& header = arrival.header;
  if (header.magic != kWireMagic) return &BackplaneCounters::foreign;
  if (header.version != kWireVersion) {
    refuse(arrival, Symptom::kOtherVersion, header.version);
    return &BackplaneCounters::wrong_version;
  }
  if (header.fingerprint != fingerprint_) {
    refuse(arrival, Symptom::kOtherKey, header.fingerprint);
    return &BackplaneCounters::wrong_key;
  }
  if (header.sender == around_.options.self) {
    note(arrival, Symptom::kOurNumber, header.run);
    return &BackplaneCounters::foreign;
  }
  if (header.run == 0) return &BackplaneCounters::garbled;
  switch (header.kind) {
    case DatagramKind::kReport: return take_report(arrival);
    case DatagramKind::kData: return take_data(arrival);
    case DatagramKind::kBeacon:
    case DatagramKind::kJumboBeacon: return take_beacon(arrival);
    default: return &BackplaneCounters::garbled;
  }
}

DatagramIntake::Fault DatagramIntake::take_report(const Arrival& arrival) {
  const DatagramHeader& header = arrival.header;
  const MemberId sender = header.sender;
  const PeerLink* accepted = accepted_link(header);
  const auto body = accepted
                        ? open(arrival, *accepted->cipher(header.run), sizeof header)
                        : open(arrival, *around_.key.cipher(sender, header.run), sizeof header);
  const auto report = body ? read_report(*body) : std::nullopt;
  if (!report) return &BackplaneCounters::garbled;
  if (report->to != around_.options.self) return &BackplaneCounters::foreign;

  PeerLink& link = links_.try_emplace(sender, sender, around_).first->second;
  const bool news = link.on_report(arrival.now, arrival.from, header, *report);
  return news ? nullptr : &BackplaneCounters::replayed;
}

DatagramIntake::Fault DatagramIntake::take_data(const Arrival& arrival) {
  const auto address = read_places(arrival.datagram, around_.options.self);
  if (!address) return &BackplaneCounters::garbled;
  if (!address->offset) return nullptr;  // multicast, for other subscribers
  PeerLink* link = accepted_link(arrival.header);
  if (link == nullptr) return &BackplaneCounters::replayed;
  const auto body = open(arrival, *link->cipher(arrival.header.run), address->clear_bytes);
  if (!body) return &BackplaneCounters::garbled;
  const bool news = link->on_data(arrival.now, arrival.header.number, *address, *body);
  return news ? nullptr : &BackplaneCounters::replayed;
}

DatagramIntake::Fault DatagramIntake::take_beacon(const Arrival& arrival) {
  PeerLink* link = accepted_link(arrival.header);
  if (link == nullptr) return &BackplaneCounters::replayed;
  if (!open(arrival, *link->cipher(arrival.header.run), sizeof arrival.header)) {
    return &BackplaneCounters::garbled;
  }
  const bool news = link->on_beacon(arrival.now, arrival.header);
  return news ? nullptr : &BackplaneCounters::replayed;
}

// A refusal is never longer than what it answers, and is not itself answered.
void DatagramIntake::refuse(const Arrival& arrival, Symptom symptom, uint64_t detail) {
  note(arrival, symptom, detail);
  if (arrival.header.kind == DatagramKind::kReport && refused_.size() < kMostRefusals) {
    refused_.push_back(arrival.from);
  }
}

void DatagramIntake::note(const Arrival& arrival, Symptom symptom, uint64_t detail) {
  for (auto& [member, link] : links_) {
    if (link.added_at(arrival.from)) link.note(arrival.now, symptom, detail);
  }
}

void DatagramIntake::send_refusals() {
  for (const NetAddress& caller : refused_) around_.outbox.put_refusal(caller);
  refused_.clear();
}

PeerLink* DatagramIntake::accepted_link(const DatagramHeader& header) {
  const auto found = links_.find(MemberId{header.sender});
  return found != links_.end() && found->second.cipher(header.run) ? &found->second : nullptr;
}

std::optional<std::string_view> DatagramIntake::open(const Arrival& arrival, Cipher& cipher,
                                                     size_t clear_bytes) {
  if (arrival.datagram.size() < clear_bytes + kTagBytes) return std::nullopt;
  const size_t size = arrival.datagram.size() - clear_bytes - kTagBytes;
  if (body_.size() < size) body_.resize(size);
  if (!cipher.open(arrival.header.number, arrival.datagram, clear_bytes, body_.data())) {
    return std::nullopt;
  }
  return std::string_view(body_.data(), size);
}

}  // namespace freshet
