#pragma once

#include <algorithm>
#include <optional>

#include "base/clock.h"
#include "stream/backplane/wire.h"

namespace freshet {

// Knows from echoed time stamps when datagrams last passed both ways, and how long that takes. Each
// side reads only its own stamps, so clocks need not agree.
class Contact {
 public:
  // `echoes_us` says whether the report is meant for our run.
  void on_report(Time now, const PeerReport& report, bool echoes_us, Duration longest_trip) {
    their_stamp_ = report.stamp;
    their_stamp_at_ = now;
    if (!echoes_us) return;
    const Duration trip = now - report.stamp_echo - report.stamp_held;
    const Duration sample = std::clamp(trip, Duration(0), longest_trip);
    round_trip_ = proved_at_ ? (7 * round_trip_ + sample) / 8 : sample;
    proved_at_ = report.stamp_echo;
  }

  void fill(Time now, PeerReport& report) const {
    report.stamp = now;
    report.stamp_echo = their_stamp_;
    report.stamp_held = now - their_stamp_at_;
  }

  bool proved_after(Time time) const { return proved_at_ > time; }
  Duration round_trip() const { return round_trip_; }

 private:
  Time their_stamp_;
  Time their_stamp_at_;
  std::optional<Time> proved_at_;
  Duration round_trip_{};
};

}  // namespace freshet
