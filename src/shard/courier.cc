#include "shard/courier.h"

#include <algorithm>

namespace freshet {
namespace {

// Bounds what waits in a receiver's queue.
constexpr uint64_t kWindow = 2048;
// Bounds how long its requests wait for one parcel.
constexpr size_t kMostMailInAParcel = 64;
constexpr Duration kResendAfter = std::chrono::milliseconds(250);

}  // namespace

Courier::Courier(ShardId shard, const Work& work) : shard_(shard) {
  written(0, work);
  durable(0);
}

void Courier::written(Position end, const Work& work) {
  for (const auto& [id, peer] : work.peers) {
    const Counts counts{peer.sent(), peer.received};
    if (std::exchange(routes_[id].written, counts) != counts)
      unsynced_.push_back({end, id, counts});
  }
}

void Courier::durable(Position end) {
  for (; !unsynced_.empty() && unsynced_.front().end <= end; unsynced_.pop_front()) {
    routes_[unsynced_.front().peer].durable = unsynced_.front().counts;
  }
}

void Courier::collect(const Work& work, Time now, std::vector<Parcel>& parcels) {
  for (const auto& [id, peer] : work.peers) {
    Route& route = routes_[id];
    const bool progressed =
        std::exchange(route.acknowledged, peer.acknowledged) != peer.acknowledged;
    if (progressed || now >= route.resend_at) route.resend_at = Time::max();
    // With no progress in all that time, it starts again from the first that is unacknowledged.
    if (!progressed && route.resend_at == Time::max()) route.forwarded = peer.acknowledged;
    route.forwarded = std::max(route.forwarded, peer.acknowledged);

    Parcel parcel{shard_, id, route.durable.received, route.forwarded};
    for (; route.forwarded < std::min(route.durable.sent, peer.acknowledged + kWindow);
         ++route.forwarded) {
      if (parcel.mail.size() == kMostMailInAParcel)
        parcels.push_back(
            std::exchange(parcel, {shard_, id, parcel.acknowledged, route.forwarded}));
      parcel.mail.push_back(peer.unacknowledged[route.forwarded - peer.acknowledged]);
    }
    if (route.forwarded > peer.acknowledged)
      route.resend_at = std::min(route.resend_at, now + kResendAfter);
    if (std::exchange(route.told, parcel.acknowledged) != parcel.acknowledged ||
        !parcel.mail.empty()) {
      parcels.push_back(std::move(parcel));
    }
  }
}

Time Courier::next_due() const {
  Time due = Time::max();
  for (const auto& [id, route] : routes_) due = std::min(due, route.resend_at);
  return due;
}

}  // namespace freshet
