#include "gateway/http/agent_routes.h"

namespace freshet {

std::span<const Route> agent_routes() { return {}; }

}  // namespace freshet
