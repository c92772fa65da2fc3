#include <fmt/core.h>

#include <utility>

#include "stream/backplane/peer_link.h"

// Where the peer is, whether it can be reached, and why not.
namespace freshet {

void PeerLink::set_name(std::string name) {
  if (name == name_) return;
  name_ = std::move(name);
  added_address_.reset();
  lookup_problem_.clear();
  if (name_.empty()) return;
  renamed_ = true;
  given_up_ = false;
}

void PeerLink::review(Time now, bool heartbeat) {
  const bool renamed = std::exchange(renamed_, false);
  if (renamed) {
    patient_until_ = now + around_.options.silence;
    timer_.hurry();
  }
  update_contact(now);
  if (!name_.empty() && (renamed || (heartbeat && (!up_ || !added_address_)))) look_up();
  const auto before = std::pair(std::exchange(state_, judge(now)), std::exchange(told_up_, up_));
  if (before != std::pair(state_, up_) && (cipher_ || active_))
    around_.listener.on_health(health(now));
}

void PeerLink::look_up() {
  const Result<NetAddress> address = around_.network.resolve(name_);
  if (address.ok()) added_address_ = *address;
  lookup_problem_ = address.ok() ? "" : address.error().message;
}

void PeerLink::update_contact(Time now) {
  up_ = contact_.proved_after(now - around_.options.silence);
  active_ = !name_.empty() || handshake_.alive(now);
  if (up_) patient_until_ = now;
  const bool hopeless = !up_ && now >= patient_until_ && !renamed_;
  if (!std::exchange(given_up_, hopeless) && hopeless) {
    for (Outflow& flow : outflows_) flow.give_up();
  }
}

PeerState PeerLink::judge(Time now) const {
  if (handshake_.rival(now)) return PeerState::kDuplicate;
  if (up_) return PeerState::kUp;
  return symptoms_.state_after(now - around_.options.silence)
      .value_or(given_up_ ? PeerState::kUnreachable : PeerState::kConnecting);
}

std::string PeerLink::problem(Time now) const {
  if (const auto rival = handshake_.rival(now)) {
    return fmt::format("has a duplicate number: the node at {} also calls itself node {}",
                       around_.network.describe(*rival), member_);
  }
  if (state_ != PeerState::kUnreachable) return symptoms_.explain(around_.options.self);
  if (handshake_.last_heard() > now - around_.options.silence / 2) {
    return "is unreachable: it is heard here, but does not hear this node";
  }
  if (!lookup_problem_.empty()) return "is unreachable: " + lookup_problem_;
  if (cipher_) return "is unreachable: it has stopped answering";
  return "is unreachable: it has never answered; check that it runs, and that UDP gets through";
}

PeerHealth PeerLink::health(Time now) const {
  PeerHealth health{
      .member = member_,
      .address = name_.empty() ? around_.network.describe(handshake_.address()) : name_,
      .added = !name_.empty(),
      .state = state_,
      .reachable = up_,
      .multicast = up_ && multicast_.ours_arrive(),
      .last_heard = handshake_.last_heard(),
      .round_trip = contact_.round_trip()};
  if (state_ != PeerState::kUp && state_ != PeerState::kConnecting) {
    health.problem = fmt::format("node {} at {} {}", member_, health.address, problem(now));
  }
  return health;
}

}  // namespace freshet
