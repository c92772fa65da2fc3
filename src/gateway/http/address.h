#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"
#include "gateway/http/message.h"

// A server with no credentials trusts this machine alone, and not the web pages open on it.

namespace freshet {

struct ListenAddress {
  std::string ip;  // without brackets
  uint16_t port = 0;

  std::string url() const;
};

// Reads HOST:PORT, and refuses a host that is not a loopback address or localhost.
Result<ListenAddress> parse_listen_address(std::string_view text);

// Refuses a request that a page of another site may have sent: directly, which shows in Origin,
// or by pointing its own name at this machine, which shows in Host.
Status check_local(const HttpRequest& request);

}  // namespace freshet
