#include "gateway/http/stream_routes.h"

namespace freshet {

std::span<const Route> stream_routes() { return {}; }

}  // namespace freshet
