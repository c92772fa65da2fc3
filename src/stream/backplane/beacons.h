#pragma once

#include <cstdint>

#include "base/clock.h"

namespace freshet {

// Whether a way of sending works between us and a peer. Each side sends a beacon that way at every
// heartbeat, and says in its reports whether the other's arrive.
class Beacons {
 public:
  // Returns false if it is not news.
  bool on_beacon(Time now, uint64_t number, Duration heartbeat) {
    if (number <= seen_) return false;
    seen_ = number;
    // Two in a row may be lost by chance.
    arrive_until_ = now + heartbeat * 7 / 2;
    return true;
  }
  bool theirs_arrive(Time now) const { return now < arrive_until_; }

  void on_report(bool ours_arrive) { ours_arrive_ = ours_arrive; }
  bool ours_arrive() const { return ours_arrive_; }

  // For a new run of the peer, whose datagrams up to `seen` are old.
  void restart(uint64_t seen) {
    *this = {};
    seen_ = seen;
  }

 private:
  uint64_t seen_ = 0;
  Time arrive_until_;
  bool ours_arrive_ = false;
};

}  // namespace freshet
