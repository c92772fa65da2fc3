#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/ids.h"
#include "stream/backplane/health.h"

namespace freshet {

enum class Symptom : uint8_t {
  kOtherKey,      // datagrams from the peer's address have this fingerprint
  kOtherVersion,  // or this version
  kOurNumber,     // or our own number, in this run
  kNumberTaken,   // the peer says that another node has our number
};

// Remembers the latest sign of why a peer is not up. One datagram may be garbled, so a sign counts
// only when it has come twice in a row.
class Symptoms {
 public:
  void note(Time now, Symptom symptom, uint64_t detail);
  void clear() { repeated_at_.reset(); }

  // What was wrong after that time, if anything.
  std::optional<PeerState> state_after(Time time) const;

  // The rest of a sentence about the peer, given that there is a state.
  std::string explain(MemberId self) const;

 private:
  std::optional<Symptom> symptom_;
  uint64_t detail_ = 0;
  std::optional<Time> repeated_at_;
};

}  // namespace freshet
