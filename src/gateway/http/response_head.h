#pragma once

#include <string>

#include "gateway/http/message.h"
#include "gateway/http/request_reader.h"

namespace freshet {

// The status line and headers. A body that goes on is chunked, or for HTTP/1.0 ends with the
// connection.
void append_head(std::string& out, const HttpResponse& response, const Framing& framing);

}  // namespace freshet
