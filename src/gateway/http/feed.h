#pragma once

#include <string>

#include "gateway/http/message.h"
#include "router/router.h"

namespace freshet {

// Responds with a space's changes as server-sent events, for as long as the client takes them.
void serve_feed(Router& router, std::string space, FeedQuery query, const CallerPtr& caller);

}  // namespace freshet
