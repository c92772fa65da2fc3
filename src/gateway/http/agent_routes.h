#pragma once

#include "gateway/http/routes.h"

namespace freshet {

// Leases and results for agents that run outside the server.
std::span<const Route> agent_routes();

}  // namespace freshet
