#pragma once

#include "gateway/http/routes.h"

// The web app, which cmake/web.cmake builds into the binary.

namespace freshet {

Status get_web_page(RouteCall& call);
Status get_web_asset(RouteCall& call);

}  // namespace freshet
