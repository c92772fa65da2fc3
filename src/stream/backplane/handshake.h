#pragma once

#include <cstdint>
#include <optional>

#include "base/network.h"
#include "stream/backplane/options.h"
#include "stream/backplane/wire.h"

namespace freshet {

// Decides which run of a peer to listen to. A run is accepted once it has echoed a challenge made
// after the last one was accepted, which no recording can do. While the accepted run is alive, one
// at another address is a rival, unless that is the address that the peer was added with.
class Handshake {
 public:
  explicit Handshake(const BackplaneOptions& options)
      : options_(options), challenge_(options.run + 1) {}

  // Zero before the first.
  uint64_t run() const { return run_; }
  const NetAddress& address() const { return address_; }
  std::optional<Time> last_heard() const { return last_heard_; }
  bool alive(Time now) const { return last_heard_ && now - *last_heard_ < options_.silence; }

  // Looks at a report of a run other than run(), and returns whether to accept that run.
  bool consider(Time now, uint64_t run, const NetAddress& from, bool from_added_address,
                const PeerReport& report);

  // Takes a new report of the accepted run. Returns whether it has a challenge not yet echoed.
  bool on_report(Time now, const NetAddress& from, const PeerReport& report);

  // Where another node of the same number runs beside the accepted one.
  std::optional<NetAddress> rival(Time now) const;

  void fill(PeerReport& report) const;

 private:
  struct Rival {
    NetAddress address;
    Time first_heard;
    Time last_heard;
  };

  const BackplaneOptions& options_;
  uint64_t challenge_;
  uint64_t their_challenge_ = 0;
  uint64_t run_ = 0;
  NetAddress address_;
  std::optional<Time> last_heard_;
  std::optional<Rival> rival_;
};

}  // namespace freshet
