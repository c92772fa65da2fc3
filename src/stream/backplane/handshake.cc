#include "stream/backplane/handshake.h"

#include <utility>

namespace freshet {

bool Handshake::consider(Time now, uint64_t run, const NetAddress& from, bool from_added_address,
                         const PeerReport& report) {
  if (report.challenge_echo != challenge_) return false;
  if (alive(now) && from != address_ && !from_added_address) {
    if (!rival_ || now - rival_->last_heard >= options_.silence) rival_ = {.first_heard = now};
    rival_->address = from;
    rival_->last_heard = now;
    return false;
  }
  run_ = run;
  ++challenge_;
  rival_.reset();
  return true;
}

bool Handshake::on_report(Time now, const NetAddress& from, const PeerReport& report) {
  address_ = from;
  last_heard_ = now;
  return std::exchange(their_challenge_, report.challenge) != report.challenge;
}

std::optional<NetAddress> Handshake::rival(Time now) const {
  if (!rival_ || now - rival_->last_heard >= options_.silence) return std::nullopt;
  // A node that merely moved leaves its last datagrams behind, but does not go on sending them.
  if (last_heard_ < rival_->first_heard + 2 * options_.heartbeat) return std::nullopt;
  return rival_->address;
}

void Handshake::fill(PeerReport& report) const {
  report.challenge = challenge_;
  report.challenge_echo = their_challenge_;
  report.your_run = run_;
}

}  // namespace freshet
