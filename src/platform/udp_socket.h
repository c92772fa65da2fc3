#pragma once

#include <optional>

#include "base/network.h"
#include "base/result.h"
#include "platform/descriptor.h"

// Opens the sockets of a UdpNetwork. None of them blocks.
namespace freshet {

// With `offload` it takes datagrams joined by GRO, where the kernel can.
Result<Descriptor> open_udp_socket(const NetAddress& local, bool offload);

NetAddress bound_address(const Descriptor& socket);

// The MTU of the socket's interface less the headers, if it is bound to one.
std::optional<size_t> link_datagram_room(const Descriptor& socket);

// Lets `sender` send to the group, and returns a socket for what others send to it.
Result<Descriptor> join_multicast_group(const Descriptor& sender, const NetAddress& group,
                                        bool offload);

}  // namespace freshet
