#include "stream/backplane/fan_out.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace freshet {
namespace {

// About what the kernel takes in one piece.
constexpr size_t kBurstBodyBytes = 60'000;

}  // namespace

void FanOut::send(Traffic traffic, std::span<const Outlet> outlets,
                  std::optional<NetAddress> group) {
  for (find_heads(outlets); !heads_.empty(); find_heads(outlets)) {
    size_t level = 1;
    while (level < std::min(heads_.size(), kMaxPlaces) && heads_[level].level_with(heads_[0])) {
      ++level;
    }
    std::span<Head> party(heads_.data(), level);
    uint64_t size = common_bytes(party, allowance(party));
    // Rather than share a short datagram, fill one with what else this subscriber is to get.
    if (size < std::min<uint64_t>(outbox_.body_bytes(level), party[0].outlet->flow->unsent())) {
      party = party.first(1);
      size = allowance(party);
    }
    size = bytes_before_meeting(party, size);

    const auto rest = std::partition(party.begin(), party.end(),
                                     [](const Head& head) { return head.outlet->multicast; });
    const size_t by_group = group && rest - party.begin() > 1 ? rest - party.begin() : 0;
    emit(traffic, party.first(by_group), size, group);
    emit(traffic, party.subspan(by_group), size, std::nullopt);
  }
}

void FanOut::find_heads(std::span<const Outlet> outlets) {
  heads_.clear();
  for (const Outlet& outlet : outlets) {
    const Outflow& flow = *outlet.flow;
    if (flow.unsent() == 0 || flow.room() == 0) continue;
    const auto slot = flow.slot_at(flow.sent());
    heads_.push_back({slot->message->serial, flow.sent() - slot->offset, &outlet});
  }
  std::sort(heads_.begin(), heads_.end(), [](const Head& a, const Head& b) {
    return std::tie(a.serial, a.within, a.outlet) < std::tie(b.serial, b.within, b.outlet);
  });
}

uint64_t FanOut::allowance(std::span<const Head> party) const {
  uint64_t room = kBurstBodyBytes;
  for (const Head& head : party) room = std::min(room, head.outlet->flow->room());
  const uint64_t body = outbox_.body_bytes(party.size());
  return std::min((room + body - 1) / body * body, party[0].outlet->flow->unsent());
}

uint64_t FanOut::common_bytes(std::span<const Head> party, uint64_t most) {
  const Outflow& lead = *party[0].outlet->flow;
  for (const Head& head : party.subspan(1)) {
    const Outflow& flow = *head.outlet->flow;
    auto theirs = flow.slot_at(flow.sent());
    uint64_t common = 0;
    for (auto ours = lead.slot_at(lead.sent()); common < most; ++ours, ++theirs) {
      if (theirs == flow.slots_end() || theirs->message != ours->message) break;
      common = ours->end() - lead.sent();
    }
    most = std::min(most, common);
  }
  return most;
}

// A party stops where another flow stands, and a flow by itself also at a large shared message.
uint64_t FanOut::bytes_before_meeting(std::span<const Head> party, uint64_t most) const {
  const Outflow& lead = *party[0].outlet->flow;
  const uint64_t start = lead.sent();
  for (auto slot = lead.slot_at(start); slot != lead.slots_end(); ++slot) {
    if (slot->offset >= start + most) break;
    const CachedMessage& message = *slot->message;
    if (!message.shared) continue;
    const bool large = message.bytes.size() >= outbox_.body_bytes(1);
    if (party.size() == 1 && large && slot->offset > start) return slot->offset - start;
    for (const Head& other : heads_) {
      const uint64_t meeting = slot->offset + other.within;
      if (other.serial == message.serial && meeting > start) return std::min(most, meeting - start);
    }
  }
  return most;
}

void FanOut::emit(Traffic traffic, std::span<const Head> party, uint64_t size,
                  std::optional<NetAddress> group) {
  if (party.empty()) return;
  std::array<FlowPlace, kMaxPlaces> places;
  std::array<NetAddress, kMaxPlaces> addresses;
  for (size_t i = 0; i < party.size(); ++i) {
    const Outlet& outlet = *party[i].outlet;
    places[i] = {outlet.subscriber, outlet.flow->sent()};
    addresses[i] = group.value_or(outlet.address);
  }
  outbox_.put_data({addresses.data(), group ? 1 : party.size()}, traffic,
                   {places.data(), party.size()}, *party[0].outlet->flow, size);
  for (const Head& head : party) head.outlet->flow->on_sent(size, outbox_.last_number());
}

}  // namespace freshet
