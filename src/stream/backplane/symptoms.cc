#include "stream/backplane/symptoms.h"

#include <fmt/core.h>

#include "base/check.h"
#include "stream/backplane/wire.h"

namespace freshet {

void Symptoms::note(Time now, Symptom symptom, uint64_t detail) {
  repeated_at_ = symptom == symptom_ && detail == detail_ ? std::optional(now) : std::nullopt;
  symptom_ = symptom;
  detail_ = detail;
}

std::optional<PeerState> Symptoms::state_after(Time time) const {
  if (repeated_at_ <= time) return std::nullopt;
  if (symptom_ == Symptom::kOtherKey) return PeerState::kWrongKey;
  if (symptom_ == Symptom::kOtherVersion) return PeerState::kWrongVersion;
  return PeerState::kDuplicate;
}

std::string Symptoms::explain(MemberId self) const {
  switch (*symptom_) {
    case Symptom::kOtherKey:
      return "has the wrong key, or this node has: give every node the same cluster key";
    case Symptom::kOtherVersion:
      return fmt::format("speaks the wrong version of the protocol, {} where this node speaks {}",
                         detail_, kWireVersion);
    case Symptom::kOurNumber:
      return fmt::format("has a duplicate number: it calls itself node {}, as this node does",
                         self);
    case Symptom::kNumberTaken:
      return fmt::format("says that this node has a duplicate number: another node {} is running",
                         self);
  }
  FRESHET_UNREACHABLE();
}

}  // namespace freshet
