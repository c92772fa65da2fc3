#pragma once

#include <string>

#include "gateway/http/routes.h"

namespace freshet {

// Streams, their messages, and the cluster's nodes.
std::span<const Route> stream_routes();

// The streams' parts of /v1/health and /metrics.
Status check_streams_ready(const RouteCall& call);
std::string stream_metrics(const RouteCall& call);

}  // namespace freshet
