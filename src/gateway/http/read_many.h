#pragma once

#include "gateway/http/routes.h"

namespace freshet {

// Reads the nodes whose ids the body lists. Each is read by itself, as of its own moment.
Status post_read(RouteCall& call);

}  // namespace freshet
