#pragma once

#include "gateway/http/routes.h"

namespace freshet {

// Spaces, nodes, the model, settings, health and metrics.
std::span<const Route> graph_routes();

}  // namespace freshet
