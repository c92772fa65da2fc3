#pragma once

#include <cstdint>
#include <string_view>

#include "base/ids.h"
#include "stream/backplane/health.h"
#include "stream/backplane/options.h"

namespace freshet {

enum class GapCause : uint8_t {
  kNewRun,  // first contact since the sender started, or since this member did
  kPassed,  // this member was too slow or out of reach, and the sender's cache has moved on
};

// The layer above. It is called only from within Backplane::receive and Backplane::flush, and may
// call anything on the backplane but those two.
class BackplaneListener {
 public:
  virtual ~BackplaneListener() = default;

  // Messages of one sender and kind of traffic come in the order published, whatever their
  // streams, at most once, and with none left out unless on_gap says so. `message` lasts for the
  // call. The sender has the key, but may be a stranger.
  virtual void on_message(MemberId sender, uint64_t stream, std::string_view message) = 0;

  // Messages may be missing at this point of the order, and will never come. With kNewRun it is
  // called for each kind of traffic before the run's first message; no earlier run is heard again.
  virtual void on_gap(MemberId sender, Traffic traffic, GapCause cause) = 0;

  // The sender's side of on_gap: `subscriber` may have missed messages of ours, and gets those
  // published from now on. This is the moment to publish standing state again.
  virtual void on_resumed(MemberId subscriber, Traffic traffic) = 0;

  // The peer's state has changed, or whether it is reachable.
  virtual void on_health(const PeerHealth& health) = 0;
};

}  // namespace freshet
