#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/network.h"
#include "base/result.h"

namespace freshet {

struct UdpOptions {
  // HOST:PORT or [IPV6]:PORT of this machine. Port 0 takes a free one. Peers must be of the same
  // address family.
  std::string listen;
  // GROUP:PORT, the same on all members, or empty for no multicast. It is joined and sent to on the
  // interface that has the `listen` address, and is not routed beyond that network.
  std::string multicast;
  // Whether to use GSO and GRO where the kernel has them.
  bool offload = true;
};

// The Network of a real member: UDP on Linux. All but wake() is for one thread.
class UdpNetwork : public Network {
 public:
  using Receiver = std::function<void(const NetAddress& from, std::string_view datagram)>;

  // May wait for the look-up of its own host name. The error says what to change.
  static Result<std::unique_ptr<UdpNetwork>> open(const UdpOptions& options);

  // Where it listens.
  virtual NetAddress address() const = 0;

  // Returns when a datagram is waiting, wake() has been called since the last return, or the time
  // is up.
  virtual void wait(Duration at_most) = 0;

  // Safe to call from any thread.
  virtual void wake() = 0;

  // Hands over waiting datagrams, up to about a megabyte, and returns how many. Does not wait.
  virtual size_t receive(const Receiver& receiver) = 0;
};

}  // namespace freshet
