#pragma once

#include <sys/socket.h>

#include <array>
#include <memory>

#include "platform/descriptor.h"
#include "platform/socket_address.h"
#include "platform/udp_network.h"

namespace freshet {

// Reads datagrams with recvmmsg, and parts those that GRO has joined.
class UdpReceiver {
 public:
  // Returns how many it handed over.
  size_t drain(const Descriptor& socket, const UdpNetwork::Receiver& receiver);

 private:
  static constexpr size_t kSlots = 16;

  struct Slot {
    SocketAddress from;
    iovec place;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control;
    std::array<char, 1 << 16> bytes;
  };

  // Not cleared, so that pages are touched only as they are needed.
  std::unique_ptr<Slot[]> slots_ = std::make_unique_for_overwrite<Slot[]>(kSlots);
};

}  // namespace freshet
