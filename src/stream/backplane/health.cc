#include "stream/backplane/health.h"

#include "base/check.h"

namespace freshet {

std::string_view peer_state_name(PeerState state) {
  switch (state) {
    case PeerState::kConnecting: return "connecting";
    case PeerState::kUp: return "up";
    case PeerState::kUnreachable: return "unreachable";
    case PeerState::kWrongKey: return "wrong key";
    case PeerState::kWrongVersion: return "wrong version";
    case PeerState::kDuplicate: return "duplicate number";
  }
  FRESHET_UNREACHABLE();
}

}  // namespace freshet
