#include "platform/udp_sender.h"

#include <netinet/udp.h>

#include <algorithm>
#include <cstring>

namespace freshet {
namespace {

// The kernel's limits on one send with GSO.
constexpr size_t kMostSegments = 64;
constexpr size_t kMostSegmentedBytes = 65'000;

constexpr size_t kMessagesPerCall = 64;

// A kernel that lacks it would ignore the request, and send a burst as one datagram.
bool kernel_has_gso(int socket) {
  const int none = 0;
  return setsockopt(socket, SOL_UDP, UDP_SEGMENT, &none, sizeof none) == 0;
}

bool is_segmented(const Burst& burst) { return burst.bytes.size() > burst.datagram_bytes; }

}  // namespace

UdpSender::UdpSender(const Descriptor& socket, bool offload)
    : socket_(socket.get()), offload_(offload && kernel_has_gso(socket_)) {}

void UdpSender::send(std::span<const Burst> bursts) {
  parcels_.clear();
  for (const Burst& burst : bursts) cut(burst, offload_, parcels_);
  transmit(parcels_);
}

void UdpSender::cut(const Burst& burst, bool offload, std::vector<Parcel>& parcels) {
  const size_t fit = kMostSegmentedBytes / burst.datagram_bytes;
  const size_t step =
      burst.datagram_bytes * std::clamp<size_t>(fit, 1, offload ? kMostSegments : 1);
  for (size_t at = 0; at < burst.bytes.size(); at += step) {
    parcels.push_back({{burst.to, burst.bytes.substr(at, step), burst.datagram_bytes}});
  }
}

msghdr UdpSender::describe(Parcel& parcel) {
  const Burst& burst = parcel.burst;
  parcel.to = to_socket_address(burst.to);
  parcel.bytes = {const_cast<char*>(burst.bytes.data()), burst.bytes.size()};
  msghdr message{.msg_name = &parcel.to,
                 .msg_namelen = parcel.to.size(),
                 .msg_iov = &parcel.bytes,
                 .msg_iovlen = 1};
  if (is_segmented(burst)) {
    message.msg_control = parcel.control.data();
    message.msg_controllen = parcel.control.size();
    const auto size = static_cast<uint16_t>(burst.datagram_bytes);
    cmsghdr* control = CMSG_FIRSTHDR(&message);
    *control = {.cmsg_len = CMSG_LEN(sizeof size), .cmsg_level = SOL_UDP, .cmsg_type = UDP_SEGMENT};
    std::memcpy(CMSG_DATA(control), &size, sizeof size);
  }
  return message;
}

bool UdpSender::transmit(std::vector<Parcel>& parcels) {
  bool all_went = true;
  for (size_t next = 0; next < parcels.size();) {
    std::array<mmsghdr, kMessagesPerCall> messages;
    const size_t count = std::min(kMessagesPerCall, parcels.size() - next);
    for (size_t i = 0; i < count; ++i) messages[i] = {describe(parcels[next + i])};
    const int sent = uninterrupted([&] { return sendmmsg(socket_, messages.data(), count, 0); });
    if (sent > 0) {
      next += sent;
      continue;
    }
    all_went = false;
    const Burst& failed = parcels[next++].burst;
    if (is_segmented(failed) && (errno == EIO || errno == EINVAL || errno == EMSGSIZE)) {
      retry_without_offload(failed);
    }
  }
  return all_went;
}

// GSO fails where the device cannot compute checksums, or the path's MTU is below a datagram. The
// same errors have other causes, so it is blamed only if the burst goes without it.
void UdpSender::retry_without_offload(const Burst& burst) {
  std::vector<Parcel> singles;
  cut(burst, false, singles);
  if (transmit(singles)) offload_ = false;
}

}  // namespace freshet
