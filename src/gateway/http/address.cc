#include "gateway/http/address.h"

#include <arpa/inet.h>
#include <strings.h>

#include "base/text.h"
#include "gateway/http/target.h"

namespace freshet {
namespace {

struct Authority {
  std::string_view host;
  std::optional<uint16_t> port;
};

// A bad port stays part of the host, which then matches nothing.
Authority split_authority(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return {text};
  const std::optional<uint64_t> port = parse_whole_number(text.substr(colon + 1));
  if (!port || *port > UINT16_MAX) return {text};
  return {text.substr(0, colon), static_cast<uint16_t>(*port)};
}

std::optional<std::string> loopback_ip(std::string_view host) {
  if (host == "[::1]") return "::1";
  std::string name(host);
  if (strcasecmp(name.c_str(), "localhost") == 0) return "127.0.0.1";
  in_addr ip{};
  if (inet_pton(AF_INET, name.c_str(), &ip) != 1) return std::nullopt;
  if (ntohl(ip.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET) return std::nullopt;
  return name;
}

}  // namespace

std::string ListenAddress::url() const {
  if (ip.find(':') != std::string::npos) return fmt::format("http://[{}]:{}", ip, port);
  return fmt::format("http://{}:{}", ip, port);
}

Result<ListenAddress> parse_listen_address(std::string_view text) {
  const Authority authority = split_authority(text);
  if (!authority.port || authority.host.find('/') != std::string_view::npos) {
    return fail(ErrorKind::kMalformed, "{} is not HOST:PORT, such as 127.0.0.1:7400", quote(text));
  }
  std::optional<std::string> ip = loopback_ip(authority.host);
  if (!ip) {
    return fail(ErrorKind::kUnfit,
                "{} is not a loopback address. The server has no credentials, so anyone who could "
                "reach it could change its data: use 127.0.0.1, [::1] or localhost",
                quote(authority.host));
  }
  return ListenAddress{*std::move(ip), *authority.port};
}

Status check_local(const HttpRequest& request) {
  // Any port will do, so that a tunnel or a container's port mapping works.
  const Authority host = request.host ? split_authority(*request.host) : Authority{};
  if (request.host && !loopback_ip(host.host)) {
    return fail(ErrorKind::kUnfit,
                "the Host {} is refused: with no credentials, this server answers only to "
                "localhost and loopback addresses",
                quote(*request.host));
  }
  if (!request.origin) return {};
  constexpr std::string_view kScheme = "http://";
  if (request.origin->starts_with(kScheme)) {
    const Authority origin =
        split_authority(std::string_view(*request.origin).substr(kScheme.size()));
    if (loopback_ip(origin.host) && origin.port == host.port) return {};
  }
  return fail(ErrorKind::kUnfit,
              "the Origin {} is refused: with no credentials, this server takes no requests from "
              "other sites' pages",
              quote(*request.origin));
}

}  // namespace freshet
