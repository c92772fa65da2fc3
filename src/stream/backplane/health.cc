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

std::vector<std::pair<std::string_view, uint64_t>> BackplaneCounters::named() const {
  return {{"datagrams_sent", datagrams_sent},
          {"datagrams_multicast", datagrams_multicast},
          {"datagrams_received", datagrams_received},
          {"bytes_resent", bytes_resent},
          {"gaps", gaps},
          {"garbled", garbled},
          {"foreign", foreign},
          {"wrong_key", wrong_key},
          {"wrong_version", wrong_version},
          {"replayed", replayed}};
}

}  // namespace freshet
