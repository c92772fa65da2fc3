#include "stream/host/names.h"

#include <algorithm>

#include "base/text.h"
#include "platform/socket_address.h"

namespace freshet {
namespace {

Status add_peer(std::map<MemberId, std::string>& peers, std::string_view peer) {
  const size_t equals = peer.find('=');
  if (equals == std::string_view::npos) {
    return fail(ErrorKind::kMalformed, "expected NUMBER=HOST:PORT, not {}", quote(peer));
  }
  FRESHET_ASSIGN(const MemberId id, parse_member_id(peer.substr(0, equals)));
  const std::string_view address = peer.substr(equals + 1);
  FRESHET_TRY(check_peer_address(address));
  for (const auto& [other, taken] : peers) {
    if (other == id) return fail(ErrorKind::kMalformed, "node {} is given twice", id);
    if (taken == address) {
      return fail(ErrorKind::kMalformed, "nodes {} and {} have the same address", other, id);
    }
  }
  peers.emplace(id, address);
  return {};
}

}  // namespace

Status check_partition(const StreamSummary& stream, uint64_t partition) {
  if (partition < stream.settings.partitions) return {};
  return fail(ErrorKind::kUnknown, "stream {} has no partition {}; its last is {}",
              quote(stream.name), partition, stream.settings.partitions - 1);
}

Result<MemberId> parse_member_id(std::string_view text) {
  const uint64_t id = parse_whole_number(text).value_or(0);
  if (id >= 1 && id <= kMaxMemberId) return static_cast<MemberId>(id);
  return fail(ErrorKind::kMalformed, "a node's number is from 1 to {}, not {}", kMaxMemberId,
              quote(text));
}

Status check_peer_address(std::string_view address) {
  constexpr size_t kLongestHost = 253;
  const Result<HostAndPort> parts = split_host_and_port(address);
  const auto is_visible = [](unsigned char letter) { return std::isgraph(letter) != 0; };
  if (parts.ok() && parts->port != 0 && parts->host.size() <= kLongestHost &&
      std::ranges::all_of(parts->host, is_visible)) {
    return {};
  }
  return fail(ErrorKind::kMalformed, "expected HOST:PORT, such as 10.0.0.2:7500, not {}",
              quote(address));
}

Result<std::map<MemberId, std::string>> parse_peers(std::string_view text) {
  std::map<MemberId, std::string> peers;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    FRESHET_TRY(add_peer(peers, text.substr(start, end - start)));
    start = end + 1;
  }
  return peers;
}

}  // namespace freshet
