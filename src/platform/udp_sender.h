#pragma once

#include <sys/socket.h>

#include <array>
#include <span>
#include <vector>

#include "base/network.h"
#include "platform/descriptor.h"
#include "platform/socket_address.h"

namespace freshet {

// Sends bursts with sendmmsg. With GSO, the kernel or the network card cuts them into datagrams.
class UdpSender {
 public:
  UdpSender(const Descriptor& socket, bool offload);

  void send(std::span<const Burst> bursts);

 private:
  // What one of sendmmsg's messages points to.
  struct Parcel {
    Burst burst;
    SocketAddress to{};
    iovec bytes{};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(uint16_t))> control{};
  };

  static msghdr describe(Parcel& parcel);
  static void cut(const Burst& burst, bool offload, std::vector<Parcel>& parcels);
  // Returns whether all went.
  bool transmit(std::vector<Parcel>& parcels);
  void retry_without_offload(const Burst& burst);

  int socket_;
  bool offload_;
  std::vector<Parcel> parcels_;
};

}  // namespace freshet
