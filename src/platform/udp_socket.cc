#include "platform/udp_socket.h"

#include <ifaddrs.h>
#include <linux/filter.h>
#include <net/if.h>
#include <netinet/udp.h>
#include <sys/ioctl.h>

#include <cstring>
#include <system_error>
#include <vector>

#include "platform/socket_address.h"

namespace freshet {
namespace {

constexpr int kSocketBufferBytes = 8 << 20;

template <typename T>
bool set_option(const Descriptor& socket, int level, int name, const T& value) {
  return setsockopt(socket.get(), level, name, &value, sizeof value) == 0;
}

Error socket_error(std::string_view verb, const NetAddress& address, int number = errno) {
  const char* advice = "";
  if (number == EADDRINUSE) advice = "; is a node of this number already running?";
  if (number == EADDRNOTAVAIL) advice = "; it must be an address of this machine";
  return fail(ErrorKind::kIo, "cannot {} UDP address {}: {}{}", verb, address_text(address),
              std::generic_category().message(number), advice);
}

Result<Descriptor> bind_udp(const NetAddress& local, bool offload, bool shared) {
  Descriptor udp(socket(family_of(local), SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (udp.get() < 0) return socket_error("listen on", local);
  // Only a privileged process may pass the system's limit. Others get as much as it allows.
  if (!set_option(udp, SOL_SOCKET, SO_RCVBUFFORCE, kSocketBufferBytes)) {
    set_option(udp, SOL_SOCKET, SO_RCVBUF, kSocketBufferBytes);
  }
  if (!set_option(udp, SOL_SOCKET, SO_SNDBUFFORCE, kSocketBufferBytes)) {
    set_option(udp, SOL_SOCKET, SO_SNDBUF, kSocketBufferBytes);
  }
  if (offload) set_option(udp, SOL_UDP, UDP_GRO, 1);
  if (shared) set_option(udp, SOL_SOCKET, SO_REUSEADDR, 1);
  const SocketAddress system = to_socket_address(local);
  if (bind(udp.get(), &system.any, system.size()) != 0) return socket_error("listen on", local);
  return udp;
}

// Empty if no interface has exactly that address.
std::string interface_with(const NetAddress& address) {
  ifaddrs* all = nullptr;
  if (getifaddrs(&all) != 0) return "";
  std::string name;
  for (const ifaddrs* one = all; one != nullptr && name.empty(); one = one->ifa_next) {
    if (one->ifa_addr == nullptr || one->ifa_addr->sa_family != family_of(address)) continue;
    SocketAddress has{.any = *one->ifa_addr};
    std::memcpy(&has, one->ifa_addr, has.size());
    if (to_net_address(has).host == address.host) name = one->ifa_name;
  }
  freeifaddrs(all);
  return name;
}

// Multicast must loop back, for other members on this machine. This filter has the kernel drop our
// own, by source port and address, before it costs a copy. All works without it.
void ignore_own(const Descriptor& socket, const NetAddress& own) {
  const bool v4 = family_of(own) == AF_INET;
  const size_t words = v4 ? 1 : 4;
  const uint32_t source_at = SKF_NET_OFF + (v4 ? 12 : 8);
  std::vector<sock_filter> program;
  const auto keep_unless = [&](uint16_t width, uint32_t at, uint32_t value) {
    program.push_back({static_cast<uint16_t>(BPF_LD | width | BPF_ABS), 0, 0, at});
    program.push_back({BPF_JMP | BPF_JEQ | BPF_K, 1, 0, value});
    program.push_back({BPF_RET | BPF_K, 0, 0, UINT32_MAX});
  };
  keep_unless(BPF_H, 0, own.port);
  for (size_t word = 0; word < words; ++word) {
    uint32_t value = 0;
    std::memcpy(&value, &own.host[own.host.size() - 4 * (words - word)], sizeof value);
    keep_unless(BPF_W, source_at + 4 * word, ntohl(value));
  }
  program.push_back({BPF_RET | BPF_K, 0, 0, 0});
  set_option(socket, SOL_SOCKET, SO_ATTACH_FILTER,
             sock_fprog{static_cast<uint16_t>(program.size()), program.data()});
}

}  // namespace

Result<Descriptor> open_udp_socket(const NetAddress& local, bool offload) {
  return bind_udp(local, offload, false);
}

NetAddress bound_address(const Descriptor& socket) {
  SocketAddress system{};
  socklen_t size = sizeof system;
  FRESHET_CHECK(getsockname(socket.get(), &system.any, &size) == 0);
  return to_net_address(system);
}

std::optional<size_t> link_datagram_room(const Descriptor& socket) {
  const NetAddress own = bound_address(socket);
  ifreq request{};
  interface_with(own).copy(request.ifr_name, IFNAMSIZ - 1);
  if (ioctl(socket.get(), SIOCGIFMTU, &request) != 0) return std::nullopt;
  const int ip_header_bytes = family_of(own) == AF_INET ? 20 : 40;
  return request.ifr_mtu - ip_header_bytes - sizeof(udphdr);
}

Result<Descriptor> join_multicast_group(const Descriptor& sender, const NetAddress& group,
                                        bool offload) {
  const NetAddress own = bound_address(sender);
  const SocketAddress local = to_socket_address(own);
  const SocketAddress system = to_socket_address(group);
  const bool v4 = family_of(group) == AF_INET;
  const bool is_group = v4 ? IN_MULTICAST(ntohl(system.v4.sin_addr.s_addr))
                           : IN6_IS_ADDR_MULTICAST(&system.v6.sin6_addr);
  if (!is_group || group.port == 0) {
    return fail(ErrorKind::kMalformed, "{} is not a multicast group and port, such as {}",
                address_text(group), v4 ? "239.7.4.0:7500" : "[ff12::740]:7500");
  }

  NetAddress scoped = group;
  if (!v4) scoped.scope = if_nametoindex(interface_with(own).c_str());
  FRESHET_ASSIGN(Descriptor member, bind_udp(scoped, offload, true));
  const bool joined = v4 ? set_option(sender, IPPROTO_IP, IP_MULTICAST_IF, local.v4.sin_addr) &&
                               set_option(member, IPPROTO_IP, IP_ADD_MEMBERSHIP,
                                          ip_mreq{system.v4.sin_addr, local.v4.sin_addr})
                         : set_option(sender, IPPROTO_IPV6, IPV6_MULTICAST_IF, scoped.scope) &&
                               set_option(member, IPPROTO_IPV6, IPV6_JOIN_GROUP,
                                          ipv6_mreq{system.v6.sin6_addr, scoped.scope});
  if (!joined) return socket_error("join the group at", group);
  ignore_own(member, own);
  return member;
}

}  // namespace freshet
