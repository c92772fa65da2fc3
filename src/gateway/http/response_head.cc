#include "gateway/http/response_head.h"

#include <algorithm>

namespace freshet {

void append_head(std::string& out, const HttpResponse& response, const Framing& framing) {
  const auto header = [&out](std::string_view name, std::string_view value) {
    out.append(name).append(": ").append(value).append("\r\n");
  };
  out.append("HTTP/1.1 ").append(std::to_string(response.status)).append(" ");
  out.append(reason_phrase(response.status)).append("\r\n");
  header("Content-Type", response.content_type);
  if (!response.more) {
    header("Content-Length", std::to_string(response.body.size()));
  } else if (framing.http11) {
    header("Transfer-Encoding", "chunked");
  }
  if (!framing.keep_alive) {
    header("Connection", "close");
  } else if (!framing.http11) {
    header("Connection", "keep-alive");
  }
  if (!response.allow.empty()) header("Allow", response.allow);
  if (response.status == 429 || response.status == 503) header("Retry-After", "1");
  for (auto [name, value] : response.headers) {
    std::ranges::replace_if(
        value, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
    header(name, value);
  }
  header("Cache-Control", response.cache_control);
  out += "X-Content-Type-Options: nosniff\r\n\r\n";
}

}  // namespace freshet
