#pragma once

#include "gateway/http/routes.h"

namespace freshet {

// Answers GET /v1/streams/{name}/messages, a page at a time.
Status serve_subscription(RouteCall& call);

}  // namespace freshet
