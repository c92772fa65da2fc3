#include "platform/udp_receiver.h"

#include <netinet/udp.h>

#include <cstring>

namespace freshet {
namespace {

// A flood must not keep the thread from its other work.
constexpr size_t kMostDrainedBytes = 1 << 20;
constexpr size_t kMostDrainCalls = 64;

size_t joined_datagram_bytes(const mmsghdr& message) {
  const cmsghdr* control = CMSG_FIRSTHDR(&message.msg_hdr);
  if (control == nullptr || control->cmsg_level != SOL_UDP || control->cmsg_type != UDP_GRO) {
    return message.msg_len;
  }
  int size = 0;
  std::memcpy(&size, CMSG_DATA(control), sizeof size);
  return size;
}

}  // namespace

size_t UdpReceiver::drain(const Descriptor& socket, const UdpNetwork::Receiver& receiver) {
  size_t datagrams = 0;
  size_t drained = 0;
  for (size_t call = 0; call < kMostDrainCalls && drained < kMostDrainedBytes; ++call) {
    std::array<mmsghdr, kSlots> messages;
    for (size_t i = 0; i < kSlots; ++i) {
      Slot& slot = slots_[i];
      slot.place = {slot.bytes.data(), slot.bytes.size()};
      messages[i] = {{.msg_name = &slot.from,
                      .msg_namelen = sizeof slot.from,
                      .msg_iov = &slot.place,
                      .msg_iovlen = 1,
                      .msg_control = slot.control.data(),
                      .msg_controllen = slot.control.size()}};
    }
    const int count = recvmmsg(socket.get(), messages.data(), kSlots, 0, nullptr);
    for (int i = 0; i < count; ++i) {
      const NetAddress from = to_net_address(slots_[i].from);
      const std::string_view bytes(slots_[i].bytes.data(), messages[i].msg_len);
      const size_t step = joined_datagram_bytes(messages[i]);
      for (size_t at = 0; at < bytes.size(); at += step, ++datagrams) {
        receiver(from, bytes.substr(at, step));
      }
      drained += bytes.size();
    }
    if (count < static_cast<int>(kSlots)) break;
  }
  return datagrams;
}

}  // namespace freshet
